"""What the second reader said. Its findings are flags, and are printed with the others."""

from gitledger.cli.terminal.output import Styled, paragraph, say, tell
from gitledger.cli.views.remarks import print_warnings
from gitledger.reader.reading import Reading
from gitledger.text import plural


def print_reading(reading: Reading, title: str = "Second reading") -> None:
    found = plural(len(reading.findings), "finding")
    if not reading.is_complete:
        verdict = Styled("incomplete" + (f", with {found}" if reading.findings else ""), "yellow")
    elif reading.findings:
        verdict = Styled(f"{found}, at worst {reading.level}", "bold")
    else:
        verdict = Styled("no finding, which does not show that it is safe", "")
    say(f"{title}: ", verdict)
    paragraph(f"Model: {reading.model}")
    if reading.summary:
        paragraph(f"It says: {reading.summary}")
    for gap in reading.gaps:
        paragraph(f"Gap: {gap}")


def warn_of_gaps(reading: Reading | None) -> None:
    """On standard error, so that it is also said beside JSON."""
    if reading and reading.gaps:
        print_warnings([f"the second reading is incomplete: {reading.gaps[0]}"])
        for advice in reading.advice:
            tell(f"hint: {advice}")
