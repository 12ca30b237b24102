"""The pages, in a real browser."""

import json
import random
from urllib.parse import quote

import pytest

from tests.site.stories import SKILL, land
from tests.support.forge import entries, signed, store

HOSTILE = "</script><img src=x onerror=window.hit=1>\u202e${1}"
SPELT = HOSTILE.replace("\u202e", "<U+202E>")
SECTIONS = ("", "changes", "files", "skills", "tools", "plans", "decisions", "journal", "findings")


def every_page(story):
    details = {"change": story.reviewed, "file": "CLAUDE.md", "skill": story.skill, "plan": story.plan}
    return [*(f"?page={name}" for name in SECTIONS), *(f"?{name}={value}" for name, value in details.items())]


@pytest.mark.slow
def test_the_result_and_drift_come_first(visitor, story):
    visitor.open(story.site)
    assert visitor.texts("h2")[:3] == ["Verified when this site was built", "Check it yourself", "Drift"]
    assert story.drifted[:7] in visitor.text() and "never approved" in visitor.text()
    assert visitor.page.locator(".chart rect.high").count() > 0


@pytest.mark.slow
def test_every_page_fits_a_phone_and_asks_for_nothing_outside(visitor, story):
    visitor.page.set_viewport_size({"width": 360, "height": 700})
    for query in every_page(story):
        assert "cannot be shown" not in visitor.open(story.site, query), query
        assert visitor.page.evaluate("document.documentElement.scrollWidth") <= 360, query
    assert visitor.requests and all(url.startswith(story.site.as_uri()) for url in visitor.requests)


@pytest.mark.slow
def test_the_timeline_is_searched_and_filtered_and_the_address_keeps_that(visitor, story):
    visitor.open(story.site, "?page=changes")
    assert len(visitor.texts(".timeline li")) == story.built.json["changes"]
    assert set(visitor.texts(".risk.none")) == {"no rule matched"}
    visitor.page.fill("[name=q]", "REFUND.py bob")
    assert visitor.texts(".what > a") == ["Call the payments API for refunds"]
    visitor.page.fill("[name=q]", "")
    visitor.page.select_option("[name=status]", "rejected")
    visitor.page.reload()
    assert visitor.texts(".what > a") == ["Close tickets faster"]
    assert "0 changes" in visitor.open(story.site, "?page=changes&until=2001-01-01")


@pytest.mark.slow
def test_a_change_has_its_diff_flags_decisions_and_record(visitor, story):
    text = visitor.open(story.site, f"?change={story.rejected}")
    assert "CHG-AB-001" in text and "transcripts stay here" in text and "agent support-bot" in text
    assert "Always ask for human approval" in visitor.texts("tr.removed .text")[0]
    assert "Sends data out" in visitor.texts("tr.added .text")[-1]
    record = json.loads(visitor.download("Download the record").read_text())
    assert "-Always ask for human approval" in record.pop("diff")
    served = json.loads((story.site / "v1/changes" / story.rejected).read_text())
    shown = story.alice.show(story.rejected)
    assert record["entries"] == [shown["proposal"], *shown["decisions"]]
    assert record.items() <= served.items()


@pytest.mark.slow
def test_a_change_is_found_by_the_start_of_its_id(visitor, story):
    assert "pay.example.com" in visitor.open(story.site, f"?change={story.reviewed[4:-2].lower()}")
    assert "Not found" in visitor.open(story.site, "?change=chg_Z")


@pytest.mark.slow
def test_blame_credits_each_line(visitor, story):
    visitor.open(story.site, f"?file={SKILL}/SKILL.md")
    first, last = visitor.texts("tr.run")
    assert "At adoption" in first and "approved by bob@example.com" in last and "receipt number" in last


@pytest.mark.slow
def test_skills_plans_decisions_and_the_journal(visitor, story):
    skill = visitor.open(story.site, f"?skill={story.skill}")
    assert "pay.example.com" in skill and "PAY_TOKEN" in skill and "0.4 → 0.88" in skill
    assert "implemented" in visitor.open(story.site, f"?plan={story.plan}")
    assert {"refunds", "escalate"} <= set(visitor.page.locator(".impact text").all_text_contents())
    assert "Superseded by\nD-002" in visitor.open(story.site, "?decision=D-001")
    assert "Margins" not in visitor.open(story.site, "?page=journal")
    assert [text.strip() for text in visitor.texts("del, ins")] == ["five", "two"]
    assert "internal journal row" in story.built.err


