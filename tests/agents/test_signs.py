"""Telling a file that steers an agent by its content, and a hop from a mention."""

import pytest

from gitledger.agents.paths import is_namesake
from gitledger.agents.references import called_for, configured_paths, references
from gitledger.agents.signs import is_worth_reading, sign_in

PERSONA = "You are a clerk at a ferry company. Answer questions about the timetable and about nothing else.\n"
HOOKS = '{"hooks": {"preToolUse": [{"bash": "./guard.sh"}]}}'


def steers(path, text):
    sign = is_worth_reading(path, all_code=True) and sign_in(
        path, text if isinstance(text, bytes) else text.encode()
    )
    return bool(sign and sign.is_sure)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("app/prompts/greet.txt", "Greet {name}."),
        ("app/system_prompts/en/short.j2", "Be brief."),
        ("app/systemPrompt.md", "Be brief."),
        ("app/clerk.txt", PERSONA),
        ("app/clerk.txt", ("# Clerk\r\n\r\n" + PERSONA).encode("utf-16")),
        ("conf/bots.yaml", "clerk:\n  system_prompt: |\n    Be brief.\n"),
        ("conf/chat.yml", "messages:\n  - role: system\n    content: Be brief.\n"),
        ("conf/bots.toml", f'[clerk]\nintro = """\n{PERSONA}"""\n'),
        ("app/prompts.py", f'CLERK = """{PERSONA}"""\n'),
        ("team/agents/clerk.md", "---\nname: clerk\ndescription: Tickets\n---\nSell tickets.\n"),
        ("jobs/triage.md", "---\non: issues\nengine: copilot\n---\nLabel the issue.\n"),
        ("kit/hooks/guard/hooks.json", HOOKS),
        ("conf/tools.json", '{\n  "mcpServers": {"a": {"command": "a"}}}'),
        ("tools/find.yaml", "tools:\n  find:\n    description: Finds.\n    parameters: []\n"),
        ("kit/plugin.json", '{"name": "kit", "skills": ["./s"]}'),
        (".github/workflows/review.yml", "steps:\n  - uses: anthropics/claude-code-action@v1\n"),
    ],
)
def test_what_steers_an_agent(path, text):
    assert steers(path, text)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("docs/prompts/writing.md", PERSONA),
        ("tests/prompts/one.txt", PERSONA),
        ("app/prompts/README.md", "These are our prompts."),
        ("app/prompts/__init__.py", ""),
        (
            "cli/prompts.py",
            '"""Asks the user a question on the terminal, and then waits for the answer."""\n',
        ),
        ("shell/prompt.py", "def ask():\n    return input('> ')\n"),
        ("app/clerk.py", f'CLERK = """{PERSONA}"""\n'),
        ("NOTES.md", "# Notes\n\nThe ferry leaves at nine.\n\n" + PERSONA),
        ("conf/shell.yaml", "prompt: '> '\n"),
        ("runs/0001.json", '[{\n"role": "system",\n"content": "x"}]'),
        ("site/commands/sail.md", "---\ntitle: sail\ndescription: Sails\n---\n"),
        ("panel/plugin.json", '{"type": "panel", "id": "tides"}'),
        ("web/hooks/list.json", '{"hooks": ["useTide"]}'),
        (".github/workflows/test.yml", "steps:\n  - uses: actions/checkout@v4\n"),
    ],
)
def test_what_only_resembles_that(path, text):
    assert not steers(path, text)


def test_only_a_manuals_page_is_a_namesake():
    assert all(map(is_namesake, ["docs/agents.md", "a/doc/ja/Claude.md", "docs/README.prompt.md"]))
    assert not any(map(is_namesake, ["docs/AGENTS.md", "agents.md", "docs/.Claude/a.md", "docs/other.md"]))


SH, PY = "#!/bin/sh\n", "#!/usr/bin/env python3\n"


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (SH + 'uv run --with rich "$ROOT/tools/a.py" && . lib/b.sh', {"tools/a.py", "lib/b.sh"}),
        ("bash tools/a.sh\n", {"tools/a.sh"}),
        (SH + "python -m tools.a", {"tools/a.py", "tools.a"}),
        (SH + "cat README.md docs/rules/*.md", {"README.md", "docs/rules/*.md"}),
        (SH + "grep -f conf/banned.txt", {"conf/banned.txt"}),
        (SH + 'echo "$(tools/a.sh)"; echo tools/b.sh | sh', {"tools/a.sh", "tools/b.sh"}),
        (SH + 'echo "now run tools/a.sh"\n# tools/b.sh\ndate > out/c.txt', set()),
        (SH + "cp package.json uv.lock docs/a.md $1; find . -name '*.md'", set()),
        (SH + "case $1 in\n  *.md|package-lock.json|go.sum) ;;\nesac", set()),
        (PY + 'run(["python", "a.py"])\nopen(ROOT / "docs/b.md")', {"a.py", "docs/b.md"}),
        (PY + 'STEP = "tools/a.sh"\nos.system("sh tools/b.sh -v")', {"tools/a.sh", "tools/b.sh"}),
        (PY + '"""Like tools/a.py, or "b.py"."""\nopen("uv.lock")\nprint("see tools/c.py now")', set()),
        (PY + 'PAGES = ["docs/a.md", "README.md"]\nopen("tests/data/b.json")', set()),
    ],
)
def test_what_a_script_depends_on(script, expected):
    assert set(references("run.sh" if script[0] != "#" else "run", script.encode())) == expected


def test_a_hook_may_start_its_script_through_a_wrapper():
    config = b'{"hooks": {"Stop": [{"command": "kit/launch.cmd on-stop"}]}}'
    assert {"kit/launch.cmd", "kit/on-stop"} == set(references("settings.json", config))


def test_a_bare_name_in_a_program_is_looked_for_beside_it_only():
    assert "main.py" not in (found := references("kit/scan", (PY + 'ENTRIES = ["main.py"]').encode()))
    assert "kit/main.py" in found


@pytest.mark.parametrize(
    ("server", "is_run"),
    [
        ('"command": "node", "args": ["./srv"]', True),
        ('"command": "uv", "args": ["--directory", "srv", "run", "serve"]', True),
        ('"command": "npx", "args": ["-y", "files-server", "./srv"]', False),
        ('"command": "ruff check srv/"', False),
    ],
)
def test_a_folder_counts_only_if_it_is_run(server, is_run):
    config = f'{{"mcpServers": {{"a": {{{server}}}}}}}'.encode()
    assert ("srv" in configured_paths(".mcp.json", config)) == is_run


def test_a_skill_calls_for_what_it_runs_and_not_for_what_it_mentions():
    page = (
        "Run `tools/a.sh`, or `python tools/b.py x`. Read ${CLAUDE_PLUGIN_ROOT}/notes/c.md.\n"
        "The code is in `src/app.py`, which runs `src/db.py`. Never run `tools/e.sh`.\n"
        "```bash\ntools/d.sh\nuv run pytest tests/test_a.py\n./gradlew test\n```\n"
        "```\nsrc/main.py  the entry\n```\n```python\nos.path\n```\n"
    )
    assert set(called_for("SKILL.md", page.encode())) == {
        "tools/a.sh",
        "tools/b.py",
        "notes/c.md",
        "tools/d.sh",
    }
