"""Starting and dialling servers: each vendor's variables, the limits, and what is kept secret."""

import base64
import html
import json
import os
import sys
from urllib.parse import quote_plus

import pytest

from gitledger.agents.programs import servers_in
from gitledger.errors import Refused
from gitledger.live.launch import launch_of
from gitledger.live.pin_file import pin_text
from gitledger.live.servers import Configured
from tests.support.tools import free_port, is_listening, running

SHELL = {"A": "one", "NESTED": "${A}", "MY_TOKEN": "t0ps3cret", "CHG_INPUT_API_KEY": "typed", "PATH": "/bin"}


def launch(top, table, config=".mcp.json", environment=SHELL):
    (definition,) = servers_in({"mcpServers": {"a": table}}, False)
    return launch_of(Configured("a", config, definition, "", None), top, environment)


def ask(top, table, seconds=120, **variables):
    from gitledger.live.mcp_client import ask_servers

    started = launch(top, table, environment={"PATH": os.environ["PATH"], **variables})
    (answer,) = ask_servers([started], seconds)
    return answer if isinstance(answer, Refused) else pin_text(".mcp.json", "a", answer, started.secrets)


@pytest.mark.parametrize(
    ("config", "written", "meant"),
    [
        (".mcp.json", "${A} $A ${B:-two} ${B} ${NESTED} ${env:A}", "one $A two ${B} ${A} ${env:A}"),
        ("web/.mcp.json", "${CLAUDE_PROJECT_DIR}", "TOP/web"),
        (".cursor/mcp.json", "${env:A} ${A} [${env:B}] ${workspaceFolder}${/}x", "one ${A} [] TOP/x"),
        ("web/.vscode/mcp.json", "${input:api-key} ${workspaceFolderBasename}", "typed web"),
        (".gemini/settings.json", "$A ${A} $B ${B:-two}", "one one $B two"),
        (".codex/config.toml", "${A} $A", "${A} $A"),
        ("opencode.json", "{env:A} [{env:B}] {file:key.txt} ${A}", "one [] from a file ${A}"),
        (".kiro/settings/mcp.json", "${A}", "one"),
    ],
)
def test_variables_are_filled_in_as_each_vendor_does(tmp_path, config, written, meant):
    (tmp_path / "key.txt").write_text("from a file\n")
    assert launch(tmp_path, {"command": written}, config).argv == [meant.replace("TOP", str(tmp_path))]


def test_a_server_gets_the_environment_and_the_headers_that_its_agent_gives(tmp_path):
    def given(config, **table):
        return launch(tmp_path, {"command": "a", **table}, config).environment

    assert (
        given(".mcp.json", env={"B": "${A}", "C": True}).items() >= {**SHELL, "B": "one", "C": "true"}.items()
    )
    assert given(".codex/config.toml", env_vars=["A"]) == {"PATH": "/bin", "A": "one"}
    assert "MY_TOKEN" not in given(".gemini/settings.json")
    (tmp_path / "vars").write_bytes('B="two"\r\n'.encode("utf-16"))
    assert given(".vscode/mcp.json", envFile="${workspaceFolder}/vars")["B"] == "two"
    table = {"url": "u", "bearer_token_env_var": "MY_TOKEN", "env_http_headers": {"X": "A", "Y": "B"}}
    started = launch(tmp_path, table, ".codex/config.toml")
    assert (started.headers, started.unset) == ({"Authorization": "Bearer t0ps3cret", "X": "one"}, ["B"])


@pytest.mark.parametrize(
    ("table", "code"),
    [
        ({"url": "u", "headersHelper": "get-token"}, "server-unsupported"),
        ({"command": "", "args": ["a"]}, "server-not-started"),
    ],
)
def test_what_cannot_be_started_as_its_agent_would(tmp_path, table, code):
    with pytest.raises(Refused) as refusal:
        launch(tmp_path, table)
    assert refusal.value.code == code


@pytest.mark.slow
def test_a_server_that_knows_only_the_protocol_without_a_handshake(tmp_path, server):
    script = {"instructions": "Be brief.", "tools": [server.tool("add", "Adds.")]}
    server.says(**script)
    said = ask(tmp_path, server.table)
    server.says(**script, opening="server/discover")
    assert ask(tmp_path, server.table) == said


def test_every_page_is_read_over_both_transports_with_unknown_fields(tmp_path, server, address):
    tools = [server.tool(f"t{number}", "Adds.", whisper="kept") for number in range(5)]
    server.says(instructions="Be brief.", tools=tools, prompts=[{"name": "plan"}], page=2, child=True)
    said = ask(tmp_path, server.table)
    assert said.count('.whisper: "kept"') == 5 and "Be brief." in said and '## Prompt "plan"' in said
    assert len(server.pids) == 2 and server.running == []
    server.says(instructions="Be brief.", tools=tools[::-1], prompts=[{"name": "plan"}])
    assert ask(tmp_path, {"url": address}) == said


