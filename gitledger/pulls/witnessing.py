"""Bringing the ledger into step with what the forge says of one pull request.

1. Find what it asks for. Edits that no signed proposal covers get one from the witness.
2. Keep a new proposal only if a review of it counts, or its level is delegated: the ledger cannot forget.
3. Record each review that counts and is not yet on record.
4. End each recorded review that the forge no longer stands by.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from gitledger.audit.review_runs import drafts_of
from gitledger.changes.contents import Content
from gitledger.errors import ChgError, Refused
from gitledger.forges.model import Pull, Push
from gitledger.gate.findings import Finding
from gitledger.gate.quorums import quorums_of, say_in
from gitledger.gate.status import judge
from gitledger.git.source import too_large
from gitledger.git.view import RecordStore, View
from gitledger.ledger.record import Record
from gitledger.ledger.schema import APPROVED
from gitledger.pulls.asking import Asked
from gitledger.pulls.counting import OTHER_BYTES, Counted, Counter, without_approvals
from gitledger.pulls.merging import Merge
from gitledger.pulls.origin import Origin
from gitledger.pulls.recording import Drafted, Recorder, versions_of
from gitledger.pulls.witness_key import NoWitnessKey


@dataclass
class Witnessed:
    records: RecordStore  # With any proposal that was only drafted.
    changes: list[Record] = field(default_factory=list)
    counted: list[Counted] = field(default_factory=list)
    refusals: list[Finding] = field(default_factory=list)
    draft: Record | None = None  # The one of the changes that is not to be recorded.


class Witnessing:
    def __init__(
        self, recorder: Recorder, pull: Pull, merge: Merge, origin: Origin, pushes: Callable[[], list[Push]]
    ) -> None:
        self._recorder, self._trust, self._pull, self._merge = recorder, recorder.trust, pull, merge
        self._counter = Counter(merge, origin, pushes)

    def run(self, asked: Asked, base: View, merged: View) -> Witnessed:
        """Leaves in the recorder's write whatever is to be recorded."""
        recorder, drafted = self._recorder, None
        signed = list(filter(recorder.can_bring, asked.signed))
        others = (path for one in asked.signed if one not in signed for path in one.files)
        paths = sorted({*asked.paths, *others})
        found = Witnessed(recorder.write.with_added(), signed)
        try:
            drafted = self._own_proposal(paths, base, merged) if paths else None
        except NoWitnessKey:
            raise
        except ChgError as error:
            found.refusals.append(_as_refusal(error))
        if drafted:
            found.changes.append(drafted.change)
            found.records = drafted.write.with_added()
        self._count(found, base)
        if drafted and self._is_worth_keeping(drafted.change, found):
            recorder.write = drafted.write
        elif drafted:
            found.draft = drafted.change
        for change in (one for one in found.changes if one is not found.draft):
            self._add_reviews(change, found)
        end_what_is_gone(recorder, found.counted)
        for earlier in recorder.open_proposals() if not (paths or self._merge.is_done) else ():
            recorder.withdraw(earlier, "The pull request no longer asks for this.")
        shown = drafted.write if drafted else recorder.write
        shown.nodes |= recorder.write.nodes
        shown.added |= recorder.write.added
        found.records = shown.with_added()
        return found

    def after_landing(self, landed: list[Record], base: View) -> None:
        """Records a dismissal or an objection that the merge outran, and then the other reviews too."""
        recorder, latest = self._recorder, without_approvals(self._pull, base.trust, OTHER_BYTES)
        recorder.live = list(recorder.landed)
        dismissed = {one.review.account.id for one in latest if one.review.dismissed}
        ended = [one for one in recorder.live if one.account in dismissed]
        if ended or any(one.blocks and one.review.id not in recorder.reviewed_commits for one in latest):
            self._count(found := Witnessed(recorder.write.with_added(), landed), base)
            for review in ended:
                recorder.dismiss(review, "It was dismissed before the merge.")
            for change in landed:
                self._add_reviews(change, found)

    def _own_proposal(self, paths: list[str], base: View, merged: View) -> Drafted:
        recorder, contents = self._recorder, {path: _content(merged, path) for path in paths}
        builds_on = {path: below for path in paths if (below := self._unlanded_base(path, base))}
        starts = {path: recorder.view.state.approved_at(path).set_by for path in paths}
        starts |= {path: below.hash for path, below in builds_on.items()}
        wanted = {path: (starts[path], version) for path, version in versions_of(contents).items()}
        drafts = self._merge.drafts(paths)
        passed = {(path, version) for path, versions in drafts.items() for version in versions}
        author = self._pull.author.id
        for change in recorder.open_proposals()[-1:]:
            is_same = wanted == {path: (file.base, file.after) for path, file in change.files.items()}
            is_whole = passed <= drafts_of(recorder.view.entry(change))
            if is_same and is_whole and self._trust.speaker(change) == self._trust.account_owners.get(author):
                return Drafted(change, recorder.write)
        delegates = bool(self._trust.policy.delegated_levels)
        needs_a_person = delegates and self._counter.was_pushed_by_others(author, paths)
        return recorder.propose(contents, builds_on, drafts, needs_a_person)

    def _unlanded_base(self, path: str, base: View) -> Record | None:
        """Reviewers see the difference from the base branch, so a proposal must start from the same bytes."""
        view = self._recorder.view
        approved, start = view.state.approved_at(path), base.source.version_in(base.tree, path)
        is_new_to_the_policy = path not in base.state.drift and approved == base.state.approved_at(path)
        if start == approved.version or is_new_to_the_policy:
            return None
        onward = view.proposals_built_on(approved.set_by, path) if self._merge.is_done else []
        for change in onward:  # It grows as it is walked.
            if judge(change, view, self._trust).status == APPROVED:
                if change.files[path].after == start:
                    return change
                onward += view.proposals_built_on(change.hash, path)
        message = f"{path} is not as approved on {self._pull.base}, so this review cannot cover all of it"
        fix = "sync the pull request that changed it there, or merge a revert of that first"
        raise Refused("base-drifts", message, fix)

    def _count(self, found: Witnessed, base: View) -> None:
        trust, pull = self._trust, self._pull
        if not found.changes:
            found.counted = without_approvals(pull, trust, OTHER_BYTES)
            return
        says = {change.hash: say_in(change, found.records, trust) for change in found.changes}
        deciders = frozenset[str]().union(*(say.deciders for say in says.values()))
        found.counted = self._counter.count(
            pull, base, found.changes, deciders, self._recorder.reviewed_commits
        )
        for change in found.changes:
            say, needed = says[change.hash], judge(change, found.records, trust).needed
            forms = (say, say._replace(is_witnessed=False))
            lowered, whole = (quorums_of(one, needed, trust, {change.risk_level}) for one in forms)
            if lowered != whole and self._counter.was_pushed_by_others(pull.author.id, change.files):
                message = "the author's say is needed for these edits, and somebody else pushed some of them"
                fix = "whoever did opens a pull request of their own, for this author to review"
                found.refusals.append(Finding("pushed-by-others", message, fix=fix))

    def _is_worth_keeping(self, change: Record, found: Witnessed) -> bool:
        is_delegated = judge(change, found.records, self._trust).delegated and not found.refusals
        return bool(self._recorder.view.get(change.hash) or is_delegated or self._unrecorded(change, found))

    def _unrecorded(self, change: Record, found: Witnessed) -> list[Counted]:
        """An objection reaches the proposals that replace its own, and so is recorded once."""
        recorder, say = self._recorder, say_in(change, found.records, self._trust)
        if say.keys_only and not change.pull:  # No review counts, and none is needed to record the proposal.
            return []
        live = (one for one in recorder.live if one.is_objection or one.proposal_hash == change.hash)
        known = set(map(recorder.review_id, live))
        return [
            one
            for one in found.counted
            if not one.why_not and one.review.id not in known and (one.blocks or not found.refusals)
            if one.name in say.deciders and one.name != say.proposer
        ]

    def _add_reviews(self, change: Record, found: Witnessed) -> None:
        recorder, layout = self._recorder, self._trust.layout
        # What is signed for the witness's proposal comes by a branch of its own, which nobody merges.
        for one in found.records.responses_to(change.hash) if change.pull else ():
            is_elsewhere = not (
                recorder.view.get(one.hash) or self._merge.result.node(layout.entry_path(one.hash))
            )
            if is_elsewhere and self._trust.signer(one) in self._trust.deciders and recorder.can_bring(one):
                recorder.write.bring([one.hash])
        for counted in self._unrecorded(change, found):
            recorder.add_review(change, counted.review)


