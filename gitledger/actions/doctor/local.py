"""The checks of this clone: its ledger, the user's key, the hooks and the policy."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from gitledger import system
from gitledger.actions.doctor.checks import OK, PROBLEM, WARNING, Check, Examination, failed
from gitledger.actions.doctor.disk import check_disk
from gitledger.actions.doctor.forge import check_forge
from gitledger.actions.doctor.remote import check_remote
from gitledger.actions.files import with_missing_files
from gitledger.agents.paths import default_govern
from gitledger.changes.advice import upgrade_advice
from gitledger.changes.delegation import delegation_warning
from gitledger.changes.overview import overview
from gitledger.changes.policy_file import as_toml
from gitledger.changes.retirement import is_retired, retired_finding
from gitledger.changes.search_ignore import ignore_path, lacks_ignore
from gitledger.changes.signer_files import working_rules
from gitledger.changes.spelling import GOVERN, MARKERS, OWNED, Spelling, patterns_in
from gitledger.errors import ChgError
from gitledger.gate.trust import Trust
from gitledger.git import hooks
from gitledger.git.identity import Identity
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.git.worktree import dirty_paths
from gitledger.kinds.memory import guard, has_entries
from gitledger.kinds.memory.memory import Memory
from gitledger.ledger.signers import person
from gitledger.ledger.sshsig import fingerprint
from gitledger.text import plural, some_of

_MOST = 3


def examine(folder: Path | None, offline: bool = False) -> Examination:
    return Examination(list(_checks(folder, offline)))


def _checks(folder: Path | None, offline: bool) -> Iterator[tuple[str, Check]]:
    """One that cannot be made stops no other topic."""
    repo = Repo(folder)
    try:
        ledger = Ledger.open(folder)
    except ChgError as error:
        ledger = None
        yield "ledger", failed(error)
    if ledger and is_retired(ledger.trust):
        retired = retired_finding(ledger.trust)
        yield "policy", Check(WARNING, retired.code, retired.message, retired.fix)
        return
    topics = {
        "ledger": ledger and _check_ledger(ledger),
        "key": repo.work_tree and _check_key(repo, ledger),
        "hooks": _check_hooks(repo),
        "policy": ledger and _check_policy(ledger),
        "disk": ledger and repo.work_tree and check_disk(ledger),
        "remote": ledger and repo.work_tree and check_remote(ledger, offline),
        "forge": ledger and repo.work_tree and check_forge(ledger, offline),
    }
    for topic, checks in topics.items():
        try:
            for check in checks or ():
                yield topic, check
        except ChgError as error:
            yield topic, failed(error)


def _check_ledger(ledger: Ledger) -> Iterator[Check]:
    problems, drift = ledger.state.custody.problems(), sorted(ledger.state.drift)
    for problem in problems[:_MOST]:
        yield Check(PROBLEM, problem.code, f"{problem.path}: {problem.message}", problem.fix)
    if not problems:
        count = plural(ledger.state.custody.count, "entry", "entries")
        yield Check(OK, "ledger", f"{count}, none altered or missing; `git chg verify` is the full audit")
    if drift:
        yield Check(
            WARNING, "drift", f"committed and not approved: {some_of(drift, _MOST)}", "git chg status"
        )
    if lacks_ignore(ledger):
        message = f"without {ignore_path(ledger.layout)}, an agent's searches find retired instructions"
        yield Check(WARNING, "ledger-searchable", message, "git chg upgrade")
    if has_entries(ledger.view):
        yield from _check_written_files(ledger)


def _check_written_files(ledger: Ledger) -> Iterator[Check]:
    memory = Memory(ledger.view)
    committed = guard.problems(ledger.view, None, memory)
    for problem in committed:
        yield Check(PROBLEM, problem.code, f"{problem.path}: {problem.message}", "git chg sync")
    if edited := sorted(set(guard.edited_on_disk(ledger, memory)) - {one.path for one in committed}):
        message = f"written from the ledger, and edited by hand: {some_of(edited, _MOST)}"
        yield Check(WARNING, "generated-file-edited", message, f"git stash push -- {' '.join(edited)}")


def _check_key(repo: Repo, ledger: Ledger | None) -> Iterator[Check]:
    identity = Identity(repo)
    name, trust = person(identity.email), ledger.trust if ledger else None
    register = "send what `git chg signer me` prints to a reviewer, who runs `git chg signer add`"
    if trust and name in trust.key_holders:
        register = f"point `git config chg.key` at your registered key, or {register}"
    # Only a reviewer, or a proposer under the stricter policy, is stuck without a registered key.
    is_needed = trust and (name in trust.policy.reviewers or trust.policy.registered_proposers_only)
    is_needed = is_needed and trust and name not in trust.people - trust.key_holders
    unregistered = PROBLEM if is_needed else WARNING
    if not identity.has_key:
        yield Check(unregistered, "no-key", f"{identity.email} has no key on this machine yet", register)
        return
    key, file = fingerprint(identity.public_key), identity.key_file
    owner = trust.key_owners.get(identity.public_key) if trust else name
    if owner is None:
        message = (
            f"{key} is not registered: your proposals show as unverified, and your decisions do not count"
        )
        yield Check(unregistered, "key-not-registered", message, register)
    elif owner != name:
        message = f"{key} is registered to {owner}, and git knows you as {identity.email}"
        yield Check(PROBLEM, "key-of-another", message, "mend `git config user.email` or `chg.key`")
    else:
        role = " as a reviewer" if trust and name in trust.reviewers else ""
        yield Check(OK, "key", f"{identity.email} signs{role} with {key}")
    if system.HAS_MODE_BITS and file and file.suffix != ".pub" and file.stat().st_mode & 0o077:
        fix = f"chmod 600 {shlex.quote(str(file))}"
        yield Check(PROBLEM, "key-readable", "other users of this machine can read your key", fix)
    if trust and name in trust.reviewers and identity.is_plain_file:
        message = "your key has no passphrase, so an agent with your shell could approve as you"
        yield Check(WARNING, "key-unprotected", message, f"ssh-keygen -p -f {shlex.quote(str(file))}")


def _check_hooks(repo: Repo) -> Iterator[Check]:
    wanted = hooks.LOCAL_HOOKS if repo.work_tree else hooks.SERVER_HOOKS
    fix = "git chg hooks install" + ("" if repo.work_tree else " --server")
    if hooks.is_switched_off(repo):
        fix = "git config --show-origin core.hooksPath; unset it there"
        yield Check(PROBLEM, "hooks-missing", "core.hooksPath is empty, so git runs no hook", fix)
    elif missing := hooks.missing(repo, wanted):
        yield Check(PROBLEM, "hooks-missing", f"not installed, or not executable: {', '.join(missing)}", fix)
    elif hooks.outdated(repo, wanted):
        message = "the hooks were edited, or installed by another copy or release of git-chg"
        yield Check(WARNING, "hooks-outdated", message, fix)
    else:
        yield Check(OK, "hooks", f"{', '.join(wanted)} installed")


def _check_policy(ledger: Ledger) -> Iterator[Check]:
    trust, file = ledger.trust, ledger.layout.policy
    policy, edit = trust.policy, f"in {file}, then `git chg propose`"
    reviewers = plural(len(trust.reviewers), "reviewer")
    summary = f"{policy.mode} mode, {reviewers}, protecting {some_of(policy.protected, _MOST)}"
    yield Check(OK, "policy", summary)
    for advice in upgrade_advice(ledger.trust):
        yield Check(WARNING, advice.code, advice.message, advice.fix)
    if not policy.enforce:
        message = "gates only warn of unapproved edits"
        yield Check(WARNING, "advise-mode", message, f'to refuse them, set mode = "enforce" {edit}')
    if levels := policy.delegated_levels:
        fix = f"to have a person read each change, set `{levels[0]} = 1` {edit}"
        yield Check(WARNING, "delegated-to-scanner", delegation_warning(levels), fix)
    add = "git chg signer add EMAIL PUBKEY_FILE --reviewer"
    if keyless := sorted(policy.reviewers - trust.people):
        yield Check(
            WARNING, "reviewer-without-key", f"no key is registered for {some_of(keyless, _MOST)}", add
        )
    if len(trust.reviewers) <= max(1, *policy.approvals.values()):
        message = "no reviewer can be spared: proposers approve their own changes, and a lost key stops all"
        yield Check(WARNING, "few-reviewers", message, add)
    if loose := list(with_missing_files(ledger).entering):
        message = f"an agent reads {some_of(loose, _MOST)}, which the policy does not govern"
        yield Check(WARNING, "ungoverned-agent-file", message, "git chg files --propose")
    yield from _check_patterns(ledger, edit)
    for warning in overview(ledger).warnings:
        yield Check(PROBLEM, warning.code, warning.message, warning.fix)
    if ledger.repo.work_tree and (texts := working_rules(ledger)) != trust.texts:
        Trust(ledger.layout, trust.ledger_id, texts)
        message = "the policy or the keys in the work tree are not those in force"
        yield Check(WARNING, "rules-not-approved", message, "git chg status")


def _check_patterns(ledger: Ledger, edit: str) -> Iterator[Check]:
    repo, policy, scope = ledger.repo, ledger.trust.policy, ledger.state.scope()
    paths = [path for path, _ in ledger.view.tree.walk(skip=ledger.layout.record_folders)]
    paths += dirty_paths(repo) if repo.work_tree else ()
    spelling, governed = Spelling(repo, lambda: paths), Spelling(repo, lambda: filter(scope.governs, paths))
    passed_over = {(MARKERS, "SKILL.md"), *((GOVERN, pattern) for pattern in default_govern())}
    for one in spelling.misspellings(policy):
        passed_over.add((one.key, one.pattern))
        yield Check(WARNING, "bad-pattern", one.message, f"{one.advice} {edit}")
    for key, pattern in patterns_in(policy):
        # Owners have no say in a file that is not governed.
        among, nothing = (governed, "no governed file") if key == OWNED else (spelling, "nothing")
        if (key, pattern) not in passed_over and not among.matches(key, pattern):
            message = f"{as_toml(pattern)} in `{key}` matches {nothing} here"
            yield Check(
                WARNING, "pattern-matches-nothing", message, f"unless that is to come, mend it {edit}"
            )
