"""Each file goes to its reader, and what cannot be read is a capability of its own."""

import hashlib
import re
from collections.abc import Callable
from functools import partial

from gitledger.agents.settings import may_hold_settings
from gitledger.formats.config import config_format
from gitledger.formats.frontmatter import frontmatter
from gitledger.formats.limits import TooComplex
from gitledger.formats.markdown import is_markdown
from gitledger.kinds.skills import content, lfs
from gitledger.kinds.skills.capability import URL, Kind, Notebook, Place, word_set
from gitledger.kinds.skills.content import File, Files
from gitledger.kinds.skills.readers import languages, programs
from gitledger.kinds.skills.readers.config import ConfigReader, is_named_as_settings, read_config_text
from gitledger.kinds.skills.readers.page import read_page
from gitledger.kinds.skills.readers.python import read_python
from gitledger.scan.engine import scan_edits
from gitledger.scan.model import Edit
from gitledger.text import loosely_decoded

MAX_PARSED_FILE = 1024 * 1024
MAX_PARSED_SKILL = 16 * 1024 * 1024
# How images, fonts, sound and PDF files start.
_MEDIA = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF|%PDF-|wOF[F2]|OTTO|\x00\x01\x00\x00|\x00\x00\x01\x00|ID3|OggS|....ftyp|"
    rb"\x00\x00\x00\x01Bud1",
    re.DOTALL,
)
_MEDIA_NAMES = word_set("png jpg jpeg gif webp ico pdf woff woff2 otf ttf mp3 mp4 mov wav ogg avif ds_store")
# Tags, direction overrides and zero-width characters, but for the joiners that emoji and some scripts need.
_HIDDEN = re.compile(
    "[\U000e0000-\U000e007f\U000e0100-\U000e01ef\u202a-\u202e\u2066-\u2069\u200b\u2060-\u2064\ufeff]"
)
_UNPARSED = "not all of it could be parsed"
_FAMILY = {"typescript": "javascript", "tsx": "javascript"}
_REQUIREMENT = re.compile(r"[A-Za-z0-9][\w.-]*")


def read_files(book: Notebook, files: Files, main: str) -> None:
    vendored: dict[str, dict[str, File]] = {}
    allowance = MAX_PARSED_SKILL
    for path in sorted(files, key=lambda path: (path != main, path)):
        file, at = files[path], Place(book, path)
        parent, within, _ = f"/{path}".partition("/node_modules/")
        if file.mode == content.SYMLINK:
            file = _follow_link(at, files)
        if within:
            vendored.setdefault((parent + within)[1:], {})[path] = files[path]
        elif file.mode == content.SUBMODULE:
            _note_opaque(at, file.data, "submodule", "a submodule's files are not read")
        elif file.mode == content.SYMLINK or path == ".git" or _is_media(path, file):
            continue
        elif lfs.pointed_at(file):
            if languages.extension(path) not in _MEDIA_NAMES or file.mode == content.EXECUTABLE:
                _note_pointer(at, file)
        elif len(file.data) > min(MAX_PARSED_FILE, allowance):
            _note_opaque(at, file.data, "huge-file", f"too large to read ({len(file.data):,} bytes)")
        else:
            allowance -= len(file.data)
            _read_file(at, file, is_main=path == main)
    for path, packages in vendored.items():
        _note_opaque(
            Place(book, path), content.digest(packages).encode(), "vendored-code", "packages are not read"
        )
    _read_disguised_scripts(book, files)


def _read_disguised_scripts(book: Notebook, files: Files) -> None:
    """`bash notes.txt` makes a script of a file that its name passed off as something else."""
    done: set[tuple[str, str]] = set()
    by_name: dict[str, list[str]] = {}
    for path in files:
        by_name.setdefault(path.rpartition("/")[2], []).append(path)
    while waiting := sorted(book.scripts - done):
        done.update(waiting)
        for language, name in waiting:
            for path in by_name.get(name, []):
                file = files.get(content.follow_links(files, path) or "/", files[path])
                if lfs.pointed_at(file):
                    _note_pointer(Place(book, path), file)
                    continue
                data = file.data
                text = loosely_decoded(data) if len(data) <= MAX_PARSED_FILE else None
                known = _languages(path, text or "")
                # With no interpreter named and no `#!` line, a shell runs it.
                if known and (
                    not language or _FAMILY.get(language, language) in {_FAMILY.get(k, k) for k in known}
                ):
                    continue
                at = Place(book, path)
                if text is None or not _guarded(partial(languages.read_code, at, language or "shell", text)):
                    _note_opaque(at, data if text is None else text.encode(), "unparsed-file", _UNPARSED)


def _is_media(path: str, file: File) -> bool:
    return languages.extension(path) in _MEDIA_NAMES and bool(_MEDIA.match(file.data)) and b"\0" in file.data


