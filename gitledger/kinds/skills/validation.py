"""The four rules: (1) schema, (2) the Sigstore bundle, (3) hashes recomputed, (4) nothing rewritten."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from gitledger.errors import ChgError
from gitledger.gate.findings import Finding
from gitledger.git.view import View
from gitledger.kinds.skills import content, keyless, records, trees
from gitledger.kinds.skills.capability import Kind
from gitledger.kinds.skills.content import Files
from gitledger.kinds.skills.diff import compare
from gitledger.kinds.skills.keyless import Identity, Verdict
from gitledger.kinds.skills.manifest import items_of
from gitledger.kinds.skills.records import SkillRecord
from gitledger.kinds.skills.source import PinnedSource, parse_source
from gitledger.ledger.canonical import Json

VERIFIED, FAILED, UNCHECKED = "verified", "failed", "unchecked"
# These follow the rule catalogue and the version of Python, not only the scan's version.
_UNSTABLE_KINDS = (Kind.INJECTION, Kind.OPAQUE)
_ATTEST_AGAIN = "if it is not on the protected branch yet, drop its commit; then `git chg skill attest DIR`"

Fetcher = Callable[[PinnedSource], Files]


@dataclass
class Report:
    problems: list[Finding] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)
    unchecked: list[Finding] = field(default_factory=list)
    records: list[Json] = field(default_factory=list)

    def to_json(self) -> Json:
        findings = {
            name: [one.to_json() for one in getattr(self, name)]
            for name in ("problems", "warnings", "unchecked")
        }
        return {"ok": not self.problems, "count": len(self.records), **findings, "records": self.records}


def sigstore_verdict(one: SkillRecord, expected: Identity | None) -> Verdict | None:
    """Without `expected`, the bundle is held to the identity that its entry names."""
    attached = one.entry.get("sigstore") if one.record.kind == records.ATTESTATION else None
    if attached is None:
        is_lacking = expected and one.record.kind == records.ATTESTATION
        return (
            Verdict(FAILED, f"the attestation of {one.name} has no Sigstore bundle") if is_lacking else None
        )
    identity = expected or Identity(attached["identity"], attached["issuer"])
    return keyless.check_bundle(attached["bundle"], one.entry["digest"], identity)


@dataclass
class Validator:
    """`fetch` is given only when the user asked for sources to be fetched."""

    view: View
    fetch: Fetcher | None = None
    expected: Identity | None = None
    at_hand: Files | None = None

    def check(self, found: Iterable[SkillRecord], *, forgiving: bool) -> Report:
        """Rules 1 to 3. `forgiving`: a faulty attestation only warns once a sound one has its digest."""
        report = Report()
        checked = [(one, self._verdicts(one)) for one in found]
        sound = {one.digest for one, verdicts in checked if self._vouches(one, verdicts)}
        for one, verdicts in checked:
            path = self.view.layout.entry_path(one.record.hash)
            for rule, (status, detail) in verdicts.items():
                finding = Finding(
                    f"skill-{rule}", detail, path, fix=_ATTEST_AGAIN if status == FAILED else ""
                )
                if status == UNCHECKED:
                    report.unchecked.append(finding)
                elif status == FAILED:
                    mended = forgiving and isinstance(one.digest, str) and one.digest in sound
                    excused = finding.identity in self.view.state.custody.excused
                    (report.warnings if mended or excused else report.problems).append(finding)
            report.records.append(
                {
                    "entry_hash": one.record.hash,
                    "entry_type": records.ENTRY_TYPES[one.record.kind],
                    "author": one.record.author,
                    "signer": one.signer,
                    "name": "" if one.fault else one.name,
                    "vouches": self._vouches(one, verdicts),
                    "checks": {rule: verdict._asdict() for rule, verdict in verdicts.items()},
                }
            )
        return report

    def _vouches(self, one: SkillRecord, verdicts: dict[str, Verdict]) -> bool:
        """A sound attestation, by the identity asked for or else by a key that this ledger registers."""
        if one.record.kind != records.ATTESTATION or any(status == FAILED for status, _ in verdicts.values()):
            return False
        if self.expected:
            return "sigstore" in verdicts and verdicts["sigstore"].status == VERIFIED
        return one.signer is not None

    def _verdicts(self, one: SkillRecord) -> dict[str, Verdict]:
        if one.fault:
            return {"schema": Verdict(FAILED, f"the record fails its schema: {one.fault}")}
        verdicts = {"schema": Verdict(VERIFIED, "")}
        if bundle := sigstore_verdict(one, self.expected):
            verdicts["sigstore"] = bundle
        if manifest := one.manifest:
            files = self._local_copy(one)
            if manifest["skill"]["source"]:
                verdicts["source"], fetched = self._source(one, manifest["skill"]["source"])
                files = files or fetched
            absent = Verdict(
                UNCHECKED, f"the hashes of {one.name} were not recomputed: its files are not here"
            )
            verdicts |= {"content": absent} if files is None else _against(one, manifest, files)
        return verdicts

    def _local_copy(self, one: SkillRecord) -> Files | None:
        if self.at_hand is not None:
            return self.at_hand
        path = None if one.is_imported else one.entry.get("path")
        try:
            files = trees.tree_files(self.view.source.store, self.view.tree, path) if path else {}
        except ChgError:
            return None
        # A folder that has moved on since is no evidence against the record.
        return files if files and content.digest(files) == one.digest else None

    def _source(self, one: SkillRecord, text: str) -> tuple[Verdict, Files | None]:
        try:
            source = parse_source(text)
        except ChgError as error:
            # SkillProof's own lines name a source in other ways, and pin nothing.
            return Verdict(UNCHECKED if one.is_imported else FAILED, f"{one.name}: {error.message}"), None
        if self.fetch is None:
            return Verdict(
                UNCHECKED, f"{source} was not fetched; `git chg skill verify --fetch` does that"
            ), None
        try:
            files = self.fetch(source)
        except ChgError as error:
            return Verdict(FAILED, error.message), None
        if content.content_hash(files) != one.content_hash or one.digest not in (None, content.digest(files)):
            return Verdict(FAILED, f"{source} holds other content than was attested"), None
        return Verdict(VERIFIED, str(source)), files


def _against(one: SkillRecord, manifest: Json, files: Files) -> dict[str, Verdict]:
    if content.content_hash(files) != one.content_hash:
        return {"content": Verdict(FAILED, f"the content hash of {one.name} is not that of its files")}
    return {"content": Verdict(VERIFIED, ""), "manifest": _completeness(one, manifest, files)}


def _completeness(one: SkillRecord, manifest: Json, files: Files) -> Verdict:
    """A manifest fails only for leaving out what its own scan is sure to have seen."""
    from gitledger.kinds.skills.scanner import FIRST_SCAN_VERSION, SCAN_VERSION, scan_skill

    version = manifest["scan_version"]
    is_first = version == FIRST_SCAN_VERSION

    def left_out(*, as_first_scan: bool) -> list[str]:
        scan = scan_skill(files, as_first_scan=as_first_scan, names_actions=not is_first)
        fresh = compare(dict.fromkeys(items_of(manifest), ()), scan.evidence).added
        return [str(item) for item in fresh if item.kind not in _UNSTABLE_KINDS]

    if not (missing := left_out(as_first_scan=is_first)):
        return Verdict(VERIFIED, "")
    # What only today's vendors' definitions show may have been defined since the manifest was made.
    is_false = is_first or (
        version == SCAN_VERSION and not set(missing).isdisjoint(left_out(as_first_scan=True))
    )
    message = f"the manifest of {one.name} ({version}) leaves out: {'; '.join(missing[:10])}"
    return Verdict(FAILED if is_false and not one.is_imported else UNCHECKED, message)


def verify_new(validator: Validator, since: View | None) -> Report:
    """The records that a range brought. Replay has just read them, so they are not in the cache."""
    arrived = [
        one
        for one in validator.view.unindexed
        if one.kind in records.ENTRY_TYPES and not (since and since.get(one.hash))
    ]
    return validator.check(records.load(validator.view, arrived), forgiving=False)


def verify_ledger(validator: Validator) -> Report:
    return validator.check(records.every_record(validator.view), forgiving=True)


def attesters(view: View, digest: str, files: Files | None) -> list[str]:
    """The registered signers with a sound attestation of this digest. `files` have it, if they are here."""
    report = Validator(view, at_hand=files).check(_attestations(view, digest), forgiving=True)
    return sorted({row["signer"] for row in report.records if row["vouches"]})


def _attestations(view: View, digest: str) -> list[SkillRecord]:
    found = records.load(view, view.records.with_subject(digest))
    return [one for one in found if one.record.kind == records.ATTESTATION and one.digest == digest]


def verify_skill(validator: Validator, files: Files) -> Report:
    """Passes only if a sound attestation vouches for exactly these bytes."""
    view, digest = validator.view, content.digest(files)
    exact = _attestations(view, digest)
    validator.at_hand = files
    report = validator.check(exact, forgiving=True)
    if any(row["vouches"] for row in report.records):
        return report
    if exact:
        who = "a verified Sigstore bundle from that identity" if validator.expected else "a registered signer"
        code, message = "not-vouched", f"these bytes are attested, but by no sound record with {who}"
    elif any(one.manifest for one in records.about(view, content.content_hash(files))):
        code = "not-exact"
        message = "only the loose content hash matches: the exact bytes differ, or the record is an import"
    else:
        code, message = "not-attested", "this ledger has no attestation of this content"
    report.problems.append(
        Finding(code, message, fix="read `git chg skill scan DIR`, then attest it yourself")
    )
    return report
