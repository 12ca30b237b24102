"""Checking entries on every core. The workers run the same `read_entry`, and only hand its results back."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from gitledger.errors import ChgError
from gitledger.git.objects import ObjectStore
from gitledger.git.repo import Repo
from gitledger.ledger.entry import MAX_ENTRY_BYTES, TOO_LARGE, read_entry
from gitledger.ledger.record import Record
from gitledger.ledger.schema import InvalidRecord
from gitledger.system import Workers, cores

if TYPE_CHECKING:
    from concurrent.futures import Future

BATCH = 500
# Checking this many takes about as long as starting the workers does.
WITHOUT_WORKERS = 6 * BATCH

Named = tuple[str, str]  # An entry's hash as its path has it, and its git object.
Checked = dict[Named, Record | InvalidRecord]
Submit = Callable[[Sequence[Named]], "list[Future[Checked]]"]


def check(store: ObjectStore, named: Named) -> Record | InvalidRecord:
    named_hash, oid = named
    if store.size(oid) > MAX_ENTRY_BYTES:
        return InvalidRecord("record-too-large", TOO_LARGE)
    try:
        return read_entry(store.read(oid), named_hash)
    except InvalidRecord as error:
        return error


@contextmanager
def checkers(store: ObjectStore) -> Iterator[Submit]:
    """Gives what hands entries to the workers. Those that it does not take, the caller checks as it goes."""
    workers: Workers[Sequence[Named], Checked] | None = None
    seen = 0

    def submit(entries: Sequence[Named]) -> "list[Future[Checked]]":
        nonlocal workers, seen
        seen += len(entries)
        if workers is None and seen > WITHOUT_WORKERS and len(entries) >= BATCH and cores() > 1:
            workers = stack.enter_context(Workers(cores(), _Checker(store.repo)))
        starts = range(0, len(entries), BATCH)
        return [workers.submit(entries[at : at + BATCH]) for at in starts] if workers else []

    with ExitStack() as stack:
        yield submit


class _Checker:
    """The repository brings its environment to the worker, and so the quarantine of pre-receive."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo

    @cached_property
    def _store(self) -> ObjectStore:
        return ObjectStore(self._repo)

    def __call__(self, batch: Sequence[Named]) -> Checked:
        checked = {}
        for named in batch:
            with suppress(ChgError):  # Replay meets the unreadable object itself, if it has any use for it.
                checked[named] = check(self._store, named)
        return checked
