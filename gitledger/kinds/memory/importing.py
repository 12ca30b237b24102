"""`import` of DECISIONS.md and OPEN-QUESTIONS.md: whole, with numbers and dates kept, and never twice."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from gitledger.errors import BadInput
from gitledger.files import read_text
from gitledger.git.writer import Write
from gitledger.kinds.memory import DECISIONS_FILE, FILES, QUESTIONS_FILE, entries
from gitledger.kinds.memory.model import Decision, Item
from gitledger.kinds.memory.parse import Link, Parsed, Row, Section, bad_line, has_entries, parse
from gitledger.kinds.memory.render import spelt_out
from gitledger.kinds.memory.session import Session
from gitledger.ledger.canonical import Json
from gitledger.scan.secrets import find_secrets

MAX_BYTES = 2 * 1024 * 1024
_NAMES = {Path(path).name.lower(): path for path in FILES}


def files_to_import(path: Path) -> list[Path]:
    if path.is_dir():
        folders = [folder for folder in (path, path / "memory") if folder.is_dir()]
        return [
            file for folder in folders for file in sorted(folder.iterdir()) if file.name.lower() in _NAMES
        ]
    if path.name.lower() in _NAMES:
        return [path]
    with suppress(BadInput):
        if path.suffix.lower() in (".md", ".markdown", ".txt") and has_entries(read_text(path, MAX_BYTES)):
            return [path]
    return []


def import_path(write: Write, path: Path, agent: str | None) -> int:
    """Says how many entries it added."""
    before = len(write.added)
    session, top = Session(write, agent), write.ledger.repo.need_work_tree()
    session.need_reviewer("import decisions and questions")
    files = {file.resolve(): file for file in files_to_import(path)}
    own = {(top / name).resolve(): name for name in FILES if (top / name).is_file()}
    if not session.memory.in_use and own.keys() & files.keys():
        # Both are about to be written from the ledger.
        files = {file: file.relative_to(top) if file.is_relative_to(top) else file for file in own} | files
    for file, typed in files.items():
        _import_file(session, read_text(file, MAX_BYTES), typed)
    if write.added:
        session.stage(imported=[name for file, name in own.items() if file in files])
    return len(write.added) - before


def _import_file(session: Session, text: str, file: Path) -> None:
    if not has_entries(text):
        raise BadInput(
            "unknown-format",
            f"{file} has no heading like `## D-001 · Title — date (who)` and no row like `| Q-001 | …`",
            "move it aside with `git mv`, and enter its decisions with `git chg decision add`",
        )
    for secret in find_secrets(text)[:1]:
        where = "{}, line {}".format(file, text.count("\n", 0, max(0, text.find(secret))) + 1)
        raise bad_line(
            "secret", where, "this is a likely secret, and the ledger cannot forget", "take it out"
        )
    parsed, kind = parse(text, str(file), is_questions=False), DECISIONS_FILE
    if not parsed.sections:
        parsed, kind = parse(text, str(file), is_questions=True), QUESTIONS_FILE
    _DecisionImport(session, parsed.sections).run()
    for row in parsed.rows:
        _import_row(session, row)
    _keep_other_text(session, parsed, _NAMES.get(file.name.lower(), kind))


def _keep_other_text(session: Session, parsed: Parsed, file: str) -> None:
    text, memory = "\n".join(parsed.other).strip(), session.memory
    is_kept = any(note.get("text", "") == text for note in memory.notes)
    if (text and not is_kept) or not (memory.in_use or session.write.added):
        session.add(entries.NOTES, file=file, text=text)


def _import_row(session: Session, row: Row) -> None:
    is_question = row.letter == "Q"
    known: Sequence[Item] = session.memory.questions if is_question else session.memory.readings
    name = "text" if is_question else "assumption"
    words = _plain(row.fields[name]).removeprefix("(unverified key) ")
    if not any(one.number == row.fields["number"] and _plain(one[name]) == words for one in known):
        session.add(entries.QUESTION if is_question else entries.READING, imported=True, **row.fields)


class _DecisionImport:
    def __init__(self, session: Session, sections: list[Section]) -> None:
        self._session, self._sections = session, sections
        self._in_file: dict[int, list[int]] = defaultdict(list)
        self._in_ledger: dict[int, list[Decision]] = defaultdict(list)
        for at, section in enumerate(sections):
            self._in_file[section.name.number].append(at)
        for decision in session.memory.decisions:
            if decision.confirmed_by:
                self._in_ledger[decision.number].append(decision)
        self._known = {at: twin for at, section in enumerate(sections) if (twin := self._twin(section))}
        # For each section, what it supersedes: a section by its position, or a decision of the ledger.
        self._older: dict[int, dict[int | Decision, Link]] = {at: {} for at in range(len(sections))}

    def run(self) -> None:
        self._link()
        hashes = {at: twin.hash for at, twin in self._known.items()}
        for at in self._oldest_first():
            section = self._sections[at]
            if at not in hashes:
                older = {
                    hashes[old] if isinstance(old, int) else old.hash: link
                    for old, link in self._older[at].items()
                }
                dates = {
                    name: link.date
                    for name, link in older.items()
                    if link.date not in ("", section.fields["date"])
                }
                fields = {"supersedes": sorted(older), "backlink_dates": dates, "imported": True}
                hashes[at] = self._session.add(entries.DECISION, **section.fields, **fields)["entry_hash"]
            swept = [_plain(one.entry["text"]) for one in self._known[at].sweeps] if at in self._known else []
            for sweep in section.sweeps:
                if _plain(sweep["text"]) not in swept:
                    self._session.add(entries.SWEEP, of=hashes[at], imported=True, **sweep)

    def _twin(self, section: Section) -> Decision | None:
        fields: Json = section.fields
        for one in self._in_ledger[section.name.number]:
            if one["date"] == fields["date"] and _plain(one["title"]) == _plain(fields["title"]):
                if _plain(one["text"]) not in _plain(fields["text"]):
                    message = f"the ledger has {one.id} with this title and date, in other words"
                    raise bad_line("decision-differs", section.where, message, "give a change a new number")
                return one
        return None

    def _link(self) -> None:
        for at, section in enumerate(self._sections):
            for link in section.backlinks:
                if isinstance(newer := self._resolve(link, at), int):
                    self._older[newer][at] = link
        taken = {old for older in self._older.values() for old in older}
        for at, section in enumerate(self._sections):
            for link in section.supersedes:
                old = self._resolve(link, at)
                if old in self._older[at]:
                    continue
                held = self._known.get(old) if isinstance(old, int) else old
                if at not in self._known and (old in taken or (held and held.superseded_by)):
                    message = f"D-{link.name.number:03} is already superseded"
                    raise bad_line("already-superseded", link.where, message, "name the decision that stands")
                self._older[at][old] = link
                taken.add(old)

    def _resolve(self, link: Link, source: int) -> int | Decision:
        number, suffix = link.name
        sections = [at for at in self._in_file[number] if at != source]
        found: list[int | Decision] = [
            at for at in sections if suffix in ("", self._sections[at].name.suffix)
        ]
        found = found or [one for one in self._in_ledger[number] if one.hash.startswith(suffix)]
        if len(found) == 1:
            return found[0]
        if found:
            message = f"{len(found)} decisions have the number D-{number:03}"
            raise bad_line("ambiguous-id", link.where, message, "give one of them another number")
        raise bad_line("unknown-decision", link.where, f"there is no other D-{number:03}", "mend the number")

    def _oldest_first(self) -> list[int]:
        graph = {at: [old for old in older if isinstance(old, int)] for at, older in self._older.items()}
        try:
            return list(TopologicalSorter(graph).static_order())
        except CycleError as error:
            where = self._sections[error.args[1][0]].where
            raise bad_line("bad-supersession", where, "decisions supersede each other", "mend that") from None


def _plain(text: str) -> str:
    return " ".join(spelt_out(text).split())
