"""Files that steer an agent and have no fixed name, such as an application's own prompts."""

import posixpath
import re
from typing import NamedTuple

from gitledger.agents.definitions import known
from gitledger.agents.paths import is_among, is_in_docs_or_tests
from gitledger.text import decode

MAX_BYTES = 512 * 1024
_READ_BYTES = 32 * 1024
_PROMPT, _IN_CODE = "a prompt", "a prompt in code"
_TEXT = (".md", ".mdx", ".txt", ".xml", ".st", ".poml", ".baml")
_TEMPLATES = (
    ".j2",
    ".jinja",
    ".jinja2",
    ".tmpl",
    ".tpl",
    ".template",
    ".hbs",
    ".mustache",
    ".liquid",
    ".erb",
)
_DATA = (".yaml", ".yml", ".toml", ".json")
_CODE = (".py", ".js", ".mjs", ".ts", ".tsx", ".go", ".rs", ".rb", ".java", ".kt", ".cs")

_PROMPT_WORD = re.compile(r"(?i)(?:sk|meta|sys|system)?prompts?(?![a-z])|system[_.-]?(?:message|instruction)")
_PROMPT_FOLDER = re.compile(
    r"(?i)(?:.*[_.-])?(?:prompts|prompt[_-]?templates?|personas)|(?:system[_-]?)?prompt"
)
_ADDRESS = r"(?:You are (?:an?|the|now|(?-i:[A-Z])\w+,)|You're an?|Act as an?|Your (?:task|job|role) is) "
_OPENS_AS_A_PROMPT = re.compile(
    rf"(?i)\A(?:---\n(?:.*\n){{0,60}}?---\n)?(?:(?:[#<{{].*|[ \t]*)\n){{0,8}}[ \t*]*"
    rf"(?:{_ADDRESS}|Instructions for (?:AI|LLM|coding) )"
)
_PROMPT_KEY = (
    r"(?:\w{0,30}[_-])?(?:prompt|system[_-]?(?:prompt|message|instructions?)|backstory)(?:[_-]?template)?"
)
_HOLDS_A_PROMPT = re.compile(
    rf"""(?im)^[ \t-]{{0,40}}+"?(?:{_PROMPT_KEY}"?[ \t]*+[:=][ \t]*+(?:[|>]|\"\"\"|'''|(?:\S++ ){{8}})"""
    rf"""|role"?: "?system\b|[\w-]{{1,60}}+"?[ \t]*+[:=][\s|>+"'-]{{0,60}}+{_ADDRESS})"""
)
_LONG_STRING = (
    r'(?s)(?:[=(:]|return)\s{0,40}+[a-z]{0,2}#?(?:"""(.*?)"""|`([^`]*+)`|"(?<=#")(.*?)"#)|"([^"\n]{40,}+)"'
)
_DOCSTRING = r'(?s)(?:\A(?:#[^\n]*\n)*|(?<=:\n))[ \t]*+""".*?"""'
_PROMPT_FROM_A_FILE = re.compile(
    r"(?i)(?:prompt|instructions|system_?message)\w{0,30}(?:: ?[\w&]{1,20})? ?:?=\s{0,20}\(?\s{0,20}"
    r"""([^\n"']{0,120}["'](?:[^\n]{0,80}["'])?([\w./-]{1,120}\.(?:md|txt|j2|jinja2?|ya?ml))["'][^\n]{0,80})"""
)


class Sign(NamedTuple):
    what: str
    beside: tuple[str, ...] = ()  # Globs, from the file's folder, for what belongs to it.
    is_sure: bool = True  # Otherwise it is only pointed out.


def is_worth_reading(path: str, all_code: bool = False) -> bool:
    """Manuals and tests quote prompts, and steer nothing."""
    if is_in_docs_or_tests(path) or is_among(path, known().project_files):
        return False
    name = path.lower()
    if name.endswith(_CODE) and (all_code or _is_named_as_a_prompt(path)):
        return True
    return name.endswith((*_TEXT, *_TEMPLATES, *_DATA)) or any(
        is_among(path, sign["files"]) for sign in known().signs
    )


def sign_in(path: str, content: bytes) -> Sign | None:
    text = (decode(content) or "").replace("\r\n", "\n")
    name, start = path.lower(), text[:_READ_BYTES]
    for sign in known().signs:
        if is_among(path, sign["files"]) and all(re.search(one, text) for one in sign.get("holds", ())):
            return Sign(sign["what"], tuple(sign.get("beside", ())))
    if name.endswith(_CODE):
        return _prompt_in_code(path, text)
    if not text.strip() or "/.github/issue_template/" in f"/{name}":
        return None
    if _is_in_a_prompt_folder(path):
        return Sign(_PROMPT, (f"*{posixpath.splitext(path)[1]}",))
    if _PROMPT_WORD.search(posixpath.basename(path)) and not name.endswith(".json"):
        return Sign(_PROMPT)
    found = (_HOLDS_A_PROMPT if name.endswith(_DATA) else _OPENS_AS_A_PROMPT).search(start)
    if not found or (name.endswith(".json") and text != start):
        return None
    # JSON with a prompt in it is more often a log or a data set than a source.
    return Sign(_PROMPT, is_sure=not name.endswith(".json") or _is_named_as_a_prompt(path))


def is_code(path: str) -> bool:
    return path.lower().endswith(_CODE) and not is_in_docs_or_tests(path)


def prompts_loaded_by(code: bytes) -> list[str]:
    """How the paths end of the files that a module reads into a variable which is named as a prompt."""
    text = decode(code) or "" if re.search(rb"\.(?:md|txt|j2|jinja2?|ya?ml)[\"']", code) else ""
    return [
        posixpath.normpath(name).removeprefix("/").rpartition("../")[2]
        for statement, name in _PROMPT_FROM_A_FILE.findall(text)
        if re.search(r"(?i)read|open|load|include", statement) and not is_among(name, known().project_files)
    ]


def _prompt_in_code(path: str, code: str) -> Sign | None:
    """To govern every module that holds one would put a whole application under review."""
    addresses_a_model = bool(re.search(rf"""["'`][\s\\]{{0,40}}+{_ADDRESS}""", code))
    if not _is_named_as_a_prompt(path):
        return Sign(_IN_CODE, is_sure=False) if addresses_a_model else None
    share = _share_of_prose(code[:_READ_BYTES])
    return Sign(_IN_CODE, is_sure=addresses_a_model or share > 0.4) if addresses_a_model or share else None


def _is_in_a_prompt_folder(path: str) -> bool:
    return any(map(_PROMPT_FOLDER.fullmatch, path.split("/")[:-1]))


def _is_named_as_a_prompt(path: str) -> bool:
    return bool(_PROMPT_WORD.search(posixpath.basename(path))) or _is_in_a_prompt_folder(path)


def _share_of_prose(code: str) -> float:
    strings = map("".join, re.findall(_LONG_STRING, re.sub(_DOCSTRING, "", code)))
    return sum(len(string) for string in strings if string.count(" ") > 7) / (len(code) or 1)
