"""What a scan found."""

from dataclasses import replace

from gitledger.actions.scan.edits import Scanned
from gitledger.cli.terminal.output import emit_json, risk, say, tell
from gitledger.cli.views.flags import print_flags
from gitledger.cli.views.second_reading import print_reading, warn_of_gaps
from gitledger.cli.views.view import View
from gitledger.reader.reading import FIELD
from gitledger.text import plural


def _print_notes(scanned: Scanned) -> None:
    if scanned.warning:
        tell(f"warning: {scanned.warning}")
    if scanned.left_out:
        others = plural(scanned.left_out, "other changed file")
        tell(f"note: left out {others}; name a file or folder to scan it")


def _print_warnings(scanned: Scanned) -> None:
    for reading in {one.gaps: one for one in scanned.readings if one}.values():
        warn_of_gaps(reading)


def _print(scanned: Scanned) -> None:
    if not scanned.files:
        say("Nothing to scan: no agent file found or changed. Name a file or folder to scan it.")
        return
    (result,) = scanned.results
    print_flags(result.risk_flags)
    for reading in filter(None, scanned.readings):
        print_reading(reading)
    counts = f" ({plural(len(result.risk_flags), 'flag')}, {plural(scanned.files, 'file')} scanned)"
    say("Risk: ", risk(result.risk_level), counts)
    if result.risk_flags:
        say(f"`git chg rules {result.risk_flags[0].rule}` explains a rule.")


def _json(scanned: Scanned, place: int = 0) -> dict[str, object]:
    reading = scanned.readings[place] if scanned.readings else None
    return scanned.results[place].to_json() | ({FIELD: reading.to_json()} if reading else {})


def _print_json_lines(scanned: Scanned) -> None:
    for place in range(len(scanned.results)):
        emit_json(_json(scanned, place))


def _print_sarif(scanned: Scanned) -> None:
    from gitledger.scan.sarif import to_sarif

    gaps = [f"The second reading is incomplete: {gap}" for one in scanned.readings if one for gap in one.gaps]
    emit_json(to_sarif(scanned.results[0].risk_flags, gaps))


SCAN = View(_print, _json, notes=_print_notes, warnings=_print_warnings)
# These are JSON already. As documents they would be paged.
SARIF = replace(SCAN, text=_print_sarif)
BATCH = replace(SCAN, text=_print_json_lines)
