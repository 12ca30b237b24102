"""One look at a pull request: the records that it calls for, pushed, and the verdict after them."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.check import check
from gitledger.audit.ranges import judge_protected
from gitledger.changes.newcomers import newcomers
from gitledger.changes.outrun import was_outrun
from gitledger.errors import BadInput, ChgError
from gitledger.forges.model import CLOSED, OPEN, Forge, ForgeError, Pull
from gitledger.gate.findings import Finding
from gitledger.gate.status import judge
from gitledger.git.fetched import Fetched
from gitledger.git.history import History
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.git.view import RecordStore, View
from gitledger.git.writer import Write
from gitledger.ledger.record import Record
from gitledger.ledger.schema import APPROVED, PROPOSAL
from gitledger.pulls import outcome, summary
from gitledger.pulls.asking import Asked, asked_by
from gitledger.pulls.counting import OTHER_BYTES, without_approvals
from gitledger.pulls.merging import Merge
from gitledger.pulls.origin import REMOTE, Origin, branch_ref
from gitledger.pulls.owners import describe_wanted
from gitledger.pulls.recording import Recorder, name_of
from gitledger.pulls.summary import Summary
from gitledger.pulls.witness_key import KeyWhenNeeded
from gitledger.pulls.witnessing import Witnessing, close
from gitledger.reader.ask import second_reading

_COMMITTER = {"NAME": "git chg", "EMAIL": "witness@git-chg.invalid"}
_AFTER_A_BYPASS = (
    "`git chg verify` fails until this is reverted or reviewed. To have it reviewed, run `git chg propose` "
    "on a new branch, and open a pull request from that."
)


class BranchMoved(Exception):
    """Somebody pushed first, so everything is read again."""


class Judged(NamedTuple):
    summary: Summary
    recorded: list[Record]
    overtaken: list[int]  # Other pull requests, whose passes a merge may have outdated.


class Judging:
    def __init__(self, folder: Path | None, forge: Forge, origin: Origin, pull: Pull) -> None:
        self._folder, self._forge, self._origin, self._pull = folder, forge, origin, pull
        repo = Repo(folder)
        repo.environment |= {
            f"GIT_{role}_{part}": text
            for role in ("AUTHOR", "COMMITTER")
            for part, text in _COMMITTER.items()
        }
        self._history, self._recorded = History(repo), list[Record]()
        self._tips = {one.name: one.commit for one in repo.branches() if one.remote == REMOTE}
        main = self._tips.get(pull.repository.default_branch)
        self._main = self._history.at(main) if main else None
        # After a merge, a reading could only ask for more approvals than were needed at the time.
        self._reader = partial(second_reading, folder) if pull.state == OPEN else None

    def run(self) -> Judged:
        pull, ledger = self._pull, self._protected(self._pull.base)
        for name in self._tips.keys() - {pull.base}:
            if other := self._protected(name):
                self._close(other, "the pull request was given another base")
        if pull.state == CLOSED:
            if ledger:
                self._close(ledger, "the pull request was closed")
            return Judged(Summary(summary.CLOSED), self._recorded, [])
        if pull.base not in self._tips:
            raise BadInput(
                "no-base", f"{REMOTE} has no branch {pull.base}", "give the pull request another base"
            )
        merge = Merge(self._history, pull, self._tips[pull.base])
        base = self._history.at(merge.base) if ledger else None
        found = self._under_ledger(merge, ledger, base) if ledger and base else self._as_advice(merge)
        if found.edits:
            summary.describe_reach(found, merge, base)
            if self._reader:
                summary.read_the_rest(found, self._reader)
        elif found.may_merge and not (found.warnings or found.change_ids):
            found.outcome = summary.UNTOUCHED
        return Judged(
            found, self._recorded, self._overtaken(merge, ledger) if merge.is_done and ledger else []
        )

    def _protected(self, branch: str) -> Ledger | None:
        """The default branch says which are, since anyone can give a branch of their own a policy."""
        tip = self._tips.get(branch)
        if not tip or (self._main and not self._main.trust.policy.protects(branch)):
            return None
        if not (self._main or branch == self._pull.base) or not (view := self._history.at(tip)):
            return None
        is_ours = not self._main or view.trust.ledger_id == self._main.trust.ledger_id
        return (
            Ledger(self._history, branch_ref(branch))
            if is_ours and view.trust.policy.protects(branch)
            else None
        )

    def _as_advice(self, merge: Merge) -> Summary:
        found, trust = Summary(summary.ADVICE), self._main.trust if self._main else None
        if not self._main:
            paths = summary.agent_files(merge)
        else:
            paths = sorted(filter(self._main.state.scope(merge.changes).governs, merge.changes))
            found.note = f"The policy does not protect `{self._pull.base}`, so no approval is needed here."
        summary.describe_edits(found, merge, paths, trust)
        if not (self._main or merge.is_done):
            describe_wanted(found, merge, self._forge.kind, self._pull)
        return found

    def _under_ledger(self, merge: Merge, ledger: Ledger, base: View) -> Summary:
        found, trust = Summary(summary.BLOCKED), ledger.trust
        merged = self._history.followed(merge.base, [(merge.head, merge.result.oid)])
        assert merged is not None
        scopes = merged.state.scope(merge.changes), base.state.scope()
        governed = sorted(path for path in merge.changes if any(one.governs(path) for one in scopes))
        try:
            asked = asked_by(merge, base, merged)
        except ChgError as error:  # Its rules could not work.
            found.problems.append(Finding(error.code, error.message, fix=error.fix))
            asked = Asked([], [])
        is_clean = not (found.problems or set(governed).intersection(merge.conflicts))
        is_witnessed = bool(trust.witness) and trust.format >= 2
        if merge.is_done:
            asked = self._left_after_merge(found, merge, asked, ledger, (base, merged))
        if is_witnessed and is_clean:
            self._witness(found, merge, ledger, asked, base, merged)
        if is_witnessed and governed and not (merge.is_done or asked.paths or asked.signed):
            # There is no proposal to record it against, and a request for changes blocks all the same.
            reviews = without_approvals(self._pull, trust, OTHER_BYTES)
            found.objectors = [one.review.account.login for one in reviews if one.blocks]
        described = {*(edit.path for edit in found.edits), *(move.old for move in found.moves)}
        summary.describe_edits(found, merge, [path for path in governed if path not in described], trust)
        is_approved = not (found.needs or found.objectors or found.problems)
        if merge.is_done:
            is_approved = is_approved and (is_witnessed or not (asked.paths or asked.signed))
            found.outcome = summary.LANDED if is_approved else summary.UNAPPROVED
            found.note = _AFTER_A_BYPASS if not is_approved and (asked.paths or asked.signed) else ""
            return found
        report = check(self._folder, branch_ref(self._pull.base), merge.head).report
        outcome.add_report(
            found, report, trust.layout.policy, is_witnessed and (is_clean or bool(merge.conflicts))
        )
        if report.ok and not trust.policy.enforce and (found.warnings or not is_approved):
            found.outcome, found.note = (
                summary.ADVICE,
                "The policy only advises, so this check passes anyway.",
            )
        elif report.ok and is_approved:
            found.outcome = summary.APPROVED
            if governed and is_witnessed and not (asked.paths or asked.signed):
                found.note = "It needs no review, since it leaves the files as they were approved."
        elif found.needs and not (found.objectors or found.problems):
            found.outcome = summary.WAITING
        fix = f"add it to `govern` or to `exclude` in {trust.layout.policy}"
        found.warnings += newcomers(
            merged, merge.changes, lambda path: merged.source.for_scanning(merge.result.node(path)), fix
        )
        if found.outcome == summary.APPROVED and found.warnings and not (found.edits or found.change_ids):
            found.outcome = summary.ADVICE  # Nobody approved anything.
        return found

    def _left_after_merge(
        self, found: Summary, merge: Merge, asked: Asked, ledger: Ledger, sides: tuple[View, View]
    ) -> Asked:
        """What did not land with the merge, and has not landed since."""
        base, merged = sides
        own = list(filter(ledger.trust.is_witnessed, ledger.view.about_pull(name_of(self._pull))))
        # A proposal for files that were on the base already lands with its review, before the merge.
        reviewed = filter(None, (ledger.view.get(one.proposal_hash) for one in own))
        own += [one for one in reviewed if merge.changes.keys().isdisjoint(one.files)]
        at_merge = filter(None, (merged.get(one.change) for one in merged.events.landings))
        landed = {one.hash: one for one in (*at_merge, *asked.signed, *own) if ledger.view.landing(one.hash)}
        records: RecordStore = ledger.view
        if landed and base.trust.witness and ledger.trust.witness:
            recorder = self._recorder(ledger)
            self._witnessing(recorder, merge).after_landing(list(landed.values()), base)
            found.problems += self._push(recorder.write)
            records = recorder.write.with_added()
        for change in landed.values():
            if landing := ledger.view.landing(change.hash):
                outcome.describe_landing(
                    found, ledger, change, landing, was_outrun(change, landing, records, base.trust)
                )
        done = {path for change in landed.values() for path in change.files}
        signed = [one for one in asked.signed if one.hash not in landed]
        return Asked(signed, [path for path in asked.paths if path not in done])

    def _witness(
        self, found: Summary, merge: Merge, ledger: Ledger, asked: Asked, base: View, merged: View
    ) -> None:
        has_records = ledger.view.about_pull(name_of(self._pull)) and not merge.is_done
        if not (asked.paths or asked.signed or has_records):
            return
        ledger.everywhere = Fetched(self._history, ledger.view, [*self._tips.values(), merge.head])
        recorder = self._recorder(ledger)
        witnessed = self._witnessing(recorder, merge).run(asked, base, merged)
        outcome.describe_witnessed(found, ledger, witnessed)
        found.problems += self._push(recorder.write)

    def _witnessing(self, recorder: Recorder, merge: Merge) -> Witnessing:
        return Witnessing(recorder, self._pull, merge, self._origin, partial(self._forge.pushes, self._pull))

    def _close(self, ledger: Ledger, why: str) -> None:
        if any(map(ledger.trust.is_witnessed, ledger.view.about_pull(name_of(self._pull)))):
            close(recorder := self._recorder(ledger), self._pull, why)
            for problem in self._push(recorder.write)[:1]:
                raise ForgeError(problem.code, problem.message, problem.fix)

    def _recorder(self, ledger: Ledger) -> Recorder:
        rules, here = ledger.trust.policy.forge, self._pull.repository.url
        assert rules is not None
        if not rules.is_on(here):
            message = f"the policy's accounts are those of {rules.url}, and this pull request is on {here}"
            raise BadInput("other-forge", message, "git chg forge init --reviewer ACCOUNT")
        write = Write(ledger, _records_only, KeyWhenNeeded(rules.witness))
        return Recorder(write, self._pull, self._reader)

    def _push(self, write: Write) -> list[Finding]:
        """What the gate has against these records. Then none of them is pushed."""
        ledger = write.ledger
        if not (write.added and ledger.branch):
            return []
        commit = write.commit_aside(f"Record the reviews of pull request {self._pull.number}")
        after = self._history.followed(ledger.commit, [(commit, self._history.store.tree(commit).oid)])
        assert after is not None
        if problems := judge_protected(ledger.view, after, write.with_added).problems:
            return problems
        if not self._origin.push(ledger.branch, commit):
            raise BranchMoved
        self._recorded += write.added.values()
        return []

    def _overtaken(self, merge: Merge, ledger: Ledger) -> list[int]:
        view, state = ledger.view, (self._history.at(merge.base) or ledger.view).state
        if any(map(view.layout.holds_rules, merge.changes)):  # Then any pass may have lost its approvers.
            rules, concerned = state.trust, view.of_kind(PROPOSAL)
        else:
            rules, concerned = ledger.trust, []
            for path in merge.changes:
                concerned += view.proposals_built_on(state.approved_at(path).set_by, path)
        numbers = {
            one.pull_number
            for one in concerned
            if rules.is_witnessed(one) and not view.landing(one.hash)
            if judge(one, view, rules).status == APPROVED
        }
        return sorted(numbers - {self._pull.number})


def _records_only(write: Write, is_checked_out: bool) -> None:
    """The witness writes no generated file. `_push` would refuse records that call for one."""
