"""`agent install`, and the help of `agent hook`."""

from enum import StrEnum
from typing import Annotated

import typer

from gitledger.actions.agent.install import install as install_files
from gitledger.actions.propose import describe_proposal
from gitledger.actions.writing import writing
from gitledger.cli.agent_hook import run_hook
from gitledger.cli.options import AsJson, FilesToo
from gitledger.cli.terminal.output import Styled, emit_json, say, tell
from gitledger.cli.views.proposal import PROPOSAL

app = typer.Typer()
group = typer.Typer(
    help="Teach an agent to propose its changes, and give it the tools.", no_args_is_help=True
)
app.add_typer(group, name="agent")


class Vendor(StrEnum):
    claude = "claude"
    codex = "codex"
    cursor = "cursor"
    gemini = "gemini"
    copilot = "copilot"


@group.command("install")
def install(
    vendor: Annotated[
        Vendor,
        typer.Argument(
            metavar="AGENT", case_sensitive=False, help="claude, codex, cursor, gemini or copilot."
        ),
    ],
    with_files: FilesToo = None,
    as_json: AsJson = False,
) -> None:
    """Write the agent's instructions and MCP entry, keeping what is there, and propose them.

    For Claude Code it adds two hooks as well. They are a guard rail, not a boundary.
    """
    from importlib.util import find_spec

    with writing() as write:
        proposed = install_files(write, vendor.value, with_files)
    if proposed:
        PROPOSAL.show(describe_proposal(write, proposed), as_json)
    elif as_json:
        emit_json(None)
    else:
        say(f"The files for {vendor.value} are in place already.")
    if find_spec("mcp") is None:
        tell(Styled("note: ", "yellow"), "the MCP server needs git-chg installed with its extra, [mcp]")


@group.command("hook")
def hook(
    event: Annotated[str, typer.Argument(metavar="EVENT", help="session-start or pre-tool-use.")],
) -> None:
    """What Claude Code's hooks run, with the event's JSON on standard input. Exit 2 blocks a tool call."""
    raise typer.Exit(run_hook([event]))
