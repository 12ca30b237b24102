"""Recording attestations and eval results. Fetching and keyless signing are done before the write begins."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.skills.files import demand, read_bundle
from gitledger.actions.writing import writing
from gitledger.files import read_bytes, read_text
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.kinds.skills import attest as attesting
from gitledger.kinds.skills import promptfoo
from gitledger.kinds.skills.content import skill_file
from gitledger.kinds.skills.evals import read_results
from gitledger.kinds.skills.folder import skill_folder
from gitledger.kinds.skills.keyless import Identity
from gitledger.kinds.skills.scanner import scan_folder
from gitledger.kinds.skills.source import parse_source
from gitledger.ledger.canonical import Json
from gitledger.text import loosely_decoded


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
    folder: Path | None,
    file: Path,
    skill: Path | None = None,
    *,
    baseline: str | None = None,
    agent: str | None = None,
) -> Outcome:
    text, warnings = read_text(file), []
    if run := promptfoo.run_in(text, str(file)):
        skill = skill or _quoted_skill(Repo(folder), run)
        scan, page = scan_folder(skill), _page(skill)
        results = [promptfoo.result_of(run, scan, page, baseline)]
        if not promptfoo.is_quoted(run, page):
            warnings.append(
                f"no prompt holds the text of {skill}, so it is your word that this was evaluated"
            )
    else:
        demand(baseline is None, "--baseline is for promptfoo's results")
        results = read_results(text, str(file))
    batch = attesting.evals(Ledger.open(folder), results, skill)
    return _record(folder, batch._replace(warnings=batch.warnings + warnings), agent)


def _quoted_skill(repo: Repo, run: Json) -> Path:
    quoted = [one for one in attesting.every_skill(repo) if promptfoo.is_quoted(run, _page(one))]
    demand(len(quoted) == 1, "the prompts do not show which skill was evaluated: name it with --skill DIR")
    return quoted[0]


def _page(skill: Path) -> str:
    folder = skill_folder(skill)
    return (
        loosely_decoded(read_bytes(folder / (skill_file(one.name for one in folder.iterdir()) or ""))) or ""
    )


def _record(folder: Path | None, batch: attesting.Batch, agent: str | None) -> Outcome:
    with writing(folder) as write:
        entries = attesting.append(write, batch, agent)
    return Outcome(entries, len(write.added), batch.warnings)
