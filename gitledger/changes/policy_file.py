"""The policy as text: the first one, and edits that keep its comments and layout."""

import json
import re
from collections.abc import Collection, Iterable, Sequence

from gitledger.gate.patterns import compile_patterns
from gitledger.gate.policy import NEWEST_FORMAT, parse_policy
from gitledger.gate.scope import Rules
from gitledger.ledger.signers import person

_FORMAT_LINE = f"format = {NEWEST_FORMAT}  # Which rules judge this ledger. It can only go up."
_POLICY = """\
# What `git chg` governs here, and who decides. An edit to this file is a change like any other:
# propose it, and it takes force once it is approved under the rules before it.

{format_line}
mode = "{mode}"  # "advise": gates warn of unapproved edits. "enforce": they refuse them.
protected = {protected}  # Branch names; * and ? match.
reviewers = {reviewers}  # Each needs a key in allowed_signers: see `git chg signer add`.
proposers = "anyone"  # Or "registered".
# allowed_sources = ["github.com/acme"]  # Skills and plugins may be installed only from these.

# As in .gitignore, but blind to letter case.
govern = [
{govern}]
govern_folders_with = ["SKILL.md"]
exclude = {exclude}
# Exact paths, in their exact letter case, that have a governed name only by chance.
exempt = []

# Approvals needed, by risk level. 0 delegates a level to registered proposers.
# "none" means that no rule of the scanner matched. A risky edit can be rated so.
[approvals]
none = 1
low = 1
medium = 1
high = 1
critical = 1
"""


def first_policy(
    enforce: bool, branch: str, reviewers: Sequence[str], govern: Iterable[str], exclude: Iterable[str] = ()
) -> str:
    return _POLICY.format(
        format_line=_FORMAT_LINE,
        mode="enforce" if enforce else "advise",
        protected=as_toml([branch]),
        reviewers=as_toml(list(reviewers)),
        govern="".join(f"  {as_toml(pattern)},\n" for pattern in govern),
        exclude=as_toml(list(exclude)),
    )


def with_newest_format(policy: str) -> str:
    """The line goes below the opening comment, where it is sure to be outside every table."""
    opening = re.match(r"(?:#.*\n)*\n*", policy)
    end = opening.end() if opening else 0
    return f"{policy[:end]}{_FORMAT_LINE}\n{policy[end:]}"


def is_left_out(rules: Rules, path: str) -> bool:
    """Whether the policy says that this file is not to be governed."""
    negated = tuple(one[1:] for one in rules.policy.govern if one.startswith("!"))
    patterns = (rules.policy.exclude, negated)
    return path in rules.policy.exempt or any(compile_patterns(one).match(path) for one in patterns)


def pattern_for(path: str) -> str:
    return "/" + re.sub(r"[\\*?\[]", r"\\\g<0>", path)


def with_governed(
    policy: str, patterns: Iterable[str], paths: Collection[str] = (), *, first: bool = False
) -> str:
    """`paths` cease to be exempt. Patterns that come `first` leave each `!` of the policy its say."""
    import tomlkit

    document = tomlkit.parse(policy)
    govern = document.setdefault("govern", [])
    known = set(govern) if first or not any(one.startswith("!") for one in govern) else set()
    negated = (place for place, one in enumerate(govern) if first and one.startswith("!"))
    start = next(negated, len(govern))
    for place, pattern in enumerate((one for one in dict.fromkeys(patterns) if one not in known), start):
        govern.insert(place, pattern)
    for path in [path for path in document.get("exempt", []) if path in paths]:
        document["exempt"].remove(path)
    return tomlkit.dumps(document)


def with_exempt(policy: str, paths: Iterable[str]) -> str:
    """Format 1 has no such key, so there the files stay governed."""
    rules = parse_policy(policy)
    if rules.format < 2 or not (new := sorted(filter(str.isprintable, set(paths) - rules.exempt))):
        return policy
    import tomlkit

    document = tomlkit.parse(policy)
    exempt = document.setdefault("exempt", [])
    exempt.extend(new)
    exempt.multiline(True)
    return tomlkit.dumps(document)


def with_reviewers(policy: str, names: Iterable[str]) -> str:
    import tomlkit

    parse_policy(policy)
    document = tomlkit.parse(policy)
    reviewers = document.setdefault("reviewers", [])
    for name in names:
        if person(name) not in map(person, reviewers):
            reviewers.append(name)
    return tomlkit.dumps(document)


def without_person(policy: str, email: str) -> str:
    import tomlkit

    parse_policy(policy)
    document = tomlkit.parse(policy)
    for table in (document, *document.get("owners", [])):
        names = table.get("reviewers", [])
        for name in [name for name in names if person(name) == person(email)]:
            names.remove(name)
    accounts = document.get("forge", {}).get("accounts", {})
    for name in [name for name in accounts if person(name) == person(email)]:
        del accounts[name]
    return tomlkit.dumps(document)


def as_toml(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False)
