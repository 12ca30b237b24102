"""Recording attestations and eval results. Fetching and keyless signing are done before the write begins."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.skills.files import demand, read_bundle
from gitledger.actions.writing import writing
from gitledger.files import read_text
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.kinds.skills import attest as attesting
from gitledger.kinds.skills.evals import read_results
from gitledger.kinds.skills.keyless import Identity
from gitledger.kinds.skills.source import parse_source
from gitledger.ledger.canonical import Json


class Outcome(NamedTuple):
    entries: list[Json]
    written: int  # The others were in the ledger already.
    warnings: list[str]


def attest(
    folder: Path | None,
    skills: Sequence[Path] = (),
    *,
    everything: bool = False,
    source: str | None = None,
    fetch: bool = False,
    bundle: Path | None = None,
    expected: Identity | None = None,
    keyless: bool = False,
    agent: str | None = None,
) -> Outcome:
    demand(bool(skills) != everything, "name skill folders, or give --all")
    demand(not (source or bundle) or len(skills) == 1, "--source and --bundle need exactly one folder")
    demand(bool(bundle) == bool(expected), "--bundle goes with --identity and --issuer")
    demand(not (bundle and keyless), "give --bundle or --keyless, not both")
    demand(bool(source) or not fetch, "--fetch needs --source")
    pinned = None if source is None else parse_source(source)
    signing = attesting.Signing(read_bundle(bundle) if bundle else None, expected, keyless)
    skills = skills or attesting.every_skill(Repo(folder))
    batch = attesting.attestations(Ledger.open(folder).repo, skills, pinned, signing, fetch=fetch)
    return _record(folder, batch, agent)


def add_evals(
    folder: Path | None, file: Path, skill: Path | None = None, *, agent: str | None = None
) -> Outcome:
    results = read_results(read_text(file), str(file))
    return _record(folder, attesting.evals(Ledger.open(folder), results, skill), agent)


def _record(folder: Path | None, batch: attesting.Batch, agent: str | None) -> Outcome:
    with writing(folder) as write:
        entries = attesting.append(write, batch, agent)
    return Outcome(entries, len(write.added), batch.warnings)
