"""Writing attestations and eval results. Everything is read and checked first, then written in one commit."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gitledger.errors import BadInput, Refused
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.git.writer import Write
from gitledger.kinds.skills import content, keyless, records, trees, upstream
from gitledger.kinds.skills.folder import read_folder, skill_folder
from gitledger.kinds.skills.keyless import Identity
from gitledger.kinds.skills.manifest import manifest_of
from gitledger.kinds.skills.records import ATTESTATION, ENTRY_TYPES, EVAL
from gitledger.kinds.skills.scanner import Scan, scan_folder
from gitledger.kinds.skills.source import PinnedSource
from gitledger.ledger.canonical import Json, canonical
from gitledger.paths import folders_above
from gitledger.scan.secrets import find_secrets
from gitledger.text import plural


class Signing(NamedTuple):
    """Sigstore, if any: a bundle to attach with whom it must be from, or keyless signing now."""

    bundle: Json | None = None
    expected: Identity | None = None
    keyless: bool = False


class Batch(NamedTuple):
    """Entries of one kind that are checked and not yet written."""

    kind: str
    drafts: list[Json]
    subject: str
    warnings: list[str]


def every_skill(repo: Repo) -> list[Path]:
    if folders := trees.work_tree_skills(repo):
        return [repo.need_work_tree() / folder for folder in folders]
    raise BadInput(
        "not-a-skill", "this repository has no SKILL.md", "name a folder: git chg skill attest DIR"
    )


def attestations(
    repo: Repo, folders: Sequence[Path], source: PinnedSource | None, signing: Signing, *, fetch: bool
) -> Batch:
    scans = _sound_scans(repo, folders)
    drafts = [attestation(scan, path, source) for scan, path in scans]
    warnings = _ignored_files(repo, {path for _, path in scans if path})
    if source and not fetch:
        warnings.append("the source was not fetched, so it is recorded as your word; --fetch checks it")
    elif source and content.digest(upstream.fetch_source(source)) != drafts[0]["digest"]:
        raise Refused("source-mismatch", f"{folders[0]} is not what {source} holds", "copy the skill again")
    warnings += _add_sigstore(drafts, signing)
    subject = f"Attest {plural(len(scans), 'skill')}" if scans[1:] else f"Attest the skill {scans[0][0].name}"
    return Batch(ATTESTATION, drafts, subject, warnings)


def evals(ledger: Ledger, results: Sequence[Json], folder: Path | None) -> Batch:
    """`folder` is the skill that was evaluated. Without it, one with that hash is looked for here."""
    if find_secrets(canonical(list(results)).decode()):
        raise Refused(
            "secret", "the result holds a likely live secret", "remove it: the ledger cannot forget"
        )
    known = _skills_by_hash(ledger.repo, folder)
    drafts, warnings = [], []
    for result in results:
        wanted = result["skill_hash"]
        if folder and wanted not in known:
            message = f"the result is for {wanted}, and {folder} is {next(iter(known))}"
            raise Refused("eval-mismatch", message, "evaluate this version, or leave out --skill")
        if wanted not in known and not any(one.manifest for one in records.about(ledger.view, wanted)):
            warnings.append(f"no skill or attestation here has the hash {wanted}")
        drafts.append({"result": result} | (_identity(ledger.repo, known[wanted]) if wanted in known else {}))
    subject = f"Record {plural(len(drafts), 'skill eval')}"
    return Batch(EVAL, drafts, subject, warnings)


def _sound_scans(repo: Repo, folders: Sequence[Path]) -> list[tuple[Scan, str | None]]:
    scans = [(scan_folder(folder), trees.path_in(repo, skill_folder(folder))) for folder in folders]
    if any(path == "" for _, path in scans):
        raise Refused(
            "skill-holds-ledger",
            "this skill is the whole repository, so writing its attestation here would change its hash",
            "attest it from another repository, or move it into a folder",
        )
    named = [(scan, path or str(folder)) for (scan, path), folder in zip(scans, folders, strict=True)]
    need_no_errors(named, "nothing was attested", "mend that, or name only the other skills")
    return scans


def need_no_errors(scans: Sequence[tuple[Scan, str]], outcome: str, fix: str) -> None:
    errors = [
        (finding.code, f"{folder}/{finding.path}:{finding.line}: {finding.message}")
        for scan, folder in scans
        for finding in scan.findings
        if finding.severity == "error"
    ]
    if errors:
        listed = "; ".join(message for _, message in errors[:5]) + (
            f"; {len(errors) - 5} more" if errors[5:] else ""
        )
        raise BadInput(errors[0][0], f"{outcome}: {listed}", fix)


def attestation(scan: Scan, path: str | None, source: PinnedSource | None) -> Json:
    fields = {"digest": scan.digest, "manifest": manifest_of(scan, str(source or ""))}
    return fields | ({"path": path} if path else {})


def _ignored_files(repo: Repo, skills: set[str]) -> list[str]:
    return [
        f"git ignores {path}, but it is part of what was attested, so a clone's copy will not match"
        for path in trees.ignored_paths(repo)
        if skills & folders_above([path.rstrip("/")])
    ][:10]


def _add_sigstore(drafts: list[Json], signing: Signing) -> list[str]:
    if signing.keyless:
        bundles, identity = keyless.sign_keyless([draft["digest"] for draft in drafts])
    elif signing.bundle is not None and signing.expected:
        bundles, identity = [signing.bundle], signing.expected
    else:
        return []
    warnings = set()
    for draft, bundle in zip(drafts, bundles, strict=True):
        verdict = keyless.check_bundle(bundle, draft["digest"], identity)
        if verdict.status == "failed":
            fix = "sign the output of `git chg skill hash DIR --listing`, and check --identity and --issuer"
            raise Refused("sigstore-failed", f"the bundle does not verify: {verdict.detail}", fix)
        if verdict.status == "unchecked":
            warnings.add(f"the bundle is attached unchecked: {verdict.detail}")
        draft["sigstore"] = identity._asdict() | {"bundle": bundle}
    return sorted(warnings)


def _skills_by_hash(repo: Repo, named: Path | None) -> dict[str, Path]:
    if named:
        return {content.content_hash(read_folder(skill_folder(named))): skill_folder(named)}
    known: dict[str, Path] = {}
    for path in trees.work_tree_skills(repo):
        try:
            known.setdefault(content.content_hash(read_folder(repo.cwd / path)), repo.cwd / path)
        except BadInput:
            continue  # Some other skill's trouble does not stop this result.
    return known


def _identity(repo: Repo, folder: Path) -> Json:
    scan, path = scan_folder(folder), trees.path_in(repo, folder)
    return {"digest": scan.digest, "name": scan.name} | ({"path": path} if path else {})


def append(write: Write, batch: Batch, agent: str | None) -> list[Json]:
    entries = [add_once(write, batch.kind, draft, agent) for draft in batch.drafts]
    if write.added:
        write.commit(batch.subject, "\n".join(entry["subjects"][0] for entry in entries[:50]))
    return entries


def add_once(write: Write, kind: str, draft: Json, agent: str | None) -> Json:
    """Saying again what you have said already adds nothing, and gives the earlier entry."""
    fields = records.with_subjects(kind, draft)
    said = [
        one for one in records.about(write.ledger.view, fields["subjects"][0]) if _says(one.entry, fields)
    ]
    own = next((one.entry for one in said if _is_own(write, one)), None)
    return own or write.add_authored(kind, ENTRY_TYPES[kind], fields, agent)


def _says(entry: Json, fields: Json) -> bool:
    return all(entry.get(key) == value for key, value in ({"sigstore": None} | fields).items())


def _is_own(write: Write, one: records.SkillRecord) -> bool:
    return one.record.key == write.identity.public_key and one.record.author == write.identity.email