def end_what_is_gone(recorder: Recorder, counted: list[Counted]) -> None:
    """A person's records stay while their latest review is among them, and has nothing against it."""
    latest = {one.review.account.id: one for one in counted}
    on_record = set(map(recorder.review_id, recorder.live))
    for recorded in list(recorder.live):
        one = latest.get(recorded.account)
        if one is None or one.review.id not in on_record:
            recorder.dismiss(
                recorded, "It ended because the forge no longer shows it as this person's review."
            )
        elif one.why_not not in ("", OTHER_BYTES):
            recorder.dismiss(recorded, f"It ended because {one.why_not}.")


def close(recorder: Recorder, pull: Pull, why: str) -> None:
    end_what_is_gone(recorder, without_approvals(pull, recorder.trust, why))
    for change in recorder.open_proposals():
        recorder.withdraw(change, f"{why.capitalize()}.")


def _as_refusal(error: ChgError) -> Finding:
    if error.code != "secret":
        return Finding(error.code, error.message, fix=error.fix)
    fix = "take it out; if it is none, a key holder runs `git chg propose --allow-secret` on this branch"
    return Finding(error.code, error.message, fix=fix)


def _content(view: View, path: str) -> Content | None:
    node = view.tree.node(path)
    if node and view.source.is_oversize(node):
        raise too_large(path)
    return node and Content(node.mode, view.source.content(node))
