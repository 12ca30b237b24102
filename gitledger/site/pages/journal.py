"""The journal's page draws from the entries alone."""

from gitledger.kinds.journal.store import all_rows
from gitledger.site.evidence import Evidence
from gitledger.site.pages.page import Page
from gitledger.text import plural


def _notes(evidence: Evidence) -> list[str]:
    internal = sum(row.is_internal for row in all_rows(evidence.view))
    hidden = plural(internal, "internal journal row")
    return [f"the pages leave out {hidden}, but the site's data holds every entry"] if internal else []


PAGE = Page("journal", "git-chg.journal/", notes=_notes)
