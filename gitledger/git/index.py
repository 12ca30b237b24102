"""The disposable SQLite cache in the git directory.

It holds only what is true wherever it is met: valid records by their hash, and replay's state by the commit
that determines it. Whether a branch holds a record is always asked of that branch's tree. A stamp beside the
file tells when anything but us has touched it, and then it is thrown away. A failed write costs only time.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from gitledger.errors import ChgError
from gitledger.gate.records import index_keys
from gitledger.gate.state import Landing, State
from gitledger.git import snapshot
from gitledger.ledger.record import Record
from gitledger.system import locked, to_git
from gitledger.version import __version__

# A branch's landings: for each run of rows that it shares, how many of them are its own.
Line = dict[int, int]

_FORMAT = f"{__version__}/1"
_RECENT_STATES = 128
_SCHEMA = """
CREATE TABLE records (hash TEXT PRIMARY KEY, row BLOB);
CREATE TABLE keys (key BLOB, hash TEXT, PRIMARY KEY (key, hash)) WITHOUT ROWID;
CREATE TABLE states (age INTEGER PRIMARY KEY, commit_id TEXT UNIQUE, milestone, line TEXT, state TEXT);
CREATE TABLE landings (run INTEGER, place INTEGER, change TEXT, row BLOB, PRIMARY KEY (run, place));
CREATE INDEX landings_by_change ON landings (change, run, place);
CREATE TABLE notes (key BLOB PRIMARY KEY, note BLOB) WITHOUT ROWID;
CREATE TABLE trees (oid TEXT PRIMARY KEY) WITHOUT ROWID;
"""


class Index:
    def __init__(self, folder: Path | None) -> None:
        """With no folder it starts empty. Without one that can be written, nothing outlasts the process."""
        self._file = folder / "index.sqlite" if folder else None
        self._inode = 0
        self._records: dict[str, Record | None] = {}
        self._notes: dict[str, bytes] = {}
        try:
            self._db = self._open(self._file) if self._file else None
        except (OSError, sqlite3.Error):
            self._db = None

    def record(self, entry_hash: str) -> Record | None:
        if self._records.get(entry_hash) is None:
            rows = self._query("SELECT row FROM records WHERE hash = ?", entry_hash)
            self._records[entry_hash] = snapshot.load_record(rows[0][0]) if rows else None
        return self._records[entry_hash]

    def hashes(self, key: str) -> list[str]:
        return [name for (name,) in self._query("SELECT hash FROM keys WHERE key = ?", to_git(key))]

    def hashes_by_prefix(self, key: str) -> list[str]:
        low = to_git(key)
        return [
            name
            for (name,) in self._query("SELECT hash FROM keys WHERE key >= ? AND key < ?", low, low + b"\xff")
        ]

    def commits(self) -> set[str]:
        return {commit for (commit,) in self._query("SELECT commit_id FROM states")}

    def state(self, commit: str) -> tuple[State | None, Line] | None:
        rows = self._query("SELECT state, line FROM states WHERE commit_id = ?", commit)
        return (snapshot.load_state(rows[0][0]), dict(json.loads(rows[0][1]))) if rows else None

    def has_tree(self, oid: str) -> bool:
        return bool(self._query("SELECT 1 FROM trees WHERE oid = ?", oid))

    def note(self, key: str) -> bytes | None:
        """Something worked out earlier, which the key alone determines."""
        if key in self._notes:
            return self._notes[key]
        rows = self._query("SELECT note FROM notes WHERE key = ?", to_git(key))
        return bytes(rows[0][0]) if rows else None

    def save_notes(self, notes: Mapping[str, bytes]) -> None:
        def write(db: sqlite3.Connection) -> None:
            rows = [(to_git(key), note) for key, note in notes.items()]
            db.executemany("INSERT OR IGNORE INTO notes VALUES (?, ?)", rows)

        if notes:
            self._notes |= notes
            self._write(write)

    def landing(self, line: Line, change: str) -> Landing | None:
        rows = self._query("SELECT run, place, row FROM landings WHERE change = ?", change)
        return next(
            (snapshot.load_landing(row) for run, place, row in rows if place < line.get(run, 0)), None
        )

    def landings(self, line: Line) -> list[Landing]:
        rows = self._query("SELECT run, place, row FROM landings ORDER BY run, place")
        return [snapshot.load_landing(row) for run, place, row in rows if place < line.get(run, 0)]

    def landed(self, line: Line) -> set[str]:
        rows = self._query("SELECT change, run, place FROM landings")
        return {change for change, run, place in rows if place < line.get(run, 0)}

    def save_state(
        self,
        commit: str,
        state: State | None,
        line: Line,
        records: Iterable[Record],
        landings: Sequence[Landing],
        milestone: bool,
    ) -> Line | None:
        """Stores what is new since `line`. Returns the longer line, or None if nothing could be stored."""
        longer: list[Line] = []

        def write(db: sqlite3.Connection) -> None:
            _insert_records(db, records)
            longer.append(_extend(db, line, landings))
            row = (commit, milestone, json.dumps(list(longer[0].items())), snapshot.dump_state(state))
            db.execute("INSERT OR IGNORE INTO states VALUES (NULL, ?, ?, ?, ?)", row)
            stale = "NOT milestone AND age < (SELECT max(age) FROM states) - ?"
            db.execute(f"DELETE FROM states WHERE {stale}", (_RECENT_STATES,))

        return longer[0] if self._write(write) else None

    def save_trees(self, oids: Iterable[str], records: Iterable[Record]) -> None:
        """Notes that every valid entry in these entry folders is now stored."""

        def write(db: sqlite3.Connection) -> None:
            _insert_records(db, records)
            db.executemany("INSERT OR IGNORE INTO trees VALUES (?)", [(oid,) for oid in oids])

        self._write(write)

    def _open(self, file: Path) -> sqlite3.Connection:
        # A file that nobody touches meanwhile needs no lock, and so can be read where nothing may be written.
        with suppress(OSError, sqlite3.Error):
            if (noted := file.with_suffix(".stamp").read_text("utf-8", "replace")) == _stamp(file):
                db = self._connect(file)
                if noted == _stamp(file):
                    return db
                db.close()
        with _stamp_file(file) as stamp:
            fresh = stamp.read() != _stamp(file)
            if fresh:
                file.unlink(missing_ok=True)  # Windows refuses while another command has it open.
            db = self._connect(file)
            if fresh:
                db.executescript(f"BEGIN; {_SCHEMA} COMMIT;")
                _restamp(stamp, file)
        return db

    def _connect(self, file: Path) -> sqlite3.Connection:
        db = sqlite3.connect(file, timeout=60)
        db.execute("PRAGMA journal_mode = MEMORY")
        self._inode = file.stat().st_ino
        return db

    def _write(self, write: Callable[[sqlite3.Connection], None]) -> bool:
        if self._db is None or self._file is None:
            return False
        with suppress(OSError, sqlite3.Error), _stamp_file(self._file) as stamp:
            if stamp.read() == _stamp(self._file) and self._file.stat().st_ino == self._inode:
                stamp.truncate(0)  # So that a write cut short is never trusted.
                with self._db:
                    write(self._db)
                _restamp(stamp, self._file)
                return True
        return False

    def _query(self, sql: str, *values: object) -> list[Any]:
        if self._db is None or self._file is None:
            return []
        try:
            return self._db.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            self._db.close()
            with suppress(OSError), _stamp_file(self._file) as stamp:
                stamp.truncate(0)  # In case Windows keeps the file, because another command has it open.
                self._file.unlink(missing_ok=True)
            raise ChgError(
                "cache-damaged", f"the cache failed ({error}) and was removed", "run it again"
            ) from None


@contextmanager
def _stamp_file(file: Path) -> Iterator[IO[str]]:
    with locked(file.with_suffix(".stamp")) as stamp:
        stamp.seek(0)
        yield stamp


def _stamp(file: Path) -> str:
    try:
        status = file.stat()
    except FileNotFoundError:
        return "absent"
    return f"{_FORMAT} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _restamp(stamp: IO[str], file: Path) -> None:
    stamp.truncate(0)
    stamp.write(_stamp(file))


def _insert_records(db: sqlite3.Connection, records: Iterable[Record]) -> None:
    batch = list(records)
    db.executemany(
        "INSERT OR IGNORE INTO records VALUES (?, ?)", [(r.hash, snapshot.dump_row(r)) for r in batch]
    )
    keys = [(to_git(key), record.hash) for record in batch for key in index_keys(record)]
    db.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?)", keys)


def _extend(db: sqlite3.Connection, line: Line, landings: Sequence[Landing]) -> Line:
    """Carries on the line's last run, unless another branch has done so already."""
    if not landings:
        return line
    run = max(line, default=0)
    (last,) = db.execute("SELECT max(place) FROM landings WHERE run = ?", (run,)).fetchone()
    if not line or last + 1 != line[run]:
        (run,) = db.execute("SELECT coalesce(max(run), 0) + 1 FROM landings").fetchone()
    first = line.get(run, 0)
    rows = [(run, place, one.change, snapshot.dump_row(one)) for place, one in enumerate(landings, first)]
    db.executemany("INSERT INTO landings VALUES (?, ?, ?, ?)", rows)
    return {**line, run: first + len(landings)}
