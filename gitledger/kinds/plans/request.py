"""A request for a plan, from flags or from a file. The file may also be a whole plan, written by hand."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gitledger.errors import BadInput
from gitledger.kinds.plans.documents import Value
from gitledger.kinds.plans.graph import nearest
from gitledger.kinds.plans.risk import LEVELS

ACTIONS = ("add", "modify", "remove", "rename")
MAX_CHANGES = 200
MAX_REQUEST_BYTES = 1024 * 1024
ITEM_FIELDS = (
    "affectedCapabilities",
    "affectedEntities",
    "affectedModules",
    "affectedPolicies",
    "affectedInvariants",
    "affectedRoutes",
)
TEXT_FIELDS = (
    "migrationNotes",
    "generatedArtifactsToRefresh",
    "testsLikelyAffected",
    "specsToUpdate",
    "humanReviewFlags",
    "rolloutNotes",
    "openQuestions",
)
_REQUEST_KEYS = ("title", "description", "author", "capabilityChanges")
_PLAN_KEYS = ("id", "createdAt", "status", "risk", "summary", *ITEM_FIELDS, *TEXT_FIELDS)
# What `plan show` adds is computed again, so that a shown plan can be edited and read back.
_COMPUTED_KEYS = ("computedRisk", "statedRisk", "riskItems", "graphSource", "scopePaths", "ledger")
_NEW_KEYS = ("newEntities", "newPolicies", "newInvariants")
_CHANGE_KEYS = ("capability", "action", "description", "newName", *_NEW_KEYS, "breakingChange")
_SUMMARY_KEYS = ("intent", "scope", "estimatedImpactRadius", "requiresHumanReview", "breakingChanges")


@dataclass(frozen=True)
class CapabilityChange:
    capability: str
    action: str
    description: str = ""
    new_name: str = ""
    new_entities: tuple[str, ...] = ()
    new_policies: tuple[str, ...] = ()
    new_invariants: tuple[str, ...] = ()
    breaking: bool = False

    def as_json(self) -> dict[str, Any]:
        return {
            "capability": self.capability,
            "action": self.action,
            "description": self.description,
            **({"newName": self.new_name} if self.new_name else {}),
            "newEntities": list(self.new_entities),
            "newPolicies": list(self.new_policies),
            "newInvariants": list(self.new_invariants),
            "breakingChange": self.breaking,
        }


@dataclass(frozen=True)
class Request:
    title: str
    description: str
    author: str
    changes: tuple[CapabilityChange, ...]
    # The fields of a plan that the author filled in, under their own names.
    stated: dict[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()


def document_from_flags(
    title: str, description: str, names_by_action: Mapping[str, Sequence[str]], breaking: bool
) -> dict[str, Any]:
    changes = []
    for action, names in names_by_action.items():
        for name in names:
            old, _, new = name.partition("=") if action == "rename" else (name, "", "")
            changes.append(CapabilityChange(old, action, description, new, breaking=breaking).as_json())
    return {"title": title, "description": description, "capabilityChanges": changes}


def read_request(document: Value) -> Request:
    warnings: list[str] = []
    fields = _known_fields(document, (*_REQUEST_KEYS, *_PLAN_KEYS, *_COMPUTED_KEYS), warnings)
    title, description = fields["title"].name(), fields["description"].text(required=True)
    listed = fields["capabilityChanges"].items()
    if not listed:
        fix = "name one with --add, --modify, --remove or --rename, or under capabilityChanges"
        raise fields["capabilityChanges"].error("no-changes", "the plan changes no capability", fix)
    if len(listed) > MAX_CHANGES:
        message = f"a plan changes at most {MAX_CHANGES} capabilities, and this one has {len(listed):,}"
        raise fields["capabilityChanges"].error("too-many-changes", message, "split it into several plans")
    changes = tuple(_read_change(change, warnings) for change in listed)
    _refuse_repeats(changes, listed)
    stated = _read_stated(fields, warnings)
    return Request(title, description, fields["author"].text() or "ai-agent", changes, stated, (*warnings,))


def _known_fields(value: Value, keys: Sequence[str], warnings: list[str]) -> dict[str, Value]:
    fields, unknown = value.fields(keys)
    for key, stray in unknown.items():
        # A misspelt `breakingChange` that was passed over would lower the risk.
        meant = nearest(key, [name for name in keys if fields[name].data is None], cutoff=0.7)
        if meant:
            raise stray.error("unknown-key", f"'{key}' is not a known key", f"did you mean {meant}?")
        warnings.append(f"The request has a key '{key}', which means nothing to git chg. What is it for?")
    return fields


def _read_change(value: Value, warnings: list[str]) -> CapabilityChange:
    fields = _known_fields(value, _CHANGE_KEYS, warnings)
    capability = fields["capability"].name()
    action = _one_of(fields["action"], ACTIONS, "unknown-action", "an action")
    if fields["newName"].text() and action != "rename":
        raise fields["newName"].error("bad-field", "only a rename has a newName", "use `action: rename`")
    entities, policies, invariants = (tuple(dict.fromkeys(fields[key].names())) for key in _NEW_KEYS)
    return CapabilityChange(
        capability,
        action,
        fields["description"].text(),
        fields["newName"].text(),
        entities,
        policies,
        invariants,
        fields["breakingChange"].flag(),
    )


def _one_of(value: Value, choices: Sequence[str], code: str, what: str) -> str:
    word = value.name().lower()
    if word not in choices:
        raise value.error(code, f"'{value.text()}' is not {what}", f"use one of: {', '.join(choices)}")
    return word


def _refuse_repeats(changes: Sequence[CapabilityChange], places: Sequence[Value]) -> None:
    seen: Counter[str] = Counter()
    for change, place in zip(changes, places, strict=True):
        for name in filter(None, (change.capability, change.new_name)):
            seen[name] += 1
            if seen[name] > 1:
                raise duplicate_change(name, place.where())


def duplicate_change(name: str, where: str = "") -> BadInput:
    return BadInput(
        "duplicate-name", f"{where}the plan names '{name}' twice", "give each capability one change"
    )


def _read_stated(fields: dict[str, Value], warnings: list[str]) -> dict[str, Any]:
    stated: dict[str, Any] = {key: fields[key].text() for key in ("id", "createdAt")}
    if stated["id"]:
        slug = re.sub(r"[^a-z0-9._-]+", "-", stated["id"].lower()).removeprefix("plan-").strip("._-")
        stated["id"] = f"plan-{slug[:100]}" if slug else ""
    stated |= {key: [note.text() for note in fields[key].items()] for key in TEXT_FIELDS}
    stated |= {key: [_read_item(item, warnings) for item in fields[key].items()] for key in ITEM_FIELDS}
    if fields["risk"].text():
        stated["risk"] = _one_of(fields["risk"], LEVELS, "unknown-risk", "a risk level")
    if (status := fields["status"].text()).lower() not in ("", "draft"):
        warnings.append(
            f"The file calls this plan {status}; here it starts as a draft. Who decided it before?"
        )
    summary = _known_fields(fields["summary"], _SUMMARY_KEYS, warnings)
    stated["intent"] = summary["intent"].text()
    stated["scope"] = summary["scope"].text()
    stated["estimatedImpactRadius"] = summary["estimatedImpactRadius"].count()
    stated |= {key: summary[key].flag() for key in ("requiresHumanReview", "breakingChanges")}
    return {key: value for key, value in stated.items() if value}


def _read_item(value: Value, warnings: list[str]) -> dict[str, Any]:
    if not isinstance(value.data, dict):
        return {"name": value.name(), "impact": "direct", "description": ""}
    fields = _known_fields(value, ("name", "impact", "description", "path"), warnings)
    impact = fields["impact"]
    return {
        "name": fields["name"].name(),
        "impact": _one_of(impact, ("direct", "indirect"), "bad-field", "an impact")
        if impact.data
        else "direct",
        "description": fields["description"].text(),
    }
