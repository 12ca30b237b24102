"""One change in the terminal, as `show`, `approve` and `review` present it."""

from gitledger.actions.examine import Examined, Replaced
from gitledger.cli.terminal import screen
from gitledger.cli.terminal.output import Part, Styled, paragraph, risk, say, status_word
from gitledger.cli.views.change_sections import print_section
from gitledger.cli.views.crossing import print_crossing
from gitledger.cli.views.diff import Room, print_diff, print_moved
from gitledger.cli.views.flags import print_flags
from gitledger.cli.views.second_reading import print_reading, warn_of_gaps
from gitledger.ledger.record import Record
from gitledger.text import plural, some_of

_MOST_WHEN_DECIDING = 200_000  # Characters.


@screen.read_or_not()
def print_being_decided(examined: Examined) -> None:
    """No pager holds this back, so a huge diff is cut short."""
    print_change(examined, room := Room(_MOST_WHEN_DECIDING))
    if room.lines_left_out:
        say()
        left_out, name = plural(room.lines_left_out, "changed line"), examined.change.record.change_id
        say(Styled(f"This leaves out {left_out}; `git chg show {name}` prints them all.", "yellow"))


def print_change(examined: Examined, room: Room | None = None) -> None:
    record = examined.change.record
    _print_heading(examined)
    if examined.crossing:
        say()
        print_crossing(examined.crossing)
    if examined.replaced:
        _print_replaced(record, examined.replaced, room)
    _print_readings(examined)
    _print_edits(examined, room)
    for section in examined.sections:
        print_section(section)
    for review in examined.reviews:
        say()
        say(
            status_word(review.record.decision),
            f" by {review.reviewer}, {review.record.time} ",
            Styled(review.record.decision_id + ("" if review.counts else " (does not count)"), "dim"),
        )
        for text in filter(None, (review.rationale, review.ended)):
            paragraph(text)


def _print_readings(examined: Examined) -> None:
    recorded, own = examined.recorded_reading, examined.own_reading
    is_same = own and recorded and (own.to_json(), own.findings) == (recorded.to_json(), recorded.findings)
    if recorded and not is_same:
        say()
        print_reading(recorded, "Second reading, as the proposer recorded it")
    if own:
        say()
        print_reading(own, "Second reading by your model" + (", the same as recorded" if is_same else ""))
        warn_of_gaps(own)


def _print_edits(examined: Examined, room: Room | None) -> None:
    from gitledger.cli.views.instructions import print_instructions  # `status` needs this module too.

    files, own = dict(examined.change.record.files), examined.own_reading
    flags = (own.raising(examined.scan) if own else examined.scan).risk_flags
    moves = {move.new: move for move in examined.moves}
    for move in examined.moves:
        if move.is_followed:
            files[move.new] = files[move.new]._replace(before=files[move.old].before)
    flagged = {flag.path for flag in flags}
    bare = {path for path in moves if files[path].before == files[path].after and path not in flagged}
    print_instructions([edit for edit in examined.edits if edit.path not in bare])
    print_moved([move for move in examined.moves if move.new in bare])
    for edit in examined.edits:
        if edit.path not in bare:
            print_diff(edit, flags, files.get(edit.path), moves.get(edit.path), room)
    shown = {edit.path for edit in examined.edits}
    for path in dict.fromkeys(flag.path for flag in flags if flag.path not in shown):
        say()
        say(Styled(path or "The whole change", "bold"))
        print_flags([flag for flag in flags if flag.path == path], "below")


def _print_heading(examined: Examined) -> None:
    record, level = examined.change.record, examined.scan.risk_level
    say(Styled(record.change_id, "bold"), "  ", status_word(examined.change.status), "  ", record.target)
    recorded = "" if level == record.risk_level else f" today; recorded as {record.risk_level}"
    raised = examined.own_reading.raising(examined.scan).risk_level if examined.own_reading else level
    if raised == level:
        _field("Risk", risk(level), recorded)
    else:
        _field(
            "Risk", risk(raised), " by your model; the quorum does not count that: ", risk(level), recorded
        )
    _field("Type", record.change_type)
    _field("Proposer", examined.proposer, f", {record.time}")
    _field("State", examined.standing)
    for objection, to_the_same, why in examined.earlier_objections:
        bearing = "which had some of the same content" if to_the_same else "which touched the same file"
        earlier = f" by {objection.author} on {objection.change_id}, {bearing} ({objection.decision_id})"
        _field("Earlier", status_word(objection.decision), earlier)
        paragraph(why, " " * 12)
    if ended := examined.ends_objections:
        whose = some_of(sorted({one.author for one in ended}))
        which = some_of(sorted({one.change_id for one in ended}))
        _field("Ends", Styled(plural(len(ended), "objection"), "red"), f" by {whose}, to {which}")
        paragraph("To keep one, make it again with a key that stays registered.", " " * 12)
    say()
    paragraph(examined.rationale)
    for excuse in record.excuses or ():
        _field("Excuses", Styled(excuse.code, "red"), " ", excuse.path or excuse.object)


def _field(name: str, *parts: Part) -> None:
    say(Styled(f"{name + ':':<10}", "dim"), *parts)


def _print_replaced(record: Record, replaced: Replaced, room: Room | None) -> None:
    earlier, which = replaced.record, ", which you approved" if replaced.approved_by_reader else ""
    heading = f"This replaces {earlier.change_id}{which}. What differs from that proposal:"
    if replaced.has_landed:
        heading = f"This takes the place of {earlier.change_id}, which has landed. What it does to that:"
    say()
    say(Styled(heading, "bold"))
    for edit in replaced.differences:
        print_diff(edit, room=room)
    for path in sorted(earlier.files.keys() ^ record.files.keys()):
        say(f"  {path} is only in ", "this one" if path in record.files else "that one")
    say()
    say(Styled("The whole change:", "bold"))
