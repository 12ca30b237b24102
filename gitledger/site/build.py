"""Every file of the site, by its path."""

from importlib import resources

from gitledger.site.api import api_files
from gitledger.site.bundles import data_files
from gitledger.site.evidence import Evidence
from gitledger.site.pages import PAGES
from gitledger.site.rows import row_of


def site_files(evidence: Evidence) -> dict[str, bytes]:
    rows = [row_of(evidence, change) for change in reversed(evidence.changes.values())]
    files = {
        file.name if file.name == "index.html" else f"assets/{file.name}": file.read_bytes()
        for file in (resources.files(__package__) / "assets").iterdir()
    }
    # Without .nojekyll, GitHub Pages would rebuild a site that is published from a branch.
    return {**files, ".nojekyll": b"", **dict(api_files(evidence, rows)), **dict(data_files(evidence, rows))}


def site_notes(evidence: Evidence) -> list[str]:
    return [note for page in PAGES for note in page.notes(evidence)]
