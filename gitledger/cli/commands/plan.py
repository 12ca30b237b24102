"""`plan create`, `submit`, `list`, `show` and `revert`."""

from pathlib import Path
from typing import Annotated

import typer

from gitledger.actions import plan as plans
from gitledger.cli.format_option import with_format
from gitledger.cli.options import Agent, AllowSecret, AsJson, FilesToo, OptionalWhy
from gitledger.cli.views import plan as views
from gitledger.cli.views.proposal import PROPOSAL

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
    drafted = plans.create(
        None,
        title,
        description,
        names,
        breaking=breaking,
        source=source,
        agent=agent,
        allow_secret=allow_secret,
    )
    views.DRAFTED.show(drafted, as_json)


@group.command("submit")
def submit(plan_id: PlanId, agent: Agent = None, as_json: AsJson = False) -> None:
    """Propose your draft, computed afresh. It is then decided with `approve` and `reject`."""
    views.SUBMITTED.show(plans.submit(None, plan_id, agent=agent), as_json)


@group.command("list")
def list_plans(as_json: AsJson = False) -> None:
    """List the plans of every fetched branch, oldest first."""
    views.PLANS.show(plans.list_plans(None), as_json)


@group.command("show")
@with_format(views.PLAN, text="terminal")
def show(plan_id: PlanId, form: str = "terminal", as_json: AsJson = False) -> None:
    """Show a plan, the decisions on it and the changes made under it."""
    views.PLAN.show(plans.find(None, plan_id), as_json, form)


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
    proposal = plans.revert(None, plan_id, why, agent=agent, allow_secret=allow_secret, with_files=with_files)
    PROPOSAL.show(proposal, as_json)
