"""The policy and signer files as text: the first ones, and the edits that `signer` makes to them."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from gitledger.changes.pasted_keys import read_keys
from gitledger.errors import BadInput, Refused
from gitledger.files import read_text, write_atomically
from gitledger.gate.patterns import compile_patterns
from gitledger.gate.policy import NEWEST_FORMAT, parse_policy
from gitledger.gate.scope import Rules
from gitledger.gate.trust import Trust
from gitledger.git.ledger import Ledger
from gitledger.ledger import sshsig
from gitledger.ledger.signers import is_principal, parse_signers, person, signer_line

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


def read_signer(email: str, key_file: Path) -> list[str]:
    """The person's keys."""
    if not is_principal(email):
        raise BadInput("bad-signer", f"'{email}' is not one plain address", "use the person's git user.email")
    return read_keys(email, key_file)


def read_reviewers(pairs: Iterable[str]) -> list[tuple[str, str]]:
    """From `EMAIL=PUBKEY_FILE`."""
    reviewers = []
    for pair in pairs:
        email, equals, file = pair.partition("=")
        if not equals:
            raise BadInput("bad-signer", f"'{pair}' names no key file", "write --reviewer EMAIL=PUBKEY_FILE")
        reviewers += [(email.strip(), key) for key in read_signer(email.strip(), Path(file).expanduser())]
    return reviewers


def working_rules(ledger: Ledger) -> dict[str, str]:
    """The rule files as the work tree has them; as approved where a sparse checkout leaves them out."""
    top = ledger.repo.need_work_tree()
    return ledger.trust.texts | {
        path: read_text(top / path) for path in ledger.layout.trust_files if (top / path).exists()
    }


def add_signer(ledger: Ledger, email: str, keys: Sequence[str], *, reviewer: bool) -> list[str]:
    layout, texts = ledger.layout, working_rules(ledger)
    owners = parse_signers(texts[layout.signers])
    for owner in {owners[key] for key in keys if key in owners} - {person(email)}:
        raise Refused("key-taken", f"that key belongs to {owner}", "each person needs a key of their own")
    edits = {}
    if lines := "".join(signer_line(email, key) for key in keys if key not in owners):
        edits[layout.signers] = (texts[layout.signers].rstrip("\n") + "\n").lstrip("\n") + lines
    if reviewer:
        edits[layout.policy] = with_reviewers(texts[layout.policy], [email])
    return save_rules(ledger, texts, edits)


def remove_signer(ledger: Ledger, email: str, fingerprint: str | None = None) -> list[str]:
    """With a fingerprint, that one key goes and the person stays."""
    layout, texts = ledger.layout, working_rules(ledger)
    keys = [
        key
        for key, owner in parse_signers(texts[layout.signers]).items()
        if owner == person(email) and fingerprint in (None, sshsig.fingerprint(key))
    ]
    lines = texts[layout.signers].splitlines(keepends=True)
    edits = {layout.signers: "".join(line for line in lines if not set(keys).intersection(line.split()))}
    if fingerprint is None:
        edits[layout.policy] = _without_person(texts[layout.policy], email)
    if all(texts[path] == text for path, text in edits.items()):
        raise BadInput("unknown-signer", f"{email} has no such key here", "git chg signer list")
    return save_rules(ledger, texts, edits)


def save_rules(ledger: Ledger, texts: dict[str, str], edits: dict[str, str]) -> list[str]:
    """Writes the edits to the work tree if the rules can still work, and returns the paths that changed."""
    Trust(ledger.layout, ledger.trust.ledger_id, texts | edits)
    changed = [path for path, text in edits.items() if texts.get(path) != text]
    for path in changed:
        write_atomically(ledger.repo.need_work_tree() / path, edits[path].encode())
    return changed


def with_reviewers(policy: str, names: Iterable[str]) -> str:
    import tomlkit

    parse_policy(policy)
    document = tomlkit.parse(policy)
    reviewers = document.setdefault("reviewers", [])
    for name in names:
        if person(name) not in map(person, reviewers):
            reviewers.append(name)
    return tomlkit.dumps(document)


def _without_person(policy: str, email: str) -> str:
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
