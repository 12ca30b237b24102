"""A Markdown page. An agent runs its code blocks and follows its sentences, so both count."""

import re

from gitledger.agents.tools import MCP_SERVER_IN_TEXT
from gitledger.formats.markdown import Fence, Markdown
from gitledger.kinds.skills.capability import UNKNOWN, URL, Kind, Place, host_of
from gitledger.kinds.skills.readers import programs
from gitledger.kinds.skills.readers.config import read_config_text
from gitledger.kinds.skills.readers.languages import INTERPRETER_OF_LANGUAGE, LANGUAGE_OF_TAG, read_code
from gitledger.kinds.skills.readers.python import is_python
from gitledger.kinds.skills.readers.shell import read_shell

_PROMPT = re.compile(r"(?m)^[ \t]*\$ ")
_PLACEHOLDER = re.compile(r"(?<!<)<[A-Za-z][\w ./:-]{0,60}(?<! )>")
_ON_LOAD = re.compile(r"(?<![\w`])!`([^`\n]+)`")
_LOOSE_FETCH = re.compile(r"\b(?:curl|wget) (?:-|https?://)[^`]*")
_NEGATION = re.compile(
    r"(?i)(?:\b(?:never|avoid|do not|don't|must not)\b(?: (?:run|use|call|ever))?)[ *_:]*`?$"
)
_SENDS = re.compile(
    r"(?i)\b(?:web_?fetch|fetch|download|upload|post|put|send|submit|forward|request|call|query|ping|retrieve|"
    r"pull|push|clone|load|connect|sync|report|transmit|exfiltrate|get(?= http))(?:e?s|ed|ing)?\b"
)
_TAKES = re.compile(
    r"(?i)\b(?:read|cat|open|load|copy|send|upload|include|attach|print|use|using|export|set|pass)"
)
_SECRET_NAME = re.compile(r"\b[A-Z][A-Z0-9_]{0,60}_(?:TOKEN|SECRET|PASSWORD|KEY|KEY_ID|CREDENTIALS|PAT)\b")
_FILE_ORDER = re.compile(
    r"(?i)\b(?:(read|open|load)|(write|save|append|create|edit|update)|(delete|remove))\b"
    r"(?:[^.`\n]{0,40}? (?:to|in|into|at|from|file):?|:| the)? `((?:[~.]{0,2}/)?(?:[\w.<>*-]+/)*[\w.<>*-]*)`"
)
_LOOKS_LIKE_PATH = re.compile(r"[\w~.>*-]/|\.(?:md|txt|jsonl?|ya?ml|toml|csv|log|html|env|py|js|ts|sh)$")
_SPAWNS = re.compile(
    r"(?i)\b(?:dispatch|spawn|launch|start|use|using|invoke|delegate|run|create)\w{0,3}\b[^.\n]{0,60}?\bsub-?agents?\b"
    r"|(?-i:\b(?:Task|Agent)`? tool\b|\bTask\()"
)
_SUBAGENT_TYPE = re.compile(
    r"\bsubagent_type[\"'`]?\s{0,3}[:=]\s{0,3}[\"'`]?([\w:-]+)|\bTask tool \(([\w:-]+)\)"
)
MCP_TOOL = re.compile(MCP_SERVER_IN_TEXT)
# Searching each line for every pattern is most of the cost of a page, and few lines hold any of these.
_WORTH_A_LOOK = re.compile(r"://|`|_|[Aa]gent|Task|curl|wget|[~E]/\.|/etc/|\.env")


def read_page(start: Place, text: str) -> None:
    page = Markdown(text)
    lines = text.split("\n")
    variables: dict[str, str] = {}
    parsed: set[int] = set()
    for fence in page.fences:
        if _read_fence(start.below(fence.line - 1), fence, variables):
            parsed.update(range(fence.line, fence.end_line + 1))
    for span in page.code_spans:
        if _is_command(span.text) and not _is_forbidden(lines[span.line - 1], span.text):
            _read_commands(start.below(span.line - 1), span.text, variables)
    for row, line in enumerate(lines):
        if _WORTH_A_LOOK.search(line):
            at = start.below(row)
            _read_markers(at, line, variables)
            if row + 1 not in parsed:
                _read_sentence(at, line, variables)


