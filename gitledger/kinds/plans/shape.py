"""The form of a stored plan. Anyone may write an entry, so one of another form is passed over."""

import re
from typing import Any

from gitledger.formats.shapes import FLAG, INTEGER, TEXT, fits, one_of
from gitledger.kinds.plans.request import ACTIONS, ITEM_FIELDS, TEXT_FIELDS
from gitledger.kinds.plans.risk import LEVELS

PLAN_SCHEMA = "git-chg.plan/1"
PLAN_ID = re.compile(r"plan-[a-z0-9][a-z0-9._-]{0,99}")

_CHANGE = {
    "capability": TEXT,
    "action": one_of(*ACTIONS),
    "description": TEXT,
    **{key: [TEXT] for key in ("newEntities", "newPolicies", "newInvariants")},
    "breakingChange": FLAG,
}
_ITEM = {"name": TEXT, "impact": one_of("direct", "indirect"), "description": TEXT, "path": [TEXT]}
_PLAN = {
    **dict.fromkeys(("id", "title", "description", "author", "createdAt", "graphSource"), TEXT),
    "risk": one_of(*LEVELS),
    "computedRisk": one_of(*LEVELS),
    "statedRisk": one_of(None, *LEVELS),
    "riskItems": INTEGER,
    "summary": {
        "intent": TEXT,
        "scope": TEXT,
        "estimatedImpactRadius": INTEGER,
        "requiresHumanReview": FLAG,
        "breakingChanges": FLAG,
    },
    "capabilityChanges": [_CHANGE],
    **{key: [_ITEM] for key in ITEM_FIELDS},
    **{key: [TEXT] for key in (*TEXT_FIELDS, "scopePaths")},
}
_ENTRY = {"plan": _PLAN, "request": {"name": TEXT, "text": TEXT}}


def is_plan_entry(entry: dict[str, Any]) -> bool:
    if entry.get("schema") != PLAN_SCHEMA or not fits(entry, _ENTRY):
        return False
    name = entry["plan"]["id"]
    return bool(PLAN_ID.fullmatch(name)) and entry.get("subjects") == [name]