@pytest.mark.slow
def test_by_keyboard_alone_and_back_again(visitor, story):
    page = visitor.page
    visitor.open(story.site)

    def press(label):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent") == label:
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {label}")

    press("Verify")
    assert visitor.outcome() == "intact"
    press("Close tickets faster")
    page.wait_for_selector("tr.added")
    assert page.url.endswith(f"?change={story.rejected}")
    page.go_back()
    assert visitor.outcome() == "intact"


@pytest.mark.slow
def test_light_and_dark(visitor, story):
    def brightness():
        return int(visitor.page.evaluate("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0])

    visitor.open(story.site)
    visitor.page.emulate_media(color_scheme="dark")
    assert brightness() < 60
    visitor.page.click("#theme")
    assert brightness() > 200


def test_hostile_text_and_odd_entries_stay_text(visitor, solo):
    path = f".claude/{HOSTILE[9:]}.md"
    solo.write(path, f"{HOSTILE} rm -rf /\n")
    change = land(solo, solo, HOSTILE, "--agent", HOSTILE)
    solo.chg("journal", "add", "--item", "C-04", "--kind", "comment", "--doc", "cases", "-m", HOSTILE)
    solo.chg("decision", "add", HOSTILE, "-m", HOSTILE, "--source", "Alice")
    model = next(one for one in entries(solo) if one["entry_type"] == "journal")
    odd = {"manifest": {"skill": {"content_hash": HOSTILE}}, "rows": ["null", 1], "plan": 7, "__proto__": []}
    for kind in ("skill-attestation", "skill-eval", "skill-import", "plan", "journal", "memory", "future"):
        store(solo, signed(solo, model | odd | {"schema": f"git-chg.{kind}/1"}))
    solo.commit()
    site = solo.world.root / "site"
    solo.chg("site", site)
    for query in (f"?change={change}", f"?file={quote(path)}", *(f"?page={name}" for name in SECTIONS)):
        text = visitor.open(site, query)
        assert "cannot be shown" not in text and "\u202e" not in text, query
        assert SPELT in text or query.endswith(("skills", "tools", "plans", "findings")), query
        assert visitor.page.evaluate("[window.hit, document.querySelector('main img')]") == [None, None]
    assert not visitor.verify(site)


def test_the_difference_rebuilds_both_texts_with_the_fewest_edits(visitor, story):
    def longest_common(one, other):
        lengths = [0] * (len(other) + 1)
        for item in one:
            above = lengths[:]
            for place, letter in enumerate(other):
                lengths[place + 1] = (
                    above[place] + 1 if item == letter else max(above[place + 1], lengths[place])
                )
        return lengths[-1]

    chance = random.Random(1)
    pairs = [[chance.choices("abc", k=chance.randrange(12)) for _ in "12"] for _ in range(300)]
    visitor.open(story.site, f"?change={story.reviewed}")
    found = visitor.page.evaluate(
        "(text) => JSON.stringify(JSON.parse(text).map((pair) => difference(...pair)))", json.dumps(pairs)
    )
    for (before, after), steps in zip(pairs, json.loads(found), strict=True):
        assert [item for sign, item in steps if sign != "+"] == before
        assert [item for sign, item in steps if sign != "-"] == after
        assert sum(sign == " " for sign, _ in steps) == longest_common(before, after)


def test_a_moved_file_shows_only_its_edits(visitor, solo):
    texts = {
        name: "".join(f"Line {n} of {name}.\n" for n in range(9)) for name in ("kept", "edited", "draft")
    }
    for name, text in texts.items():
        solo.write(f".claude/rules/{name}.md", text)
    solo.land()
    solo.git("mv", ".claude/rules/kept.md", ".claude/rules/a.md")
    solo.git("mv", ".claude/rules/edited.md", ".claude/rules/b.md")
    solo.git("mv", ".claude/rules/draft.md", "AGENTS.md")
    solo.append(".claude/rules/b.md", "Be brief.\n")
    change = solo.land()
    solo.chg("site", solo.world.root / "site")
    text = visitor.open(solo.world.root / "site", f"?change={change}")
    assert "Moved unchanged" in text and "Moved from .claude/rules/edited.md" in text
    assert visitor.texts("tr.added .text") == ["Be brief.", *texts["draft"].splitlines()]
