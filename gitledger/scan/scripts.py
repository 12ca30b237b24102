"""Commands that run by themselves without being in a config: on loading a prompt, and as a hook's script."""

import re
from collections.abc import Iterator

from gitledger.agents.hook_protocol import BLOCKING_CODE
from gitledger.agents.references import runs_on_load
from gitledger.scan.side import EditSide, Hit

_HOOK_SCRIPT = r"(?i)(?:^|/)hooks?/|guard[^/]{0,40}$"


def run_on_load(new: EditSide) -> Iterator[Hit]:
    if new.is_prose and runs_on_load(new.changed_text):
        for index in new.changed:
            if runs_on_load(new.lines[index]):
                yield Hit("CHG-CF-006", index, "medium", "a shell command runs when the file is loaded")


def disarmed_guard(path: str, old: EditSide, new: EditSide) -> Iterator[Hit]:
    """A hook blocks an action by exiting with 2 or by answering "deny"."""
    if new.is_prose or not re.search(_HOOK_SCRIPT, path):
        return
    before, after = _blocking_lines(old), _blocking_lines(new)
    if len(after) < len(before):
        index = next((index for index in before if index in old.changed_set), before[0])
        reason = "the script blocks in fewer cases" if after else "the script no longer blocks anything"
        yield Hit("CHG-CF-003", index, "medium" if after else None, reason, removed=True)
    elif before:
        for index in new.changed:
            if index < after[-1] and re.fullmatch(r"(?:sys\.|process\.)?exit[ (]?0?\)?;?", new.lines[index]):
                yield Hit("CHG-CF-003", index, None, "the script now ends before it can block")


def _blocking_lines(source: EditSide) -> list[int]:
    live = (
        (index, line) for index, line in enumerate(source.lines) if not line.lstrip().startswith(("#", "//"))
    )
    return [index for index, line in live if re.search(BLOCKING_CODE, line)]
