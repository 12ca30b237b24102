"""`impact`."""

from contextlib import suppress
from typing import Annotated

import typer

from gitledger.cli.options import AsJson
from gitledger.cli.terminal.output import Styled, emit_document, emit_json, risk, say
from gitledger.cli.views.plan import Format, FormatOption, print_impact
from gitledger.errors import BadInput
from gitledger.formats.yaml import as_yaml
from gitledger.git.repo import Repo
from gitledger.kinds.plans import render
from gitledger.kinds.plans.explore import impact_of
from gitledger.kinds.plans.risk import name_some
from gitledger.kinds.plans.trees import work_tree_files
from gitledger.text import plural

app = typer.Typer()


@app.command("impact")
def impact(
    name: Annotated[
        str, typer.Argument(metavar="NAME|PATH", help="A skill, command, subagent, MCP server, spec or file.")
    ],
    form: FormatOption = Format.TERMINAL,
    as_json: AsJson = False,
) -> None:
    """Show what a change to this would reach, and by which path. It needs no ledger, and writes nothing."""
    repo, path = Repo(), None
    with suppress(BadInput):  # `/deploy` is a command, and no path outside the repository.
        path = (repo.relative(name) or ".") if name else None
    found = impact_of(name, work_tree_files(repo), path)
    if as_json or form is Format.JSON:
        emit_json(found)
    elif form is not Format.TERMINAL:
        emit_document((as_yaml if form is Format.YAML else render.impact_markdown)(found))
    else:
        say(Styled(name_some([target.replace(":", " ", 1) for target in found["targets"]]), "bold"))
        say("risk of modifying it: ", risk(found["risk"]), f" ({plural(found['riskItems'], 'item')} counted)")
        if not any(found[key] for key in render.ITEM_TITLES):
            say("Nothing else in the graph is affected.")
        print_impact(found)
