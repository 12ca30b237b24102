"""What a skill gained and lost, item by item."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gitledger.formats.tables import code_span, table
from gitledger.kinds.skills.capability import Evidence, Item, Kind
from gitledger.kinds.skills.patterns import includes
from gitledger.text import markdown_text, plural, visible

# Items, each with the places that show it. An attestation has none.
Capabilities = Mapping[Item, Sequence[Evidence]]
_MAX_WIDE = 200
_MAX_ROWS = 60


class Difference(NamedTuple):
    added: dict[Item, Sequence[Evidence]]
    removed: list[Item]
    narrowed: dict[Item, Item]  # A new item, to the old one that already included it.

    @property
    def is_empty(self) -> bool:
        return not (self.added or self.removed or self.narrowed)

    def to_json(self) -> dict[str, Any]:
        return {
            "added": [item_json(item, uses) for item, uses in self.added.items()],
            "removed": [item._asdict() for item in self.removed],
            "narrowed": [item._asdict() | {"within": wide.value} for item, wide in self.narrowed.items()],
        }

    def rows(self) -> list[tuple[str, Item, str]]:
        return [
            *(("added", item, places(uses)) for item, uses in self.added.items()),
            *(("narrowed", item, f"within {wide.value}") for item, wide in self.narrowed.items()),
            *(("removed", item, "") for item in self.removed),
        ]

    def summary(self) -> str:
        counts = {"added": len(self.added), "narrowed": len(self.narrowed), "removed": len(self.removed)}
        return ", ".join(f"{count} {what}" for what, count in counts.items() if count) or "no change"


def compare(before: Capabilities, after: Capabilities) -> Difference:
    wide = [item for item in sorted(before) if "*" in item.value or item.kind == Kind.GRANT][:_MAX_WIDE]
    added, narrowed = {}, {}
    for item in sorted(after.keys() - before.keys(), key=Item.order):
        if within := next((old for old in wide if includes(old, item)), None):
            narrowed[item] = within
        else:
            added[item] = after[item]
    return Difference(added, sorted(before.keys() - after.keys(), key=Item.order), narrowed)


def item_json(item: Item, uses: Sequence[Evidence]) -> dict[str, Any]:
    return item._asdict() | {
        "evidence": [{"path": visible(path), "line": line} for path, line in _lines(uses)[:20]]
    }


def places(uses: Sequence[Evidence]) -> str:
    lines = _lines(uses)
    more = f" (+{len(lines) - 1})" if len(lines) > 1 else ""
    return f"{lines[0][0]}:{lines[0][1]}{more}" if lines else ""


def markdown_table(difference: Difference) -> list[str]:
    if difference.is_empty:
        return ["No capability changed."]
    rows = difference.rows()
    cells = [
        (
            f"**{change}**" if change == "added" else change,
            markdown_text(item.label),
            code_span(item.value),
            code_span(where),
        )
        for change, item, where in rows[:_MAX_ROWS]
    ]
    lines = table(("Change", "Capability", "Item", "Where"), cells)
    if len(rows) > _MAX_ROWS:
        lines += ["", f"And {plural(len(rows) - _MAX_ROWS, 'more row')}: run `git chg skill diff`."]
    return lines


def _lines(uses: Sequence[Evidence]) -> list[tuple[str, int]]:
    return list(dict.fromkeys((use.path, use.line) for use in uses))
