"""Plans and impacts on a terminal."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Annotated, Any

import typer

from gitledger.cli.terminal.output import Styled, paragraph, risk, say, table
from gitledger.kinds.plans.render import ITEM_TITLES, TEXT_TITLES, change_note, risk_note, trail_text
from gitledger.text import plural

_MOST_LINES = 25


class Format(StrEnum):
    TERMINAL = "terminal"
    MARKDOWN = "markdown"
    JSON = "json"
    YAML = "yaml"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print it.")]


def print_plan(plan: Mapping[str, Any], history: Sequence[str] = ()) -> None:
    summary = plan["summary"]
    say(Styled(plan["id"], "bold"), "  ", plan["title"])
    say("status  ", plan["status"])
    say("risk    ", risk(plan["risk"]), f" ({risk_note(plan)})")
    say("author  ", plan["author"], ", ", plan["createdAt"])
    say("scope   ", summary["scope"], f" (impact radius {summary['estimatedImpactRadius']:,})")
    if summary["intent"] != plan["description"]:
        say("intent  ", summary["intent"])
    say()
    paragraph(plan["description"])
    _heading("Changes")
    for change in plan["capabilityChanges"]:
        note = change_note(change)
        say("  ", change["action"].ljust(8), change["capability"], f" ({note})" if note else "")
        if change["description"] not in ("", plan["description"]):
            paragraph(change["description"], " " * 10)
    print_impact(plan)
    _print_list("History", history, len(history))


def print_impact(impact: Mapping[str, Any]) -> None:
    for key, title in ITEM_TITLES.items():
        if items := sorted(impact[key], key=lambda item: len(item["path"])):
            _heading(title)
            for item in items[:_MOST_LINES]:
                say("  ", item["impact"].ljust(10), item["name"])
                say(" " * 12, Styled(_how_reached(item), "dim"))
            _print_rest(len(items), _MOST_LINES)
    for key, title in TEXT_TITLES.items():
        # A reviewer must see every flag and the whole scope.
        texts = impact.get(key, ())
        _print_list(title, texts, len(texts) if key in ("humanReviewFlags", "scopePaths") else _MOST_LINES)


def print_impact_briefly(impact: Mapping[str, Any]) -> None:
    """A line for each item, as `show` of a change has it."""
    items = sorted((item for key in ITEM_TITLES for item in impact[key]), key=lambda item: len(item["path"]))
    if items:
        _heading("Impact")
        table(("", item["path"][-1].partition(":")[0], trail_text(item)) for item in items[:_MOST_LINES])
        _print_rest(len(items), _MOST_LINES)
    _print_list("Open questions", impact["openQuestions"], _MOST_LINES)


def _how_reached(item: Mapping[str, Any]) -> str:
    trail = trail_text(item)
    if len(item["path"]) in (1, 2) and item["path"][0].partition(":")[2] in item["description"]:
        return str(item["description"])
    return str(item["description"]) + ("" if len(item["path"]) == 1 else f" [{trail}]")


def _print_list(title: str, texts: Sequence[str], most: int) -> None:
    if texts:
        _heading(title)
        for text in texts[:most]:
            say("  - ", text.replace("\n", " "))
        _print_rest(len(texts), most)


def _print_rest(count: int, shown: int) -> None:
    if count > shown:
        say(Styled(f"  and {plural(count - shown, 'other')}; --json lists them", "dim"))


def _heading(title: str) -> None:
    say()
    say(Styled(title, "bold"))
