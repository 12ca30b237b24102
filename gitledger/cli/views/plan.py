"""Plans and impacts."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from gitledger.cli.terminal.output import Styled, paragraph, risk, say, table
from gitledger.cli.views.remarks import print_notes
from gitledger.cli.views.view import View
from gitledger.formats.yaml import as_yaml
from gitledger.kinds.plans.render import (
    ITEM_TITLES,
    TEXT_TITLES,
    change_note,
    impact_markdown,
    plan_markdown,
    risk_note,
    trail_text,
)
from gitledger.ledger.canonical import Json
from gitledger.text import plural, some_of

if TYPE_CHECKING:  # `show` of a change imports this module, and needs none of those actions.
    from gitledger.actions.plan import Drafted, Found, Submitted

_MOST_LINES = 25
# The graph's kinds are SysMARA's, which somebody who reviews an agent's files need not know.
_IN_AGENT_FILES = {
    "capability": "skill or command",
    "entity": "server or its data",
    "module": "instructions",
    "policy": "permission",
    "invariant": "rule",
    "route": "hook or trigger",
}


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
    _print_reach(plan)
    _print_list("History", history, len(history))


def _print_reach(impact: Mapping[str, Any]) -> None:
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
        words = _IN_AGENT_FILES if impact["graphSource"] == "agent-files" else {}
        rows = ((item["path"][-1].partition(":")[0], trail_text(item)) for item in items[:_MOST_LINES])
        table(("", words.get(kind, kind), trail) for kind, trail in rows)
        _print_rest(len(items), _MOST_LINES)
    _print_list("Open questions", impact["openQuestions"], _MOST_LINES)


def _print_impact(impact: Json) -> None:
    say(Styled(some_of([target.replace(":", " ", 1) for target in impact["targets"]]), "bold"))
    say("risk of modifying it: ", risk(impact["risk"]), f" ({plural(impact['riskItems'], 'item')} counted)")
    if not any(impact[key] for key in ITEM_TITLES):
        say("Nothing else in the graph is affected.")
    _print_reach(impact)


def _print_drafted(drafted: "Drafted") -> None:
    print_plan(drafted.plan)
    say()
    say(f"Next: git chg plan submit {drafted.plan['id']}")


def _note_revision(submitted: "Submitted") -> None:
    if submitted.is_revised:
        print_notes(["the graph has changed since the draft, so the plan was revised"])


def _print_submitted(submitted: "Submitted") -> None:
    entry, plan, _, lacking = submitted
    say("Submitted ", Styled(plan["id"], "bold"), f" as {entry['change_id']}, risk ", risk(plan["risk"]))
    for flag in plan["humanReviewFlags"]:
        say("  - ", flag)
    if lacking:
        say(f"It needs {'; '.join(lacking)}.")
        say(f"Next: a reviewer runs `git chg approve {plan['id']} -m WHY`")
    else:
        say("The policy delegates low risk and the plan has no review flag, so it is approved.")
        say(f"Next: make the edits, then `git chg propose --plan {plan['id']} -m WHY`")


def _print_plans(rows: Sequence[Json]) -> None:
    if rows:
        table((Styled(row["id"], "bold"), row["status"], risk(row["risk"]), row["title"]) for row in rows)
    else:
        say("No plans yet. Next: git chg plan create --title T --description D --modify CAPABILITY")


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


DRAFTED = View(_print_drafted, lambda drafted: drafted.entry)
SUBMITTED = View(_print_submitted, lambda submitted: submitted.entry, notes=_note_revision)
PLANS = View(_print_plans, lambda rows: rows)
PLAN: "View[Found]" = View(
    lambda found: print_plan(*found),
    lambda found: found.plan,
    {"markdown": lambda found: plan_markdown(*found), "yaml": lambda found: as_yaml(found.plan)},
)
IMPACT = View(_print_impact, lambda impact: impact, {"markdown": impact_markdown, "yaml": as_yaml})
