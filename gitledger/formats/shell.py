"""Shell commands, split in two ways.

`commands` parses a script. `steps` and `loose_words` only cut at punctuation, even inside quotes, so they
also see into `sh -c "..."` and fragments that do not parse. They load no parser, which keeps a scan quick.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from gitledger.formats.syntax import Node

_STEP_END = r"[;&|\n]"
_WRITING_REDIRECTIONS = (">", ">>", ">|", "&>", "&>>")


class Command(NamedTuple):
    """A command or a redirection, without quotes. Variables stay as they are written."""

    words: list[str]
    written_file: str | None = None


def without_quotes(text: str) -> str:
    return text.replace('"', "").replace("'", "")


def steps(command: str, *, substitutions: bool = False) -> list[str]:
    """The parts of a list or a pipeline. With `substitutions`, a backtick or `$(` starts one too."""
    parts = re.split(rf"{_STEP_END}|`|\$\(" if substitutions else _STEP_END, command)
    return [step for step in map(str.strip, parts) if step]


def loose_words(command: str) -> list[str]:
    """Every word of every step, with both sides of `name=value` and the targets of redirections."""
    return [word for step in steps(command) for word in re.findall(r"[^\s<>()=`]+", step)]


def commands(script: str) -> Iterator[Command]:
    """Each command and each redirection to a file, nested ones included, as written. Raises TooComplex."""
    from gitledger.formats.syntax import parse, text_of

    pending = [parse("shell", script)]
    while pending:
        node = pending.pop()
        pending += reversed(node.children)
        if node.type == "command" and (words := word_nodes(node)):
            yield Command([_unquoted(text_of(word)) for word in words])
        elif node.type == "file_redirect" and any(one.type in _WRITING_REDIRECTIONS for one in node.children):
            for target in node.children_by_field_name("destination")[:1]:
                yield Command([], _unquoted(text_of(target)))


def word_nodes(command: "Node") -> list["Node"]:
    """The name and the arguments of a parsed command. Empty if it has no name."""
    name = command.child_by_field_name("name")
    if name is None or not name.named_children:
        return []
    return [name.named_children[0], *command.children_by_field_name("argument")]


def _unquoted(word: str) -> str:
    import shlex

    try:
        return " ".join(shlex.split(word))
    except ValueError:
        return word
