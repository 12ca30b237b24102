"""A plan or an impact as Markdown with a Mermaid graph. Users' text stays text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from gitledger.formats.tables import table
from gitledger.text import markdown_text, plural, visible

ITEM_TITLES = {
    "affectedCapabilities": "Capabilities",
    "affectedEntities": "Entities",
    "affectedModules": "Modules",
    "affectedPolicies": "Policies",
    "affectedInvariants": "Invariants",
    "affectedRoutes": "Routes",
}
TEXT_TITLES = {
    "humanReviewFlags": "Review flags",
    "openQuestions": "Open questions",
    "migrationNotes": "Migration notes",
    "rolloutNotes": "Rollout",
    "specsToUpdate": "Files to update",
    "testsLikelyAffected": "Tests likely affected",
    "generatedArtifactsToRefresh": "Generated files to refresh",
    "scopePaths": "Paths in scope",
}
_MOST_DRAWN = 40
_LONGEST_LABEL = 60
_LIST_MARK = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[-+=]))(.)")


def risk_note(plan: Mapping[str, Any]) -> str:
    counted = f"{plural(plan['riskItems'], 'item')} counted"
    if plan["statedRisk"] in (None, plan["computedRisk"]):
        return counted
    return f"stated {plan['statedRisk']}, computed {plan['computedRisk']}, the worse counts; {counted}"


def change_note(change: Mapping[str, Any]) -> str:
    notes = [f"to {change['newName']}"] if change.get("newName") else []
    notes += ["breaking"] if change["breakingChange"] else []
    for key in ("newEntities", "newPolicies", "newInvariants"):
        notes += [f"new {key[3:].lower()}: {', '.join(change[key])}"] if change[key] else []
    return "; ".join(notes)


def trail_text(item: Mapping[str, Any]) -> str:
    return " > ".join(step.partition(":")[2] for step in item["path"]) or "stated by the author"


def plan_markdown(plan: Mapping[str, Any], history: Sequence[str] = ()) -> str:
    summary = plan["summary"]
    facts = {
        "Plan": plan["id"],
        "Status": plan["status"],
        "Risk": f"{plan['risk']} ({risk_note(plan)})",
        "Author": plan["author"],
        "Created": plan["createdAt"],
        "Intent": summary["intent"],
        "Scope": summary["scope"],
        "Impact radius": str(summary["estimatedImpactRadius"]),
        "Needs a person's review": "yes" if summary["requiresHumanReview"] else "no",
    }
    changes = [
        (change["action"], change["capability"], change_note(change), change["description"])
        for change in plan["capabilityChanges"]
    ]
    blocks = [
        f"# {_inline(plan['title'])}",
        *(_inline(part) for part in plan["description"].split("\n\n") if part.strip()),
        "\n".join(f"- **{label}:** {_inline(value)}" for label, value in facts.items()),
        "## Changes",
        _table(("Action", "Capability", "Notes", "Description"), changes),
        *_impact_blocks(plan),
        *_text_blocks(plan),
        *(["## History", _bullets(history)] if history else []),
    ]
    return "\n\n".join(blocks) + "\n"


def impact_markdown(impact: Mapping[str, Any]) -> str:
    return "\n\n".join([*_impact_blocks(impact), *_text_blocks(impact)]) + "\n"


def mermaid(impact: Mapping[str, Any]) -> str:
    """The paths to the affected items, nearest first, as far as they fit in a readable drawing."""
    trails = [item["path"] for key in ITEM_TITLES for item in impact[key] if item["path"]]
    trails += [[start] for start in impact.get("targets", ())]
    numbers: dict[str, int] = {}
    edges: dict[tuple[str, str], None] = {}
    left_out = 0
    for trail in sorted(trails, key=len):
        if len(numbers.keys() | trail) > _MOST_DRAWN:
            left_out += 1
            continue
        for step in trail:
            numbers.setdefault(step, len(numbers))
        edges.update(dict.fromkeys(pairwise(trail)))
    starts = sorted({numbers[trail[0]] for trail in trails if trail[0] in numbers})
    lines = [f'n{number}["{_label(step)}"]' for step, number in numbers.items()]
    lines += [f"n{numbers[first]} --> n{numbers[second]}" for first, second in edges]
    lines += [f'more["and {left_out:,} more"]'] if left_out else []
    lines += [f"style n{number} stroke-width:3px" for number in starts]
    return "\n    ".join(["flowchart LR", *lines]) if numbers else ""


def _label(step: str) -> str:
    kind, _, name = visible(step).partition(":")
    label = f"{kind}: {name if len(name) <= _LONGEST_LABEL else '...' + name[-_LONGEST_LABEL:]}"
    return re.sub(r"[^\w ./:-]", lambda match: f"#{ord(match.group())};", label)


def _impact_blocks(impact: Mapping[str, Any]) -> Iterator[str]:
    yield "## Impact"
    if drawing := mermaid(impact):
        yield f"```mermaid\n{drawing}\n```"
    if not any(impact[key] for key in ITEM_TITLES):
        yield "Nothing else in the graph is affected."
    for key, title in ITEM_TITLES.items():
        if impact[key]:
            rows = [
                (item["name"], item["impact"], item["description"], trail_text(item)) for item in impact[key]
            ]
            yield f"### {title}"
            yield _table(("Name", "Impact", "Why", "Reached by"), rows)


def _text_blocks(data: Mapping[str, Any]) -> Iterator[str]:
    for key, title in TEXT_TITLES.items():
        if data.get(key):
            yield f"## {title}"
            yield _bullets(data[key])


def _bullets(texts: Sequence[str]) -> str:
    return "\n".join(f"- {_inline(text)}" for text in texts)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(table(header, (map(_inline, row) for row in rows)))


def _inline(text: str) -> str:
    return _LIST_MARK.sub(r"\1\\\2", markdown_text(text.replace("\n", " ").strip()))
