"""`reading`: what an agent assumed in order to go on."""

from typing import Annotated

import typer

from gitledger.actions.writing import writing
from gitledger.cli.decision_options import Everything, NoConflict, Supersedes
from gitledger.cli.options import Agent, AsJson
from gitledger.cli.terminal.output import emit_json, say
from gitledger.cli.views.decision import print_questions, print_readings, print_recorded
from gitledger.git.ledger import Ledger
from gitledger.kinds.memory import readings
from gitledger.kinds.memory.decide import Wording
from gitledger.kinds.memory.memory import Memory
from gitledger.kinds.memory.model import Reading
from gitledger.kinds.memory.session import Session
from gitledger.ledger.canonical import Json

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
    with writing() as write:
        session = Session(write, agent)
        entry = readings.add_reading(
            session, readings.Assumption(quote, assumption, cost, expires, work, door)
        )
    _print_written(session, entry, as_json)


@group.command("rely")
def rely(
    reading_id: ReadingId, work: Work = None, door: Door = None, agent: Agent = None, as_json: AsJson = False
) -> None:
    """Rest more work on a reading. That makes it due."""
    with writing() as write:
        session = Session(write, agent)
        entry = readings.rely_on(session, reading_id, work, door)
    _print_written(session, entry, as_json)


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
    with writing() as write:
        session = Session(write, agent)
        recorded = readings.confirm_reading(
            session, reading_id, wording, supersedes or (), no_conflict=no_conflict
        )
    print_recorded(recorded, as_json)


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
    with writing() as write:
        session = Session(write, agent)
        entry = readings.drop_reading(session, reading_id, why, fixed or ())
    _print_written(session, entry, as_json)
    if not as_json:
        print_questions(one for one in session.memory.open_questions if one["about"] == entry["of"])


@group.command("due")
def due(as_json: AsJson = False) -> None:
    """List the readings to ask about at the next pause: those expired, or relied on a second time."""
    _print_list(Memory(Ledger.open().view).due, "No reading is due.", as_json)


@group.command("list")
def list_readings(everything: Everything = False, as_json: AsJson = False) -> None:
    """List the readings in force."""
    memory = Memory(Ledger.open().view)
    _print_list(memory.readings if everything else memory.in_force, "No reading is in force.", as_json)


def _print_list(found: list[Reading], if_none: str, as_json: bool) -> None:
    if as_json:
        emit_json([one.to_json() for one in found])
    elif found:
        print_readings(found)
    else:
        say(if_none)


def _print_written(session: Session, entry: Json, as_json: bool) -> None:
    if as_json:
        emit_json(entry)
    else:
        print_readings(
            one for one in session.memory.readings if one.hash == entry.get("of", entry["entry_hash"])
        )
