"""The sweep that ends a supersession: what was fixed, and a question for each place that was not."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitledger.dates import today
from gitledger.errors import BadInput, Refused
from gitledger.git.ledger import Ledger
from gitledger.git.steps import difference
from gitledger.git.worktree import dirty_paths
from gitledger.kinds.memory import FILES, entries
from gitledger.kinds.memory.memory import Memory
from gitledger.kinds.memory.model import Decision
from gitledger.kinds.memory.questions import open_questions
from gitledger.kinds.memory.session import Session, clean, clean_line
from gitledger.kinds.memory.wording import OldWording, Phrase, lines_with
from gitledger.ledger.canonical import Json
from gitledger.ledger.versions import EXECUTABLE, FILE
from gitledger.scan.model import storable
from gitledger.scan.secrets import mask_secrets
from gitledger.text import loosely_decoded, shortened, some_of

MAX_PLACES = 100
MAX_FILE_BYTES = 1024 * 1024
_EXCERPT = 120
_MOST_NAMED = 10


class Place(NamedTuple):
    path: str
    line: int
    text: str

    @property
    def key(self) -> str:
        """The same place after lines have moved."""
        return f"{self.path}: {self.text}"


class Survey(NamedTuple):
    decision: Decision  # The one that supersedes.
    left: list[Place]
    fixed: list[str]  # Files that hold less of the wording than when the decision was entered.
    unread: list[str]  # Files over the size limit.

    def to_json(self) -> Json:
        left = [place._asdict() for place in self.left]
        return {"id": self.decision.id, "left": left, "fixed": self.fixed, "unread": self.unread}


def survey(ledger: Ledger, memory: Memory, typed: str, phrases: Sequence[str] = ()) -> Survey:
    """Searches the tracked files as the work tree has them. Either decision of the pair may be named."""
    decision = _successor(memory.decision(typed))
    wordings: list[OldWording | Phrase] = [
        Phrase(clean_line(one, "the wording", "--wording")) for one in phrases
    ]
    wordings = wordings or [OldWording(old, decision) for old in decision.supersedes]
    left, unread = [], []
    top = ledger.repo.need_work_tree()
    for path in _tracked(ledger):
        file = top / path
        if file.is_file() and file.resolve() == file:
            if file.stat().st_size > MAX_FILE_BYTES:
                unread.append(path)
            else:
                left += _places(wordings, path, file.read_bytes())
    now = Counter(place.path for place in left)
    fixed = [
        storable(path)
        for path, data in _as_decided(ledger, decision)
        if len(_places(wordings, path, data)) > now[storable(path)]
    ]
    return Survey(decision, left, fixed, unread)


def record_sweep(session: Session, found: Survey, note: str | None = None) -> Json:
    """A later sweep asks nothing twice, and closes the questions whose place has been fixed."""
    session.need_registered("record a sweep")
    decision, note = found.decision, clean(note, "what was fixed", "-m TEXT", required=False)
    if len(found.left) > MAX_PLACES:
        raise Refused(
            "too-many-places",
            f"{len(found.left):,} places hold that wording, and a sweep opens at most {MAX_PLACES} questions",
            "see them with --dry-run; fix some, or say what to look for with --wording TEXT",
        )
    earlier = [one for one in session.memory.questions if one["about"] == decision.hash]
    asked, present = {one["place"] for one in earlier}, {place.key for place in found.left}
    fresh = [place for place in found.left if place.key not in asked]
    gone = [
        one
        for one in earlier
        if one.is_open and one["place"] not in present and _is_gone(session, one["place"])
    ]
    if decision.sweeps and not (fresh or gone or note):
        raise Refused(
            "already-swept", f"{decision.id} is swept, and nothing has changed since", "git chg question list"
        )
    for question in gone:
        session.add(entries.CLOSURE, of=question.hash, date=today(), decision=decision.hash, text="fixed")
    opened = open_questions(session, [_question(decision, place) for place in fresh])
    still_open = [one.hash for one in earlier if one.is_open and one not in gone]
    entry = session.add(
        entries.SWEEP,
        of=decision.hash,
        date=today(),
        text=_summary(found, note),
        questions=still_open + [one["entry_hash"] for one in opened],
    )
    session.commit(f"Sweep after {decision.id}: {decision['title']}", entry["text"])
    return entry


def _successor(decision: Decision) -> Decision:
    pairs = [one for one in (decision, *decision.superseded_by) if one.confirmed_by and one.supersedes]
    if not pairs:
        raise BadInput(
            "nothing-to-sweep",
            f"{decision.id} is {decision.status}, and part of no supersession that stands",
            "git chg status",
        )
    return next((one for one in pairs if one.needs_sweep), pairs[0])


def _is_searched(ledger: Ledger, path: str) -> bool:
    return path not in FILES and not (ledger.layout.is_record(path) or ledger.layout.holds_rules(path))


def _tracked(ledger: Ledger) -> list[str]:
    listed = ledger.repo.text("ls-files", "-z").split("\0")
    return [path for path in dict.fromkeys(listed) if path and _is_searched(ledger, path)]


def _as_decided(ledger: Ledger, decision: Decision) -> Iterator[tuple[str, bytes]]:
    """The files that have changed since the decision was entered, as they were just before."""
    store, repo = ledger.history.store, ledger.repo
    entry_path = ledger.layout.entry_path(decision.hash)
    commits = repo.text("rev-list", ledger.commit, "--", entry_path).split()
    then = store.tree(store.tree_and_parent(commits[-1])[1] if commits else ledger.commit)
    for path in sorted({*difference(store, then, ledger.view.tree), *dirty_paths(repo)}):
        node = then.node(path) if _is_searched(ledger, path) else None
        if node and node.mode in (FILE, EXECUTABLE) and store.size(node.oid) <= MAX_FILE_BYTES:
            yield path, store.read(node.oid)


def _places(wordings: Sequence[OldWording | Phrase], path: str, data: bytes) -> list[Place]:
    return [
        Place(storable(path), number, _excerpt(line))
        for number, line in lines_with(wordings, loosely_decoded(data) or "")
    ]


def _excerpt(line: str) -> str:
    return shortened(" ".join(mask_secrets(line).split()), _EXCERPT)


def _is_gone(session: Session, key: str) -> bool:
    """Not merely missed by a search for other words."""
    path, _, excerpt = key.partition(": ")
    if not session.write.ledger.view.tree.node(path):
        return True
    file = session.write.ledger.repo.need_work_tree() / path
    if not file.is_file() or file.stat().st_size > MAX_FILE_BYTES:
        return not file.exists()
    return excerpt.rstrip("…") not in " ".join(mask_secrets(loosely_decoded(file.read_bytes()) or "").split())


def _question(decision: Decision, place: Place) -> Json:
    text = f"{place.path}:{place.line} still says “{place.text}”. Should it follow {decision.id}?"
    return {"text": text, "about": decision.hash, "place": place.key}


def _summary(found: Survey, note: str) -> str:
    fixed = f"fixed {some_of(found.fixed, _MOST_NAMED)}" if found.fixed else ""
    nothing = "nothing fixed" if found.left else "the old wording was not found"
    return "; ".join(filter(None, (note, fixed))) or nothing
