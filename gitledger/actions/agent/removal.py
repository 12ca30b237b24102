"""Taking our additions out of someone's Markdown, JSON or TOML, and leaving the rest as it is."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitledger.actions.agent.merge import BEGIN, END, JSON_TOKEN, follow, toml_document, with_block
from gitledger.agents.install import Addition
from gitledger.formats.config import config_format

_COMMENT = r"//[^\n]*+|(?>/\*.*?\*/)"


class _Span(NamedTuple):
    """An object or a list."""

    path: list[str | None]
    start: int  # At its key, if it has one.
    opening: int
    end: int


def without(path: str, text: str, addition: Addition) -> str:
    if not addition.keys:
        rest = without_block(path, text)
    elif addition.known_by:
        rest = without_json_items(path, text, addition.keys, addition.known_by)
    elif config_format(addition.file) == "toml":
        rest = without_toml_table(path, text, addition.keys)
    else:
        rest = without_json_member(path, text, addition.keys)
    return "" if rest != text and rest.strip() == addition.header.strip() else rest


def without_block(path: str, text: str) -> str:
    if BEGIN not in text and END not in text:
        return text
    above, _, below = with_block(path, text, "").partition(f"{BEGIN}\n{END}")
    return (above[:-1] if above.endswith("\n\n") else above) + below.removeprefix("\n")


def without_json_member(path: str, text: str, keys: Sequence[str]) -> str:
    if follow(path, text, keys)[0] < len(keys):
        return text
    span = next((one for one in _spans(text) if one.path == list(keys)), None)
    return _pruned(_cut(text, span), keys[:-1]) if span else text


def without_json_items(path: str, text: str, keys: Sequence[str], known_by: str) -> str:
    """A hook that runs more than our command is somebody's own, and stays."""
    follow(path, text, keys)
    is_ours = re.compile(rf'"(?:[^"\s]*/)?git(?: -c alias\.chg=\S+)?[ -]{re.escape(known_by)}"').search
    depth, before = len(keys), text
    while True:
        inside = [one for one in _spans(text) if one.path[:depth] == list(keys) and one.path[depth:]]
        holding = [one for one in inside if is_ours(text, one.opening, one.end)]
        if not holding:
            return text if text == before else _pruned(text, keys)
        hook = holding[0]  # Inner ones end first.
        item = next(one for one in holding if len(one.path) == depth + 1)
        is_alone = sum(one.path == hook.path and item.start <= one.start < item.end for one in inside) == 1
        text = _cut(text, item if is_alone else hook)


def without_toml_table(path: str, text: str, keys: Sequence[str]) -> str:
    if follow(path, text, keys)[0] < len(keys):
        return text
    document = toml_document(path, text)
    table = document
    for key in keys[:-1]:
        table = table[key]
    # The parser gives a table the comments below it, which are about what follows.
    comments = re.search(r"(?m)(?:^(?:#.*)?\n)*\Z", table[keys[-1]].as_string())
    del table[keys[-1]]
    rest: str = document.as_string()
    if comments and comments[0].strip():
        at = text.rindex(comments[0])
        below = text[at + len(comments[0]) :]
        rest = rest.removesuffix(below) + comments[0].lstrip("\n") + below if rest.endswith(below) else rest
    return rest.removesuffix("\n") if rest.endswith("\n\n") else rest


def _spans(text: str) -> Iterator[_Span]:
    opened: list[tuple[str | None, int, int]] = []
    string, key, start = "", None, 0
    for token in JSON_TOKEN.finditer(text):
        if token[0].startswith('"'):
            string, key, start = token[0], None, token.start()
        elif token[0] == ":":
            key = json.loads(string)
        elif token[0] in "{[":
            opened.append((key, token.start() if key is None else start, token.start()))
            key = None
        elif token[0] in "}]":
            path, key = [name for name, _, _ in opened[1:]], None
            yield _Span(path, *opened.pop()[1:], token.end())


def _cut(text: str, span: _Span) -> str:
    above, below = re.sub(r"(?:\n[ \t]*)?\Z", "", text[: span.start], count=1), text[span.end :]
    if (
        above != text[: span.start]
        and "//" in above.rpartition("\n")[2]
        and not re.match(r",?[ \t]*\n", below)
    ):
        above = text[: span.start]  # Or what follows would join a comment.
    if comma := re.match(rf"(?s)((?:\s|{_COMMENT})*+),", below):
        return above + comma[1] + below[comma.end() :]
    blanked = JSON_TOKEN.sub(lambda token: " " * len(token[0]) if token[0][0] == "/" else token[0], above)
    if (code := blanked.rstrip()).endswith(","):
        above = above[: len(code) - 1] + above[len(code) :]
    return above + below


def _pruned(text: str, keys: Sequence[str]) -> str:
    """What held only our entry goes with it, up to the file itself."""
    for depth in range(len(keys), -1, -1):
        span = next(one for one in _spans(text) if one.path == list(keys[:depth]))
        if text[span.opening + 1 : span.end - 1].strip():
            break
        text = _cut(text, span) if depth else text if (text[: span.start] + text[span.end :]).strip() else ""
    return text