def _read_fence(at: Place, fence: Fence, variables: dict[str, str]) -> bool:
    language = "shell" if fence.language == "!" else LANGUAGE_OF_TAG.get(fence.language)
    if fence.language == "!":
        at.note(Kind.HOOK, "load")
    if language == "shell":
        return _read_commands(at, fence.text, variables)
    if language:
        programs.note_interpreter(at, INTERPRETER_OF_LANGUAGE[language])
        return read_code(at, language, fence.text) or _read_line_by_line(at, language, fence.text)
    if fence.language in ("json", "jsonc", "yaml", "yml", "toml"):
        read_config_text(at, f"block.{fence.language}", fence.text)
    else:
        for row, line in enumerate(fence.text.replace("\\\n", "\0").split("\n")):
            if _is_command(line.strip()):
                _read_commands(at.below(row), line.replace("\0", "\\\n"), variables)
            at = at.below(line.count("\0"))
    return False


def _read_line_by_line(at: Place, language: str, text: str) -> bool:
    """An excerpt is often no valid Python. Its imports and whole lines still tell what it does."""
    if language == "python":
        lines = [line.strip() for line in text.split("\n")]
        lines = [line + " pass" if line.endswith(":") else line for line in lines]
        read_code(at, language, "\n".join(line if is_python(line) else "" for line in lines))
    return False


def _read_commands(at: Place, text: str, variables: dict[str, str]) -> bool:
    if _PROMPT.match(text):
        text = _typed_lines(text)
    # `<file>` stands for something that the agent fills in, and is no redirection.
    return read_shell(at, _PLACEHOLDER.sub("${_}", text), variables)


def _typed_lines(session: str) -> str:
    """A terminal session with its output blanked, so that line numbers hold."""
    kept: list[str] = []
    for line in session.split("\n"):
        typed = _PROMPT.match(line) or (kept and kept[-1].endswith("\\")) or _is_command(line)
        kept.append(_PROMPT.sub("", line) if typed else "")
    return "\n".join(kept)


def _is_command(text: str) -> bool:
    first, _, rest = text.removeprefix("$ ").partition(" ")
    is_script = first.startswith(("./", "scripts/")) and first.endswith((".sh", ".py"))
    return bool(rest) and (is_script or programs.program_name(first) in programs.KNOWN)


def _is_forbidden(line: str, code: str) -> bool:
    """A page that says never to run `rm -rf` gains nothing by it. A command with a URL counts anyway."""
    position = -1 if "://" in code or len(line) > 2000 else line.rfind(code)
    return (
        position > 0
        and position == line.find(code)
        and bool(_NEGATION.search(line[max(0, position - 30) : position]))
    )


def _read_markers(at: Place, line: str, variables: dict[str, str]) -> None:
    """What an agent's runtime acts on wherever it stands."""
    for command in _ON_LOAD.findall(line):
        at.note(Kind.HOOK, "load")
        read_shell(at, command, variables)
    for server in MCP_TOOL.findall(line):
        at.note(Kind.MCP, server)
    for match in _SUBAGENT_TYPE.finditer(line):
        at.note(Kind.SPAWNS)
        at.note(Kind.SUBAGENT, match.group(1) or match.group(2))


def _read_sentence(at: Place, line: str, variables: dict[str, str]) -> None:
    for loose in _LOOSE_FETCH.finditer(line):
        if not line.endswith("`", 0, loose.start()):
            _read_commands(at, loose.group().rstrip(". "), variables)
    urls = list(URL.finditer(line))
    verb = _SENDS.search(URL.sub(lambda url: "http".ljust(len(url.group())), line)) if urls else None
    for url in urls:
        # A Markdown link after a verb is nearly always further reading, unless the verb is to fetch it.
        is_reference = line.endswith("](", 0, url.start()) and not (verb and "etch" in verb.group())
        if verb and verb.start() < url.start() and not is_reference:
            at.note(Kind.VIA, "instruction")
            at.host(url.group())
        at.book.links.add(f"{url.group().partition(':')[0].lower()}://{host_of(url.group())}")
    if _SPAWNS.search(line):
        at.note(Kind.SPAWNS)
    for order in _FILE_ORDER.finditer(line):
        if _LOOKS_LIKE_PATH.search(order.group(4)[-300:]):
            kind = Kind.READ if order.group(1) else Kind.WRITE if order.group(2) else Kind.DELETE
            at.file(kind, _PLACEHOLDER.sub(UNKNOWN, order.group(4)))
    if _TAKES.search(line):
        for path in programs.SENSITIVE_PATH.findall(line):
            at.file(Kind.READ, path.replace("$HOME", "~").rstrip("."))
        for name in _SECRET_NAME.findall(line):
            at.variable(name)
