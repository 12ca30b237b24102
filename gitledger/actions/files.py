"""Which files are governed, and proposing to govern those that are missing."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.propose import Proposal, describe_proposal, propose_with_policy
from gitledger.actions.writing import writing
from gitledger.changes import adopt
from gitledger.changes.draft import Details
from gitledger.changes.governing import drafted_policy, governing_all_it_leads_to
from gitledger.changes.inventory import File, Inventory, survey_of, take_inventory
from gitledger.changes.pending import Workspace
from gitledger.changes.propose import Selection
from gitledger.changes.query import is_within, is_within_any
from gitledger.changes.survey import Extended, Survey
from gitledger.changes.typed_paths import tracked_path
from gitledger.errors import BadInput, Refused
from gitledger.git.ledger import Ledger
from gitledger.kinds import registry


class Files(NamedTuple):
    inventory: Inventory
    path: str | None = None  # The first that was asked about, from the top of the repository.
    policy: str | None = None  # What `init` would write, where this is its preview.


def files(folder: Path | None, *paths: str | Path) -> Files:
    ledger = Ledger.open(folder)
    survey, names = survey_of(ledger.view), [tracked_path(ledger.repo, path) for path in paths]
    for name in names:
        if not any(is_within(one, name) for one in survey.modes):
            survey = _with_uncommitted(ledger, survey, name)
    whole = take_inventory(survey, _policy(ledger), with_missing_files(ledger, survey).entering)
    if not names:
        return Files(whole)
    part = Inventory(*([one for one in group if is_within_any(one.path, names)] for group in whole))
    unlisted = (survey.modes.keys() & names) - {one.path for group in part for one in group}
    part.left_out.extend(File(name, "nothing shows that an agent reads it") for name in sorted(unlisted))
    return Files(part, names[0])


def preview(
    folder: Path | None, *, enforce: bool, hidden: bool, govern: Sequence[str], exclude: Sequence[str]
) -> Files:
    """What `init` would govern."""
    survey, policy = adopt.preview(folder, adopt.Options(enforce, hidden, govern=govern, exclude=exclude))
    return Files(take_inventory(survey, policy, {}), policy=policy)


def with_missing_files(ledger: Ledger, survey: Survey | None = None) -> Extended:
    survey = survey or survey_of(ledger.view)
    return survey.extend(_policy(ledger), lambda path: not registry.is_generated(ledger.view, path))


def propose_missing(
    folder: Path | None, why: str | None = None, *, agent: str | None = None, with_files: bool | None = None
) -> Proposal | None:
    """None where the policy lacks nothing."""
    with writing(folder) as write:
        ledger, path = write.ledger, write.ledger.layout.policy
        text, entering = with_missing_files(ledger)
        if text == _policy(ledger):
            return None
        workspace = Workspace(ledger)
        policy = drafted_policy(ledger, workspace, text)
        contents = workspace.contents([*entering, *workspace.unapproved_attributes(entering)])
        if absent := [name for name, content in contents.items() if not content]:
            message = f"{absent[0]} is deleted, and that is not committed"
            raise Refused("uncommitted-edits", message, "commit that or undo it, and run this again")
        selection, _ = governing_all_it_leads_to(
            ledger,
            workspace,
            Selection({path: policy, **contents}, None, frozenset(contents)),
            contents,
            partial(registry.is_generated, ledger.view),
        )
        reason = "Govern the agent files that the policy lacks." if why is None else why
        details = Details(reason, registry.annotate, agent=agent)
        return describe_proposal(write, propose_with_policy(write, selection, details, with_files))


def _policy(ledger: Ledger) -> str:
    return ledger.trust.texts[ledger.layout.policy]


def _with_uncommitted(ledger: Ledger, survey: Survey, name: str) -> Survey:
    checkout = Workspace(ledger).checkout() if ledger.repo.work_tree else survey.checkout
    new = {path: mode for path in checkout.edited if is_within(path, name) and (mode := checkout.mode(path))}
    if not new:
        raise BadInput("unknown-path", f"git has no {name} in this repository", "git chg files")
    return Survey(checkout, survey.layout, {**survey.modes, **new})
