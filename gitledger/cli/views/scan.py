"""What a scan found."""

from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import groupby

from gitledger.actions.scan.edits import Scanned
from gitledger.cli.terminal.output import Part, Styled, emit_json, print_some, risk, say
from gitledger.cli.views.flags import MARGIN, print_flags
from gitledger.cli.views.remarks import print_notes, print_warnings
from gitledger.cli.views.second_reading import print_reading, warn_of_gaps
from gitledger.cli.views.view import View
from gitledger.reader.reading import FIELD
from gitledger.scan.model import RANK, Flag, worst
from gitledger.text import plural, shortened

# These make a summary of at most 24 lines of 80 columns.
_MOST_IN_FULL, _MOST_GROUPS, _MOST_ACCEPTERS, _ROOM = 6, 8, 3, 69
_MOST_RETOLD = 3  # Files of a change.


def _print_notes(scanned: Scanned) -> None:
    print_warnings(filter(None, [scanned.warning]))
    if scanned.left_out:
        others = plural(scanned.left_out, "other changed file")
        print_notes([f"left out {others}; name a file or folder to scan it"])


def _print_warnings(scanned: Scanned) -> None:
    for reading in {one.gaps: one for one in scanned.readings if one}.values():
        warn_of_gaps(reading)


def _print(everything: bool, scanned: Scanned) -> None:
    if not scanned.files:
        say("Nothing to scan: no agent file found or changed. Name a file or folder to scan it.")
        return
    if scanned.edits and (everything or len(scanned.edits) <= _MOST_RETOLD):
        from gitledger.cli.views.instructions import print_instructions

        print_instructions(scanned.edits, "What the rules find:", masking=True)
    flags = scanned.flags()
    news = [flag for flag in flags if flag not in scanned.accepted]
    is_whole = everything or len(flags) <= _MOST_IN_FULL
    if everything or len(news) <= _MOST_IN_FULL:
        print_flags(news)
    else:
        _print_groups(news)
    if is_whole:
        _print_each_accepted(scanned, flags)
    else:
        _count_accepted(scanned)
    for reading in filter(None, scanned.readings):
        print_reading(reading)
    _print_level(scanned, news, len(flags))
    if flags:
        rest = "" if is_whole else "`--all` lists every flag. "
        say(f"{rest}`git chg rules {(news or flags)[0].rule}` explains a rule.")


def _print_groups(flags: list[Flag]) -> None:
    """One for each severity of each rule, with its first case. The rarer a group, the sooner it comes."""

    def print_one(group: list[Flag]) -> None:
        first, files = group[0], plural(len({flag.path for flag in group}), "file")
        count = f", {len(group):,} times in {files}" if group[1:] else ""
        if len(f"{first.title}{count} [{first.rule}]") > _ROOM:
            count = count.partition(" in ")[0]
        title = shortened(first.title, _ROOM - len(f"{count} [{first.rule}]"))
        rule = Styled(f" [{first.rule}]", "dim")
        say(risk(first.severity), MARGIN[len(first.severity) :], Styled(title, "bold"), count, rule)
        place = first.place if len(first.place) < _ROOM else f"…{first.place[1 - _ROOM :]}"
        words, room = first.evidence or first.reason or "", _ROOM - len(place) - 2
        say(MARGIN, place, Styled(f"  {shortened(words, room)}" if words and room > 10 else "", "dim"))

    groups = [list(group) for _, group in groupby(flags, lambda flag: (flag.severity, flag.rule))]
    groups.sort(key=lambda group: (-RANK[group[0].severity], len(group)))
    for group in groups[:_MOST_GROUPS]:
        print_one(group)
    if rest := Counter(flag.severity for group in groups[_MOST_GROUPS:] for flag in group):
        say("Not shown: ", ", ".join(f"{count:,} {level}" for level, count in rest.items()), ".")


def _print_each_accepted(scanned: Scanned, flags: list[Flag]) -> None:
    for flag in filter(scanned.accepted.__contains__, flags):
        by, _, change = scanned.accepted[flag]
        say(Styled("accepted  ", "green"), f"{flag.place}  {flag.title} [{flag.rule}]")
        say(MARGIN, Styled(f"{flag.severity}, {by}" + (f" in {change}" if change else ""), "dim"))


def _count_accepted(scanned: Scanned) -> None:
    print_some(
        Counter(one.by for one in scanned.accepted.values()).most_common(),
        lambda pair: say(Styled("accepted  ", "green"), f"{plural(pair[1], 'flag')} {pair[0]}"),
        _MOST_ACCEPTERS,
        "accepted  and flags from {:,} more groups of reviewers",
    )


def _print_level(scanned: Scanned, news: list[Flag], total: int) -> None:
    level, new_level = scanned.results[0].risk_level, worst(flag.severity for flag in news)
    parts: list[Part] = [risk(level)]
    if scanned.accepted and not news:
        parts.append(", all of it accepted")
    elif new_level != level:
        parts = [risk(new_level), f", or {level} with what is accepted"]
    say(
        "Risk: ",
        *parts,
        f" ({plural(total, 'flag')}, {plural(scanned.files, 'file')} scanned)",
    )


def _json(everything: bool, scanned: Scanned, place: int = 0) -> dict[str, object]:
    result, reading = scanned.results[place], scanned.readings[place] if scanned.readings else None
    listed = scanned.flags() if everything else result.risk_flags
    return {
        "risk_level": result.risk_level,
        "risk_flags": [flag.to_json() | _standing(scanned, flag) for flag in listed],
        **({FIELD: reading.to_json()} if reading else {}),
    }


def _standing(scanned: Scanned, flag: Flag) -> dict[str, object]:
    if not scanned.fingerprints:
        return {}
    accepted = scanned.accepted.get(flag)
    return {"fingerprint": scanned.fingerprints.get(flag, ""), "accepted": accepted and accepted._asdict()}


def _print_json_lines(scanned: Scanned) -> None:
    for place in range(len(scanned.results)):
        emit_json(_json(False, scanned, place))


def _print_sarif(everything: bool, scanned: Scanned) -> None:
    from gitledger.scan.sarif import finding_of, to_sarif

    gaps = [f"The second reading is incomplete: {gap}" for one in scanned.readings if one for gap in one.gaps]
    flags = scanned.flags() if everything else scanned.results[0].risk_flags
    why = {flag: one.by for flag, one in scanned.accepted.items()}
    emit_json(to_sarif((finding_of(flag)._replace(accepted=why.get(flag, "")) for flag in flags), gaps))


def scan_view(everything: bool, as_sarif: bool) -> View[Scanned]:
    # SARIF is JSON already. As a document it would be paged.
    text = partial(_print_sarif if as_sarif else _print, everything)
    return View(text, partial(_json, everything), notes=_print_notes, warnings=_print_warnings)


BATCH = replace(scan_view(False, False), text=_print_json_lines)
