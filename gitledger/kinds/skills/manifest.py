"""A scan as a `skillproof/1` manifest, and a manifest back as items."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from gitledger.agents.skill_format import ALLOWED_TOOLS
from gitledger.kinds.skills.capability import SWITCHES, Item, Kind
from gitledger.kinds.skills.diff import item_json

if TYPE_CHECKING:
    from gitledger.kinds.skills.scanner import Scan

SCHEMA = "skillproof/1"
NO_SIGNER = {"iss": "", "sub": "", "workflow": "", "commit": ""}
# The kinds that SkillProof has, which are always present. Ours are there only when they hold something.
SKILLPROOF_KINDS = (
    *(Kind.DOMAIN, Kind.VIA, Kind.SHELL, Kind.INTERPRETER, Kind.READ, Kind.WRITE),
    *(Kind.ENV, Kind.SPAWNS, Kind.SUBAGENT, Kind.MCP, Kind.INJECTION),
)
NOT_CAPABILITIES = ("hygiene.unicode_issues", "hygiene.external_urls")
# No `description`, which is the skill's own text, and no `hooks`, which are its code.
_DECLARED = ("name", "license", "compatibility", ALLOWED_TOOLS)
_MAX_LINKS = 10


def manifest_of(scan: "Scan", source: str = "") -> dict[str, Any]:
    from gitledger.kinds.skills.scanner import SCAN_VERSION, short_text

    capabilities = capabilities_of(scan.evidence)
    capabilities["hygiene"] |= {
        "unicode_issues": scan.hidden_characters,
        "external_urls": scan.links[:_MAX_LINKS],
    }
    declared = {key: scan.fields[key] for key in _DECLARED if key in scan.fields}
    if isinstance(tools := declared.get(ALLOWED_TOOLS), list):
        declared[ALLOWED_TOOLS] = " ".join(map(str, tools))
    return {
        "schema": SCHEMA,
        "skill": {
            "name": scan.name,
            "version": scan.version,
            "source": source,
            "content_hash": scan.content_hash,
        },
        "capabilities": capabilities,
        "declared": {"frontmatter": {key: short_text(value, 500) for key, value in declared.items()}},
        "scan_version": SCAN_VERSION,
        "signer": dict(NO_SIGNER),
        "undeclared_findings": list(dict.fromkeys(item.kind for item in scan.undeclared)),
    }


def scan_json(scan: "Scan") -> dict[str, Any]:
    """The manifest, and beside it what is too long to record: each item's places, and the findings."""
    undeclared = set(scan.undeclared)
    return manifest_of(scan) | {
        "digest": scan.digest,
        "items": [
            item_json(item, uses) | {"declared": item not in undeclared}
            for item, uses in scan.evidence.items()
        ],
        "findings": [finding._asdict() for finding in scan.findings],
    }


def capabilities_of(items: Iterable[Item]) -> dict[str, dict[str, Any]]:
    flat: dict[str, Any] = {kind.value: False if kind in SWITCHES else [] for kind in SKILLPROOF_KINDS}
    for kind, value in sorted(items):
        if kind in SWITCHES:
            flat[kind] = True
        else:
            flat.setdefault(kind, []).append(value)
    groups: dict[str, dict[str, Any]] = {}
    for kind, values in flat.items():
        group, _, key = kind.partition(".")
        groups.setdefault(group, {})[key] = values
    return groups


def items_of(manifest: Mapping[str, Any]) -> frozenset[Item]:
    """Kinds that a later release adds are kept, so that a difference shows them."""
    items = set()
    for group, keys in manifest["capabilities"].items():
        for key, values in keys.items() if isinstance(keys, dict) else ():
            kind = f"{group}.{key}"
            if values is True:
                items.add(Item(kind))
            elif isinstance(values, list) and kind not in NOT_CAPABILITIES:
                items.update(Item(kind, str(value)) for value in values)
    return frozenset(items)
