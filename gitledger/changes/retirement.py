"""A ledger is retired when its approved policy says so, and excludes every file.

Its records and its rules stay guarded. That is an ordinary policy, so it takes an ordinary approval, and
every release reads it.
"""

from itertools import takewhile

from gitledger.gate.findings import Finding
from gitledger.gate.trust import Trust

COME_BACK = "git chg uninstall --undo"

_EVERYTHING = "*"
# `hooks/common.sh` looks for this line's first words.
_NOTICE = f'# git chg is uninstalled here: `exclude` holds "*". To bring it back: {COME_BACK}\n'


def is_retired(trust: Trust) -> bool:
    """A negation after the pattern would bring some files back."""
    last = takewhile(lambda pattern: pattern[0] != "!", reversed(trust.policy.exclude))
    return _EVERYTHING in last and _NOTICE in trust.texts[trust.layout.policy]


def retired_finding(trust: Trust) -> Finding:
    message = "git chg is uninstalled here, so no file is under review"
    fix = f"`git chg verify --ledger-only` checks the records; `{COME_BACK}` brings review back"
    return Finding("uninstalled", message, trust.layout.policy, fix=fix)


def retiring(policy: str) -> str:
    import tomlkit

    document = tomlkit.parse(policy)
    document.setdefault("exclude", []).append(_EVERYTHING)
    return _NOTICE + tomlkit.dumps(document)


def restoring(policy: str) -> str:
    import tomlkit

    document = tomlkit.parse(policy.replace(_NOTICE, ""))
    patterns = document.setdefault("exclude", [])
    while _EVERYTHING in patterns:
        patterns.remove(_EVERYTHING)
    return tomlkit.dumps(document)
