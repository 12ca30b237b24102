"""`reading`: what an agent assumed in order to go on."""

from typing import Annotated

import typer

from gitledger.actions.memory import readings
from gitledger.cli.decision_options import Everything, NoConflict, Supersedes
from gitledger.cli.options import Agent, AsJson
from gitledger.cli.views.decision import DUE, READINGS, RECORDED, WRITTEN
from gitledger.kinds.memory.decide import Wording
from gitledger.kinds.memory.readings import Assumption

app = typer.Typer()
group = typer.Typer(help="Provisional readings: what an agent assumed in order to go on.")
app.add_typer(group, name="reading")

ReadingId = Annotated[str, typer.Argument(metavar="A-xxx", help="The reading's id.")]
Words = Annotated[
    str | None,
    typer.Option("--quote", metavar="WORDS", help="What the person said, word for word. Required."),
]
Work = Annotated[
    str | None, typer.Option("--work", metavar="TEXT", help="The work that rests on it. Required.")
]
Door = Annotated[
    str | None,
    typer.Option(
        "--door",
        metavar="KIND",
        help="two-way if the work is cheap to undo. Required; one-way and unsure wait.",
    ),
]


@group.command("add")
def add(
    assumption: Annotated[str, typer.Argument(metavar="ASSUMPTION", help="What you take the words to mean.")],
    quote: Words = None,
    cost: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What breaks if it is wrong. Required.")
    ] = None,
    expires: Annotated[
        str | None, typer.Option(metavar="DAY", help="Its last day, or a span such as 3d or 2w. Required.")
    ] = None,
    work: Work = None,
    door: Door = None,
    agent: Agent = None,
    as_json: AsJson = False,
) -> None:
    """Record an assumption. Publishing, sending, spending, deleting and standing rules cannot rest on one."""
    assumed = Assumption(quote, assumption, cost, expires, work, door)
    WRITTEN.show(readings.add(None, assumed, agent=agent), as_json)


@group.command("rely")
def rely(
    reading_id: ReadingId, work: Work = None, door: Door = None, agent: Agent = None, as_json: AsJson = False
) -> None:
    """Rest more work on a reading. That makes it due."""
    WRITTEN.show(readings.rely(None, reading_id, work, door, agent=agent), as_json)


@group.command("confirm")
def confirm(
    reading_id: ReadingId,
    quote: Words = None,
    title: Annotated[
        str, typer.Option(metavar="TEXT", help="The decision's title, if not the assumption.")
    ] = "",
    text: Annotated[
        str | None, typer.Option("-m", "--message", metavar="TEXT", help="Its text, if not the assumption.")
    ] = None,
    source: Annotated[
        str | None, typer.Option(metavar="WHO", help="Who confirmed, and in what context.")
    ] = None,
    supersedes: Supersedes = None,
    no_conflict: NoConflict = False,
    agent: Agent = None,
    as_json: AsJson = False,
) -> None:
    """The person confirmed it: make it a decision that quotes them."""
    wording = Wording(title, text, source, quote)
    recorded = readings.confirm(
        None, reading_id, wording, supersedes or (), no_conflict=no_conflict, agent=agent
    )
    RECORDED.show(recorded, as_json)


@group.command("drop")
def drop(
    reading_id: ReadingId,
    why: Annotated[
        str | None,
        typer.Option("-m", "--message", metavar="TEXT", help="What the person said instead. Required."),
    ] = None,
    fixed: Annotated[
        list[str] | None, typer.Option(metavar="WORK", help="Work on it that is redone already. Repeatable.")
    ] = None,
    agent: Agent = None,
    as_json: AsJson = False,
) -> None:
    """The person contradicted it: drop it, and open a question for each piece of work that rests on it."""
    WRITTEN.show(readings.drop(None, reading_id, why, fixed or (), agent=agent), as_json)


@group.command("due")
def due(as_json: AsJson = False) -> None:
    """List the readings to ask about at the next pause: those expired, or relied on a second time."""
    DUE.show(readings.due(None), as_json)


@group.command("list")
def list_readings(everything: Everything = False, as_json: AsJson = False) -> None:
    """List the readings in force."""
    READINGS.show(readings.list_readings(None, ended=everything), as_json)
