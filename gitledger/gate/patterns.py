"""gitignore-style patterns, blind to letter case. Written here because their meaning may never change."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

import re2

MAX_PATTERN_LENGTH, MAX_PATTERN_PARTS = 1024, 32

_TOKEN = re.compile(r"\\.|\[[!^]?+\]?+(?:\\.|[^\]\\])*+\]|\*+|.", re.DOTALL)
_CLASS_MEMBER = re.compile(r"\\?(.)(?:-\\?(.))?", re.DOTALL)
_ANY_FOLDERS = "(?:[^/]+/)*"
_SET_MEMORY = 64 * 1024 * 1024


def folded(path: str) -> str:
    """One spelling for all those that a case-blind file system takes for the same path."""
    if path.isascii():
        return path.lower()
    readable = path.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    return unicodedata.normalize("NFC", readable).casefold()


class Patterns:
    """A path matches when it or a folder above it does. The last pattern to match decides; `!` says no."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._wanted: list[bool] = []
        whole, leading = [], []
        for pattern in patterns:
            self._wanted.append(not pattern.startswith("!"))
            parts = split_pattern(pattern.removeprefix("!"))
            whole.append(_expression(parts) + "(?:/.*)?")
            if self._wanted[-1]:
                leading += [_expression(parts[:n]) for n in range(1, len(parts)) if parts[n - 1] != "**"]
        self._whole, self._leading = _matcher(whole), _matcher(leading)

    def match(self, path: str) -> bool:
        hits = self._whole.Match(folded(path).encode())
        return bool(hits) and self._wanted[max(hits)]

    def lead_through(self, path: str) -> bool:
        """Whether a pattern names `path` as a folder on the way to what it matches."""
        return bool(self._leading.Match(folded(path).encode()))


@lru_cache(maxsize=64)
def compile_patterns(patterns: tuple[str, ...]) -> Patterns:
    """Raises `ValueError` for a pattern that has no meaning."""
    return Patterns(patterns)


def only_adds(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether `new` is `old` with further patterns, none with a `!`. It then matches all that `old` does."""
    kept = iter(new)
    is_in_order = all(pattern in kept for pattern in old)  # The last match decides.
    return is_in_order and sum(one[0] == "!" for one in old) == sum(one[0] == "!" for one in new)


def split_pattern(pattern: str) -> list[str]:
    """Its parts between slashes. A trailing slash is dropped: a symlink of that name would serve as well."""
    body = folded(pattern).rstrip("/")
    parts = [part for part in body.split("/") if part]
    if not parts:
        raise ValueError("a pattern is empty")
    if len(pattern) > MAX_PATTERN_LENGTH or len(parts) > MAX_PATTERN_PARTS:
        raise ValueError(f"a pattern is over {MAX_PATTERN_LENGTH:,} characters or {MAX_PATTERN_PARTS} parts")
    return parts if "/" in body else ["**", *parts]


def _expression(parts: list[str]) -> str:
    folders = "".join(_ANY_FOLDERS if part == "**" else _name(part) + "/" for part in parts[:-1])
    return folders + _name(parts[-1])


def _name(part: str) -> str:
    return "".join(map(_token, _TOKEN.findall(part)))


def _token(token: str) -> str:
    if token[0] == "*":
        return "[^/]*"
    if token == "?":
        return "[^/]"
    if token[0] == "[" and len(token) > 1:
        if "[:" in token[1:]:
            raise ValueError("a pattern has a named class such as [:alpha:]; write a range such as [a-z]")
        negated = token[1] in "!^"
        members = "".join(_range(*ends) for ends in _CLASS_MEMBER.findall(token[1 + negated : -1]))
        return f"[^/{members}]" if negated else f"[{members}]"
    return _literal(token[-1])


def _range(first: str, last: str) -> str:
    """Without the slash, which no class matches."""
    if first < "/" < last:
        return _range(first, ".") + _range("0", last)
    return f"{_literal(first)}-{_literal(last or first)}"


def _literal(character: str) -> str:
    return character if character.isascii() and character.isalnum() else f"\\x{{{ord(character):x}}}"


def _matcher(expressions: list[str]) -> re2.Set:
    options = re2.Options()
    options.dot_nl, options.log_errors, options.max_mem = True, False, _SET_MEMORY
    matcher = re2.Set.FullMatchSet(options)
    try:
        for expression in expressions:
            matcher.Add(expression.encode())
        matcher.Compile()
    except re2.error:
        raise ValueError("a pattern has a broken [class], or there are too many") from None
    return matcher
