"""The form of a stored plan. Anyone may write an entry, so one of another form is passed over."""

import re
from typing import Any

from gitledger.kinds.plans.request import ACTIONS, ITEM_FIELDS, TEXT_FIELDS
from gitledger.kinds.plans.risk import LEVELS

PLAN_SCHEMA = "git-chg.plan/1"
PLAN_ID = re.compile(r"plan-[a-z0-9][a-z0-9._-]{0,99}")

# A type, a tuple of the allowed values, a list of one form, or an object with at least these fields.
_CHANGE = {
    "capability": str,
    "action": ACTIONS,
    "description": str,
    **{key: [str] for key in ("newEntities", "newPolicies", "newInvariants")},
    "breakingChange": bool,
}
_ITEM = {"name": str, "impact": ("direct", "indirect"), "description": str, "path": [str]}
_PLAN = {
    **dict.fromkeys(("id", "title", "description", "author", "createdAt", "graphSource"), str),
    "risk": LEVELS,
    "computedRisk": LEVELS,
    "statedRisk": (None, *LEVELS),
    "riskItems": int,
    "summary": {
        "intent": str,
        "scope": str,
        "estimatedImpactRadius": int,
        "requiresHumanReview": bool,
        "breakingChanges": bool,
    },
    "capabilityChanges": [_CHANGE],
    **{key: [_ITEM] for key in ITEM_FIELDS},
    **{key: [str] for key in (*TEXT_FIELDS, "scopePaths")},
}
_ENTRY = {"plan": _PLAN, "request": {"name": str, "text": str}}


def is_plan_entry(entry: dict[str, Any]) -> bool:
    if entry.get("schema") != PLAN_SCHEMA or not _fits(entry, _ENTRY):
        return False
    name = entry["plan"]["id"]
    return bool(PLAN_ID.fullmatch(name)) and entry.get("subjects") == [name]


def _fits(value: object, form: object) -> bool:
    if isinstance(form, dict):
        return isinstance(value, dict) and all(key in value and _fits(value[key], form[key]) for key in form)
    if isinstance(form, list):
        return isinstance(value, list) and all(_fits(item, form[0]) for item in value)
    return value in form if isinstance(form, tuple) else type(value) is form
