"""How each agent starts the MCP servers of a file: in which folder, and with which variables."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from gitledger.agents.definitions import conventions, vendors
from gitledger.agents.keys import as_table, strings
from gitledger.agents.paths import agent_name, change_type, is_among, is_in_docs_or_tests
from gitledger.agents.programs import Server, Table, words_of


class Launcher(NamedTuple):
    files: Sequence[str] = ()
    # Regular expressions. The group `name` is an environment variable, and `default` what stands in for it.
    # `given` is one of those below, `input` is what the agent would ask the user for, and `file` is a path.
    variables: Sequence[str] = ()
    keeps_unset: bool = False  # A variable that is not set stays as written. Otherwise it is dropped.
    # The agent's own variables. In a value, {project}, {name}, {home} and {separator} are filled in.
    given: Mapping[str, str] = {}
    exports_given: bool = False  # They are environment variables of the server as well.
    inherits: str = "all"  # Of the agent's environment: "all", "no-secrets" or "basics".


class Handed(NamedTuple):
    """A server's definition in one form, whichever vendor's keys it uses. No variable is filled in yet."""

    argv: list[str]
    folder: str
    variables: dict[str, str]
    passed: list[str]  # The names of the agent's variables that it gets as well.
    variable_files: list[str]
    headers: dict[str, str]
    headers_from_variables: dict[str, tuple[str, str]]  # What stands before the value, and its variable.
    transport: str


def handed_to(server: Server) -> Handed:
    table = dict(server.table)
    if isinstance(command := table.get("command"), dict):  # Zed's older form.
        table |= command | {"command": command.get("path")}
    argv = words_of(table.get("command"))
    argv = [*argv, *words_of(table.get("args"))] if any(argv) else []  # An argument is never the program.
    from_variables = {name: ("", value) for name, value in _texts(table, "env_http_headers").items()}
    for variable in strings(table.get("bearer_token_env_var")):
        from_variables["Authorization"] = ("Bearer ", variable)
    return Handed(
        argv,
        "".join(strings(table.get("cwd"))),
        _texts(table, "env") | _texts(table, "environment"),
        strings(table.get("env_vars")),
        strings(table.get("envFile")),
        _texts(table, "headers") | _texts(table, "http_headers"),
        from_variables,
        "tcp" if "tcp" in table else str(table.get("type") or table.get("transport") or "").lower(),
    )


def is_ours(server: Server) -> bool:
    """Whether it is `git chg mcp` as `agent install` writes it, with nothing that could make it another."""
    command = re.fullmatch(r"git(?:\0-C\0\$\{\w+\})?\0chg\0mcp(?:\0--agent\0\w+)?", "\0".join(server.argv))
    handed = handed_to(server)
    return bool(command) and not (server.urls or handed.folder or handed.variables or handed.variable_files)


def launcher_of(path: str) -> Launcher:
    return next((one for one in _launchers() if is_among(path, one.files)), _launchers()[-1])


def is_loaded(path: str) -> bool:
    """Whether an agent is known to start this file's servers. A skill's or a manual's are samples."""
    is_sample = change_type(path) == "skill_update" or is_in_docs_or_tests(project_of(path))
    return bool(agent_name(path)) and is_among(path, launcher_of(path).files) and not is_sample


def project_of(path: str) -> str:
    """The folder in which an agent works when it reads this file, with its trailing slash."""
    above_vendor_folder = re.match(r"(.*/|)\.[^/]+/", path)
    return above_vendor_folder[1] if above_vendor_folder else path[: path.rfind("/") + 1]


def _texts(table: Table, key: str) -> dict[str, str]:
    return {
        str(name): str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in as_table(table.get(key)).items()
        if value is not None
    }


@cache
def _launchers() -> list[Launcher]:
    return [Launcher(**table) for one in (*vendors().values(), conventions()) for table in one.launchers]
