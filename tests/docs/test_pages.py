"""The commands in the docs run as written, and the links between the pages lead somewhere."""

import re
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted((ROOT / "docs").glob("*.md"))


def shell_blocks(page):
    return re.findall(r"^```sh\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def without_code_blocks(page):
    return re.sub(r"^(`{3,}).*?^\1$", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def links(page):
    """The file and the anchor, which may be empty, of each link within the repository."""
    prose = re.sub(r"`[^`\n]*`", "", without_code_blocks(page))
    found = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)", prose)
    return [(page.parent / name if name else page, anchor) for name, anchor in found]


@cache
def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)$", without_code_blocks(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def dead_anchors(page):
    return [f"{file.name}#{anchor}" for file, anchor in links(page) if anchor and anchor not in anchors(file)]


# The changelog's commands need an older ledger, which test_first_steps.py makes.
SCRIPTS = [page for page in PAGES if shell_blocks(page) and page.name != "changelog.md"]


@pytest.mark.parametrize("page", SCRIPTS, ids=lambda page: page.name)
def test_a_pages_commands_run(world, page):
    reader = world.folder("reader").with_warm_path()
    script = world.root / "page.sh"
    script.write_text("".join(shell_blocks(page)))
    printed = reader.run("bash", "-e", script).text
    assert "Traceback" not in printed
    shown = re.findall(r"^```output\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
    assert [block for block in shown if block not in printed] == []


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.name)
def test_links_lead_to_files(page):
    assert [target for target, _ in links(page) if not target.exists()] == []


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.name)
def test_anchors_lead_to_headings(page):
    assert dead_anchors(page) == []


def test_an_anchor_needs_a_real_heading(tmp_path):
    (tmp_path / "other.md").write_text("# A team's `own` rules\n\n```text\n# In code\n```\n")
    page = tmp_path / "page.md"
    page.write_text(
        "## Here\n\n[a](#here) [b](#gone) [c](other.md#a-teams-own-rules) [d](other.md#in-code)\n"
    )
    assert dead_anchors(page) == ["page.md#gone", "other.md#in-code"]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES if f"docs/{page.name}" not in readme] == []