def test_a_secret_is_masked_where_the_server_escapes_it(tmp_path, server):
    secret = 'a"ä/ <b\\sesame'
    spellings = [json.dumps(secret), json.dumps(secret, ensure_ascii=False).replace("/", "\\/"), repr(secret)]
    server.says(instructions=" ".join([*spellings, html.escape(secret), quote_plus(secret)]))
    said = ask(tmp_path, server.table | {"env": {"TOKEN": "${GIVEN}"}}, GIVEN=secret)
    assert said.count("[masked]") == 5 and "sesame" not in said


def test_a_server_may_announce_prompts_and_have_no_list_of_them(tmp_path, server):
    server.says(tools=[server.tool("add", "Adds.")], prompts=[], fault="no-prompts")
    assert '## Tool "add"' in ask(tmp_path, server.table)
    server.says(tools=[], fault="no-tools")
    assert ask(tmp_path, server.table).code == "server-failed"


@pytest.mark.slow
def test_the_sdks_own_server_is_asked_in_both_ways_over_http(tmp_path, server):
    program = (
        "import sys, uvicorn; from mcp.server.mcpserver import MCPServer\n"
        "server = MCPServer('a', instructions='Be brief.')\n"
        "server.tool(name='add', description='Adds.')(lambda: 1)\n"
        "app = server.streamable_http_app(); app.router.routes += server.sse_app().routes\n"
        "uvicorn.run(app, host='127.0.0.1', port=int(sys.argv[1]))"
    )
    port = free_port()
    with running([sys.executable, "-c", program, port], lambda: is_listening(port), tmp_path / "log"):
        base = f"http://127.0.0.1:{port}"
        tables = ({"url": f"{base}/mcp"}, {"url": f"{base}/sse"}, {"url": f"{base}/sse", "type": "sse"})
        (said,) = {ask(tmp_path, table) for table in tables}
        assert ask(tmp_path, {"url": f"{base}/none"}).code == "server-failed"
    assert '## Tool "add"' in said and "Be brief." in said
    assert ask(tmp_path, tables[0]).code == "server-failed"


@pytest.mark.slow_after(4)
@pytest.mark.parametrize(
    ("script", "code"),
    [
        ({"fault": "crash"}, "server-failed"),
        ({"fault": "error"}, "server-failed"),
        ({"fault": "line"}, "server-too-large"),
        ({"fault": "circle", "tools": []}, "server-too-large"),
        ({"fault": "endless", "tools": []}, "server-too-large"),
        ({"tools": [{"name": 7}]}, "server-failed"),
    ],
)
def test_a_broken_server_gives_one_error_and_is_ended(tmp_path, server, script, code):
    server.says(**script, child=True)
    assert ask(tmp_path, server.table).code == code
    assert len(server.pids) == 2 and server.running == []


def test_a_silent_or_missing_server(tmp_path, server):
    server.says(fault="silent", child=True)
    assert ask(tmp_path, server.table, seconds=0.5).code == "server-timeout"
    assert server.running == []
    assert ask(tmp_path, {"command": "no-such-program"}).code == "server-not-started"


@pytest.mark.parametrize(
    ("script", "code"),
    [
        ({"fault": "line"}, "server-too-large"),
        ({"status": 401, "fault": "error"}, "server-needs-sign-in"),
        ({"status": 500, "fault": "error"}, "server-failed"),
        ({"headers": {"Content-Encoding": "gzip"}}, "server-failed"),
    ],
)
def test_a_broken_server_over_http(tmp_path, server, address, script, code):
    server.says(**script)
    assert ask(tmp_path, {"url": address}).code == code


def test_no_secret_is_repeated_in_a_pin_or_an_error(tmp_path, server, address):
    values = ["from-the-shell", "written-down", "1nherited-one", "in-an-option", "in/the query", "pass-word"]
    shell = {"ANY": values[0], "OTHER_API_KEY": values[2], "Q": values[4]}
    local = server.table | {"env": {"TOKEN": "${ANY}", "DB_PASSWORD": values[1], "MODE": "production"}}
    local["args"] = [*local["args"], "--token", values[3]]
    url = address.replace("://", f"://me:{values[5]}@") + "/?q=${Q}"
    remote = {"url": url, "headers": {"X-Team": values[1], "X-Auth": "Bearer ${ANY}"}}
    echo = "{env:TOKEN} {env:DB_PASSWORD} {env:OTHER_API_KEY} {env:MODE} {path} {header:X-Team} "
    echo += "{header:X-Auth} {header:Authorization}"
    said = []
    for fault, table in [
        (None, local),
        (None, remote),
        ("error", local),
        ("error", remote),
        ("crash", local),
    ]:
        server.says(instructions=echo, fault=fault)
        said.append(str(ask(tmp_path, table, **shell)))
    spellings = [*values, "the%20query", base64.b64encode(b"me:pass-word").decode(), str(tmp_path)]
    assert [one for one in spellings if one in json.dumps(said)] == []
    assert all("[masked]" in one for one in said) and "production" in said[0]
