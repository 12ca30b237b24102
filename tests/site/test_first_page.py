"""The first page's weight, and what it remembers."""

import json
import re
from collections import Counter
from datetime import date, timedelta
from importlib import resources
from types import SimpleNamespace

import pytest

from gitledger.site.first_page import first_page
from tests.site.browsing import MAX_FIRST_PAGE_BYTES
from tests.site.stories import bundles


@pytest.mark.slow
@pytest.mark.parametrize("days_apart", [0.03, 1, 31, 290])
def test_it_stays_light_at_10_000_changes_with_as_many_of_each_finding(visitor, story, days_apart):
    weight = visitor.weight(story.site) - (story.site / "data/site.js").stat().st_size
    data = bundles(story.site)
    days = (date(2000, 1, 1) + timedelta(number * days_apart) for number in range(10_000))
    rows = [data["timeline"][0] | {"proposed_at": f"{day}T00:00:00Z", "headline": "长" * 160} for day in days]
    lists = dict.fromkeys(data["site"]["findings"], [{"message": "x" * 980}] * 10_000)
    heading = {name: data["site"][name] for name in ("repository", "commit", "ledger_id", "verdict")}
    evidence = SimpleNamespace(heading=lambda: heading, is_chain_ok=True, records=rows)
    site = first_page(evidence, rows, lists)
    assert weight + len(json.dumps(site)) < MAX_FIRST_PAGE_BYTES
    assert site["recent"] and sum(sum(counts) for _, counts in site["days"]) == 10_000


def test_no_two_scripts_declare_one_name():
    """They load on demand, so a clash would show only after a visit to one page and then another."""
    scripts = (one.read_text("utf-8") for one in (resources.files("gitledger.site") / "assets").iterdir())
    declaration = re.compile(r"^(?:async )?(?:const|let|class|function\*?) (\w+)", re.MULTILINE)
    names = Counter(name for script in scripts for name in declaration.findall(script))
    assert names and [name for name, count in names.items() if count > 1] == []


def test_the_theme_is_remembered(visitor, story):
    visitor.open(story.site)
    for _ in range(2):
        before = visitor.page.evaluate("getComputedStyle(document.body).color")
        visitor.page.click("#theme")
        visitor.open(story.site, "?page=files")
        assert visitor.page.evaluate("getComputedStyle(document.body).color") != before