def _follow_link(at: Place, files: Files) -> File:
    """The file behind a link, which is read again under the link's name, as that may tell its language."""
    reached = content.follow_links(files, at.path)
    if reached is None:
        target = files[at.path].data.decode(errors="replace")
        at.find("symlink-escapes", "error", f"a link that loops or leaves the folder: {target[:200]}")
        at.note(Kind.OPAQUE, f"{at.path} -> {target}")
    return files.get(reached or "/", files[at.path])


def _read_file(at: Place, file: File, *, is_main: bool) -> None:
    text = loosely_decoded(file.data)
    if text is None:
        _note_opaque(at, file.data, "binary-file", "a binary file is not read")
        return
    if not _guarded(lambda: _read_page(at, text, is_main=True) if is_main else _read_text(at, file, text)):
        _note_opaque(at, text.encode(), "unparsed-file", _UNPARSED)
    if hidden := list(_HIDDEN.finditer(text)):
        at.book.hidden_characters += len(hidden)
        at.below(text.count("\n", 0, hidden[0].start())).note(Kind.HIDDEN, at.path)


def _guarded(read: Callable[[], bool]) -> bool:
    try:
        return read()
    except (RecursionError, TooComplex):
        return False


def _languages(path: str, text: str) -> list[str]:
    """`python x.py` ignores the `#!` line and `./x.py` the name, so where they disagree it is both."""
    by_name = languages.LANGUAGE_OF_TAG.get(languages.extension(path), "") if "." in path else ""
    program = programs.program_name(languages.shebang_program(text) or "")
    by_shebang = languages.LANGUAGE_OF_PROGRAM.get(program, program)
    agree = _FAMILY.get(by_name, by_name) == _FAMILY.get(by_shebang, by_shebang)
    return [language for language in (by_name, "" if agree else by_shebang) if language]


def _read_text(at: Place, file: File, text: str) -> bool:
    if known := _languages(at.path, text):
        shebang = programs.program_name(languages.shebang_program(text) or "")
        programs.note_interpreter(at, shebang or languages.INTERPRETER_OF_LANGUAGE[known[0]])
        results = [_read_script(at, language, file, text) for language in known]
        return all(results)
    if config_format(at.path):
        for url in URL.finditer(text):
            at.candidate(url.group())
        return read_config_text(at, at.path, text) or not is_named_as_settings(at.path)
    if re.search(r"(?:^|/)requirements[\w-]*\.txt$", at.path):
        _read_requirements(at, text)
    elif languages.is_unparsed_code(at.path):
        return False
    elif is_markdown(at.path, text) and not at.path.rpartition("/")[2].upper().startswith(
        ("LICEN", "NOTICE")
    ):
        return _read_page(at, text)
    return True


def _read_script(at: Place, language: str, file: File, text: str) -> bool:
    if language == "python" and b"\0" not in file.data:
        return read_python(at, file.data)
    # To a shell a lone CR is no line end, and reading it as one could turn a command into quoted text.
    lone_return = language == "shell" and re.search(rb"\r(?!\0*\n)", file.data)
    return languages.read_code(at, language, text) and not lone_return


def _read_page(at: Place, text: str, *, is_main: bool = False) -> bool:
    block = frontmatter(text)
    # Other pages are read as they always were, since attestations are held to what was found in them.
    block = (block.mended() or block) if block and is_main else block
    fields = block.lenient_fields() if block else {}
    if block and fields:
        ConfigReader(at.below(1), block.text).read_frontmatter(fields)
    read_page(at.as_page(), text)
    for flag in scan_edits([Edit("SKILL.md", None, text.encode())]).risk_flags:
        if flag.category == "prompt-injection" and flag.severity in ("high", "critical"):
            at.below((flag.line or 1) - 1).note(Kind.INJECTION, f"{flag.rule} in {at.path}")
    return fields is not None or not (block and (may_hold_settings(block.text) or "\\" in block.text))


def _read_requirements(at: Place, text: str) -> None:
    for row, line in enumerate(text.split("\n")):
        requirement = line.partition(" #")[0].strip()
        if not requirement.startswith("#") and (url := URL.search(requirement)):
            at.below(row).host(url.group())
            programs.note_package(at.below(row), url.group())
        elif name := _REQUIREMENT.match(requirement):
            programs.note_package(at.below(row), name.group())


def _note_opaque(at: Place, data: bytes, code: str, why: str) -> None:
    """Named by its hash, so that every change to what we cannot read is an added capability."""
    _note_unread(at, hashlib.sha256(data).hexdigest(), code, why)


def _note_pointer(at: Place, file: File) -> None:
    _note_unread(at, lfs.pointed_at(file) or "", "lfs-pointer", "its content is in Git LFS, and is not read")


def _note_unread(at: Place, sha256: str, code: str, why: str) -> None:
    at.find(code, "warning", f"{why}, so any change to it counts as an added capability")
    at.note(Kind.OPAQUE, f"{at.path} {sha256[:32]}")
