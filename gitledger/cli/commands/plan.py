"""`plan create`, `submit`, `list`, `show` and `revert`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from gitledger.actions.propose import describe_proposal
from gitledger.actions.writing import writing
from gitledger.changes.draft import Details
from gitledger.changes.propose import propose
from gitledger.cli.options import Agent, AllowSecret, AsJson, FilesToo, OptionalWhy
from gitledger.cli.terminal.output import Styled, emit_document, emit_json, risk, say, table, tell
from gitledger.cli.views.plan import Format, FormatOption, print_plan
from gitledger.cli.views.plan_ledger import history_lines
from gitledger.cli.views.proposal import PROPOSAL
from gitledger.errors import BadInput
from gitledger.files import read_text
from gitledger.formats.yaml import as_yaml
from gitledger.gate.status import judge
from gitledger.git.ledger import Ledger
from gitledger.kinds import registry
from gitledger.kinds.plans import lifecycle, records, render
from gitledger.kinds.plans.explore import compute
from gitledger.kinds.plans.request import MAX_REQUEST_BYTES, document_from_flags
from gitledger.kinds.plans.revert import select_plan_revert
from gitledger.kinds.plans.trees import work_tree_files
from gitledger.ledger.entry import now

app = typer.Typer()
group = typer.Typer(
    help="Plan a change, and see what it reaches, before anything is edited.", no_args_is_help=True
)
app.add_typer(group, name="plan")

PlanId = Annotated[str, typer.Argument(metavar="ID", help="A plan's id, or a unique start of it.")]
Names = list[str] | None


@group.command("create")
def create(
    title: Annotated[str, typer.Option(metavar="T", help="One line that names the plan.")] = "",
    description: Annotated[str, typer.Option(metavar="D", help="What it is for.")] = "",
    add: Annotated[Names, typer.Option(metavar="CAPABILITY", help="A new capability. Repeatable.")] = None,
    modify: Annotated[
        Names, typer.Option(metavar="CAPABILITY", help="One that changes, by name or path.")
    ] = None,
    remove: Annotated[Names, typer.Option(metavar="CAPABILITY", help="One that goes.")] = None,
    rename: Annotated[Names, typer.Option(metavar="OLD[=NEW]", help="One that gets another name.")] = None,
    breaking: Annotated[
        bool, typer.Option("--breaking", help="What relies on them will stop working.")
    ] = False,
    source: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="FILE", help="A request or a whole plan, in YAML or JSON; - is stdin."
        ),
    ] = None,
    agent: Agent = None,
    allow_secret: AllowSecret = False,
    as_json: AsJson = False,
) -> None:
    """Draft a plan, with its impact and risk from the system graph."""
    names = {"add": add or [], "modify": modify or [], "remove": remove or [], "rename": rename or []}
    if source and (title or description or breaking or any(names.values())):
        raise BadInput(
            "bad-arguments", "--from takes the whole request from its file", "leave out the other flags"
        )
    if not source and not (title.strip() and description.strip()):
        fix = "git chg plan create --title T --description D --modify CAPABILITY, or use --from FILE"
        raise BadInput("missing-field", "a plan needs a title and a description", fix)
    written = {"name": str(source), "text": read_text(source, MAX_REQUEST_BYTES)} if source else None
    with writing() as write:
        flags = {
            "author": agent or write.identity.email,
            **document_from_flags(title, description, names, breaking),
        }
        request = written or {"name": "", "text": json.dumps(flags, ensure_ascii=False)}
        plan = compute(request, work_tree_files(write.ledger.repo), now())
        entry = lifecycle.create(write, request, plan, agent, allow_secret)
    if as_json:
        emit_json(entry)
        return
    print_plan(plan)
    say()
    say(f"Next: git chg plan submit {plan['id']}")


@group.command("submit")
def submit(plan_id: PlanId, agent: Agent = None, as_json: AsJson = False) -> None:
    """Propose your draft, computed afresh. It is then decided with `approve` and `reject`."""
    with writing() as write:
        stored = records.find_plan(write.ledger, plan_id)
        entry, plan = lifecycle.submit(write, stored, work_tree_files(write.ledger.repo), agent)
    if plan != stored.plan:
        tell(Styled("note: ", "yellow"), "the graph has changed since the draft, so the plan was revised")
    if as_json:
        emit_json(entry)
        return
    say("Submitted ", Styled(stored.id, "bold"), f" as {entry['change_id']}, risk ", risk(plan["risk"]))
    for flag in plan["humanReviewFlags"]:
        say("  - ", flag)
    if lacking := judge(write.added[entry["entry_hash"]], write.ledger.view, write.ledger.trust).lacking:
        say(f"It needs {'; '.join(lacking)}.")
        say(f"Next: a reviewer runs `git chg approve {stored.id} -m WHY`")
    else:
        say("The policy delegates low risk and the plan has no review flag, so it is approved.")
        say(f"Next: make the edits, then `git chg propose --plan {stored.id} -m WHY`")


@group.command("list")
def list_plans(as_json: AsJson = False) -> None:
    """List the plans of every fetched branch, oldest first."""
    ledger = Ledger.open()
    rows = [records.standing_of(ledger, stored).summary() for stored in records.all_plans(ledger)]
    if as_json:
        emit_json(rows)
    elif rows:
        table((Styled(row["id"], "bold"), row["status"], risk(row["risk"]), row["title"]) for row in rows)
    else:
        say("No plans yet. Next: git chg plan create --title T --description D --modify CAPABILITY")


@group.command("show")
def show(plan_id: PlanId, form: FormatOption = Format.TERMINAL, as_json: AsJson = False) -> None:
    """Show a plan, the decisions on it and the changes made under it."""
    ledger = Ledger.open()
    standing = records.standing_of(ledger, records.find_plan(ledger, plan_id))
    plan = standing.as_json()
    if as_json or form is Format.JSON:
        emit_json(plan)
    elif form is Format.YAML:
        emit_document(as_yaml(plan))
    elif form is Format.MARKDOWN:
        emit_document(render.plan_markdown(plan, history_lines(ledger, standing)))
    else:
        print_plan(plan, history_lines(ledger, standing))


@group.command("revert")
def revert(
    plan_id: PlanId,
    why: OptionalWhy = None,
    agent: Agent = None,
    with_files: FilesToo = None,
    allow_secret: AllowSecret = False,
    as_json: AsJson = False,
) -> None:
    """Propose the inverse of all that landed under a plan."""
    with writing() as write:
        stored = records.find_plan(write.ledger, plan_id)
        selection = select_plan_revert(write.ledger, stored)
        fields = lifecycle.tie(write, stored) | {"reverts_plan": True}
        reason = f"Revert {stored.id}: {stored.plan['title']}" if why is None else why
        proposed = propose(
            write,
            selection,
            Details(reason, registry.annotate, None, agent, allow_secret, fields),
            with_files,
        )
    PROPOSAL.show(describe_proposal(write, proposed), as_json)
