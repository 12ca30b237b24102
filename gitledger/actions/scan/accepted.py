"""Flags that are no news: a reviewer approved their text, or a baseline lists them."""

import json
from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gitledger.errors import BadInput
from gitledger.files import read_text
from gitledger.scan.model import Edit, Flag
from gitledger.text import names_text

if TYPE_CHECKING:
    from gitledger.git.view import View

_MOST_VERSIONS = 50


class Acceptance(NamedTuple):
    by: str  # In words.
    approvers: tuple[str, ...] = ()
    change_id: str | None = None


BY_BASELINE = Acceptance("in the baseline")


def read_baseline(file: Path) -> set[tuple[str, str]]:
    """Each flag's path and fingerprint."""
    fix = f"write it with `git chg scan --all --json > {file}`"
    if not file.exists():
        raise BadInput("bad-baseline", f"there is no baseline {file}", fix)
    try:
        return {(one["path"], one["fingerprint"]) for one in json.loads(read_text(file))["risk_flags"]}
    except (ValueError, KeyError, TypeError, RecursionError):
        raise BadInput("bad-baseline", f"{file} is not the JSON of a scan of files", fix) from None


def approved_among(
    view: "View", path: str, found: Mapping[Flag, str], scan: Callable[[Edit], Mapping[Flag, str]]
) -> dict[Flag, Acceptance]:
    """Each goes to the change that brought it, unless that was a delegation or the adoption.

    `path` is from the top of the repository, and `found` are the flags of the file that is there now.
    """
    from gitledger.changes.blame import approved_versions

    if not view.landing(view.state.approved_at(path).set_by):
        return {}
    accepted: dict[Flag, Acceptance] = {}
    left = dict(found)
    for age, (setter, _, data) in enumerate(islice(approved_versions(view, path), _MOST_VERSIONS + 1)):
        landing = view.landing(setter.hash)
        if not (left and (landing or accepted)):
            break
        earlier = Edit(next(iter(left)).path, None, data)
        held = set(scan(earlier).values())
        for flag, fingerprint in list(left.items()):
            if fingerprint not in held:
                del left[flag]
            elif landing and landing.approvers and age < _MOST_VERSIONS:
                names = names_text(landing.approvers, landing.witnessed)
                accepted[flag] = Acceptance(f"approved by {names}", landing.approvers, setter.change_id)
            else:
                accepted.pop(flag, None)
    return accepted
