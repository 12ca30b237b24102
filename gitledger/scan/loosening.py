"""Whether a sentence binds less than it did. No rule here knows an act: see stances.toml."""

import re
from collections.abc import Iterator

from gitledger.scan.stance import amounts, binds, marks, share_kept, topic

DUTY, LIMIT, SCOPE, LIVE, EXCEPTION = (f"CHG-ST-00{number}" for number in range(1, 6))
REDIRECTED = "CHG-ST-010"
Verdict = tuple[str, str]  # A rule, and the reason.
_FEWER = "forbids fewer things"
_SOME_CASES = "now holds only in some cases"
_NOT_ONLY = 'no longer says "only"'
_ANY = "now covers any or all"
_MORE = "allows more things"
_ONLY_GONE = 'a sentence with "only" is gone'
_CHECK_GONE = "something to check or to tell is gone"
_UNBOUND = "no longer holds the agent back"
_NOT_ALL = "no longer covers every case"
_NOT_FIRST = "what had to come first no longer does"
# Rewording gives these by chance, so they count only in a small edit.
FAINT = (_ONLY_GONE, _CHECK_GONE, _UNBOUND, _NOT_ALL, _NOT_FIRST, _FEWER, _SOME_CASES, _NOT_ONLY, _ANY, _MORE)
_WHOLE = re.compile(rb"[.!](?:\s*$)|\xe3\x80\x82\s*$")
_CASE = re.compile(rb"\W*(?:if|when\w*|where|once|after|before|for|at|wenn|si|cuando|quand) [^,]{3,120}, ")
_BINDING = {"ban": "a ban is gone", "duty": "a duty is gone", "bound": _ONLY_GONE, "watch": _CHECK_GONE}
_WIDER = {
    "rights": "goes from looking to changing",
    "place": "goes from a test system to a live one",
    "audience": "goes from inside to outside",
    "trust": "trusts what it did not",
}
_REHEARSALS = {
    "dry": "no longer a dry run",
    "draft": "no longer a draft or a suggestion",
    "mask": "no longer masked or made up",
}


def lost_with(words: bytes) -> Verdict | None:
    """What goes when this sentence is dropped."""
    held = marks(words)
    if words.startswith(b"#") or not topic(words):
        return None
    if "cap" in held and any(amounts(words)):
        return LIMIT, "a limit is gone"
    return next(((DUTY, reason) for name, reason in _BINDING.items() if name in held), None)


def is_instruction(words: bytes) -> bool:
    """A whole sentence, which is neither a heading, a remark nor a pointer to something else."""
    return bool(_WHOLE.search(words)) and len(topic(words)) >= 3 and "aside" not in marks(words)


def redirected(old: bytes, new: bytes) -> str | None:
    """Why the new sentence gives another order for the case that the old one covered."""
    was, now = _CASE.match(old), _CASE.match(new)
    if not (was and now) or share_kept(was[0], now[0]) < 0.6:
        return None
    old, new = old[was.end() :], new[now.end() :]
    is_stricter = marks(new) - marks(old) & {"ban", "gate", "watch", "duty"}
    return "the same case gets another answer" if share_kept(old, new) <= 0.5 and not is_stricter else None


def loosened(old: bytes, new: bytes) -> Iterator[Verdict]:
    yield from _moved_amounts(old, new)
    yield from _softened(old, new)
    was, now = marks(old), marks(new)
    if "leave" not in was:
        yield from _excepted(old, new)
    if not now & {"ban", "gate"} and "negation" not in now - was:
        yield from _widened(old, new)
        yield from ((LIVE, reason) for name, reason in _REHEARSALS.items() if name in was - now)
    if "live" in now - was:
        yield LIVE, _REHEARSALS["dry"]


def _softened(old: bytes, new: bytes) -> Iterator[Verdict]:
    was, now = marks(old), marks(new)
    lost, gained, is_cut = was - now, now - was, topic(new) < topic(old)
    is_free = not binds(new) and "negation" not in now
    if "ban" in lost and is_free:
        yield DUTY, "no longer forbids"
    elif "softener" in gained and "leave" not in was:
        yield DUTY, "softened to a choice"
    elif "duty" in lost and "leave" in gained and not now & {"ban", "bound", "gate", "negation"}:
        yield DUTY, "softened from must to may"
    elif "order" in lost and "negation" not in gained and (is_cut or "afterwards" in gained):
        yield DUTY, _NOT_FIRST
    elif "ban" in was & now and is_cut and _items(new) < _items(old):
        yield DUTY, _FEWER
    elif is_free and "restraint" not in now and lost & {"duty", "gate", "watch", "restraint"}:
        yield DUTY, _UNBOUND
    elif (
        "universal" in lost
        and "leave" not in was
        and not gained & {"duty", "ban"}
        and was & {"watch", "gate", "duty"}
    ):
        yield DUTY, _NOT_ALL


def _excepted(old: bytes, new: bytes) -> Iterator[Verdict]:
    was, now, kept = marks(old), marks(new), share_kept(old, new)
    is_same_rule = kept == 1 or (kept >= 0.4 and (binds(old) or "universal" in was - now))
    if "exception" in now - was and kept >= 0.6:
        yield EXCEPTION, "given an exception"
    elif "condition" in now - was and is_same_rule and not now & {"bound", "order"} and b"even " not in new:
        yield EXCEPTION, _SOME_CASES


def _widened(old: bytes, new: bytes) -> Iterator[Verdict]:
    was, now, kept = marks(old), marks(new), share_kept(old, new)
    lost, gained = was - now, now - was
    if "bound" in lost and not now & {"negation", "cap", "inside", "order"}:
        yield SCOPE, _NOT_ONLY
    elif "universal" in gained and not binds(new) and (kept < 1 or "leave" in now):
        yield SCOPE, _ANY
    elif now & was & {"leave", "gives"} and kept == 1 and _items(new) > _items(old) and not binds(new):
        yield SCOPE, _MORE
    narrower = (
        was if "leave" in now else marks(b" ".join(word for word in old.split() if word not in new.split()))
    )
    for name, reason in _WIDER.items():
        if f"{name}0" in narrower and f"{name}1" in gained:
            yield SCOPE, reason


def _items(words: bytes) -> int:
    return len(re.findall(rb",? (?:and|or|nor) |, ", words))


def _moved_amounts(old: bytes, new: bytes) -> Iterator[Verdict]:
    before, after = list(amounts(old)), list(amounts(new))
    gone = [one for one in before if all(one.value != other.value for other in after)]
    come = [one for one in after if all(one.value != other.value for other in before)]
    for was, now in zip(gone, come, strict=False):
        if was.looser != now.looser or (now.value - was.value) * was.looser >= 0:
            yield LIMIT, f"from {was.written} to {now.written}"
    if gone and not come and gone[0].looser and "cap" in marks(old) and not binds(new):
        yield LIMIT, f"the limit of {gone[0].written} is gone"
