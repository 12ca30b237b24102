"""tree-sitter, within bounds: on crafted input its error recovery takes quadratic time and memory."""

import re
import time
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser

from gitledger.formats.limits import TooComplex

__all__ = ["Node", "parse", "text_of"]

_GRAMMARS = {
    "shell": ("tree_sitter_bash", "language"),
    "javascript": ("tree_sitter_javascript", "language"),
    "typescript": ("tree_sitter_typescript", "language_typescript"),
    "tsx": ("tree_sitter_typescript", "language_tsx"),
}
_ALWAYS_QUICK = 4096
_CHUNK = 512
_MAX_CPU_SECONDS = 2.0
_MAX_PIPES = 2000  # One pipeline of 8,000 commands takes the shell grammar 650 MB.
_PIPE = re.compile(rb"(?<!\|)\|(?!\|)")


def parse(language: str, source: str) -> Node:
    data = source.encode(errors="replace")
    if len(data) > _ALWAYS_QUICK:
        if language == "shell" and len(_PIPE.findall(data)) > _MAX_PIPES:
            raise TooComplex
        # A trial that can be starved of input. Its tree would go back to the callback for every word.
        deadline = time.thread_time() + _MAX_CPU_SECONDS
        _parser(language).parse(
            lambda at, _: data[at : at + _CHUNK] if time.thread_time() < deadline else b""
        )
        if time.thread_time() >= deadline:
            raise TooComplex
    return _parser(language).parse(data).root_node


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


@cache
def _parser(language: str) -> Parser:
    module, function = _GRAMMARS[language]
    return Parser(Language(getattr(import_module(module), function)()))
