"""The checks of a forge whose reviews count: its accounts, and the settings that the proof depends on."""

from collections.abc import Iterator

from gitledger.actions.doctor.checks import OK, PROBLEM, WARNING, Check
from gitledger.errors import BadInput
from gitledger.git.ledger import Ledger
from gitledger.ledger.sshsig import fingerprint
from gitledger.text import plural

_STATUSES = {True: OK, False: PROBLEM, None: WARNING}


def check_forge(ledger: Ledger, offline: bool) -> Iterator[Check]:
    trust = ledger.trust
    if not (rules := trust.policy.forge):
        return
    accounts = plural(len(rules.accounts), "account")
    yield Check(OK, "witness", f"{fingerprint(rules.witness)} witnesses {accounts} on {rules.url}")
    for name in sorted((trust.deciders & trust.key_holders).difference(rules.accounts)):
        message = f"{name} has a key and no account, and would count as two people under one"
        yield Check(
            WARNING, "reviewer-without-account", message, f"git chg forge init --reviewer LOGIN={name}"
        )
    if offline:
        return
    from gitledger.actions.forge.connecting import connect_origin, status_name

    try:
        forge = connect_origin(ledger.repo, rules.kind).forge
    except BadInput as error:
        yield Check(WARNING, error.code, f"the forge's settings were not checked: {error.message}", error.fix)
        return
    default = forge.repository().default_branch
    for branch in sorted({one.name for one in ledger.protected_branches if one.remote}):
        for one in forge.settings(branch, status_name(branch, default)):
            yield Check(_STATUSES[one.is_right], one.code, one.message, "" if one.is_right else one.fix)
