"""The `git chg skill` commands that write or read the ledger."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gitledger.cli.options import Agent, AsJson
from gitledger.cli.terminal.output import Styled, emit_json, say, tell
from gitledger.errors import BadInput
from gitledger.text import plural

if TYPE_CHECKING:
    from gitledger.kinds.skills.attest import Outcome
    from gitledger.kinds.skills.keyless import Identity

evals = typer.Typer(help="Eval results. They are recorded here, and run elsewhere.", no_args_is_help=True)

Fetch = Annotated[
    bool, typer.Option("--fetch", help="Fetch the pinned source, and recompute the hashes from it.")
]
Bundle = Annotated[Path | None, typer.Option("--bundle", metavar="FILE", help="A Sigstore bundle.")]
Signer = Annotated[
    str | None, typer.Option("--identity", metavar="ID", help="Whom the Sigstore bundle must be from.")
]
Issuer = Annotated[str | None, typer.Option("--issuer", metavar="URL", help="That identity's OIDC issuer.")]
OtherLedger = Annotated[
    str | None,
    typer.Option("--ledger", metavar="PATH|URL", help="Ask this repository's default branch instead."),
]


def attest(
    folders: Annotated[list[Path] | None, typer.Argument(metavar="DIR...", help="Skill folders.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every skill in the repository.")] = False,
    source: Annotated[
        str | None, typer.Option("--source", metavar="URL@COMMIT:PATH", help="Where the skill came from.")
    ] = None,
    fetch: Fetch = False,
    bundle: Bundle = None,
    identity: Signer = None,
    issuer: Issuer = None,
    keyless: Annotated[bool, typer.Option("--keyless", help="Also sign with Sigstore, online.")] = False,
    agent: Agent = None,
    as_json: AsJson = False,
) -> None:
    """Sign a record of what a skill can do, against its hashes, in one commit. It holds no skill code."""
    from gitledger.kinds.skills import attest as attesting
    from gitledger.kinds.skills.source import parse_source

    expected = _expected(identity, issuer)
    _demand(bool(folders) != everything, "name skill folders, or give --all")
    _demand(
        not (source or bundle) or len(folders or ()) == 1, "--source and --bundle need exactly one folder"
    )
    _demand(bool(bundle) == bool(expected), "--bundle goes with --identity and --issuer")
    _demand(not (bundle and keyless), "give --bundle or --keyless, not both")
    _demand(bool(source) or not fetch, "--fetch needs --source")
    pinned = None if source is None else parse_source(source)
    signing = attesting.Signing(_read_bundle(bundle) if bundle else None, expected, keyless)
    outcome = attesting.attest(folders or attesting.every_skill(), pinned, signing, fetch=fetch, agent=agent)
    _print_outcome(outcome, "attestation", as_json, many=everything or len(outcome.entries) > 1)


@evals.command("add")
def add_eval(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="skillproof-eval/1 JSON; - is standard input.")
    ],
    folder: Annotated[
        Path | None,
        typer.Option("--skill", metavar="DIR", help="Refuse unless the result is for this skill."),
    ] = None,
    agent: Agent = None,
    as_json: AsJson = False,
) -> None:
    """Record an eval result against the content hash that it names."""
    from gitledger.files import read_text
    from gitledger.kinds.skills.attest import add_evals
    from gitledger.kinds.skills.evals import read_results

    outcome = add_evals(read_results(read_text(file), str(file)), folder, agent)
    _print_outcome(outcome, "eval", as_json, many=len(outcome.entries) > 1)


def show(
    skill: Annotated[str, typer.Argument(metavar="HASH|DIR", help="A folder, or either hash or its start.")],
    ledger: OtherLedger = None,
    as_json: AsJson = False,
) -> None:
    """Show the attestations, signers, evals and approvals of a content, under any name."""
    from gitledger.cli.views.skill import print_dossier
    from gitledger.kinds.skills.asking import asked_ledger
    from gitledger.kinds.skills.dossier import dossier, query_for

    with asked_ledger(ledger, cached=True) as view:
        known = dossier(view, query_for(view, skill))
    if as_json:
        emit_json(known)
    else:
        print_dossier(known)


def verify(
    skill: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Pass only if exactly this content is attested.")
    ] = None,
    ledger: OtherLedger = None,
    root: Annotated[
        str | None, typer.Option("--root", metavar="ID", help="The id that the ledger must have.")
    ] = None,
    fetch: Fetch = False,
    bundle: Bundle = None,
    identity: Signer = None,
    issuer: Issuer = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Also fail on what was not checked, or warned of.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check skill records: schema, Sigstore bundle, hashes recomputed, and nothing rewritten.

    With --bundle, check only that bundle, with no ledger, against a skill, a file or a SHA-256.
    """
    from gitledger.cli.views.skill import print_report
    from gitledger.kinds.skills.asking import verify_records

    expected = _expected(identity, issuer)
    if bundle:
        _demand(not (ledger or root or fetch), "--bundle asks no ledger")
        raise typer.Exit(_verify_bundle(skill, bundle, expected, as_json))
    report, ledger_id = verify_records(skill, ledger, root, expected, fetch=fetch)
    if strict:
        report.problems, report.warnings, report.unchecked = (
            report.problems + report.warnings + report.unchecked,
            [],
            [],
        )
    if as_json:
        emit_json(report.to_json() | {"ledger_id": ledger_id})
    else:
        print_report(report, ledger_id)
    raise typer.Exit(int(bool(report.problems)))


def _verify_bundle(signed: Path | None, bundle: Path, expected: "Identity | None", as_json: bool) -> int:
    from gitledger.kinds.skills.folder import signed_digest
    from gitledger.kinds.skills.keyless import check_bundle

    if signed is None or expected is None:
        raise _usage("--bundle needs what was signed, --identity and --issuer")
    verdict = check_bundle(_read_bundle(bundle), signed_digest(signed), expected)
    if as_json:
        emit_json({"ok": verdict.status == "verified", "sigstore": verdict._asdict()})
    else:
        say(f"Sigstore {verdict.status}: {verdict.detail}")
    return int(verdict.status != "verified")


def _read_bundle(path: Path) -> dict[str, Any]:
    from gitledger.files import read_text
    from gitledger.kinds.skills.evals import json_values
    from gitledger.kinds.skills.keyless import MAX_BUNDLE_BYTES

    match [value for _, value in json_values(read_text(path, MAX_BUNDLE_BYTES), str(path))]:
        case [{"mediaType": str(), "verificationMaterial": dict()} as bundle]:
            return dict(bundle)
    raise BadInput("bad-bundle", f"{path} is not a Sigstore bundle", "give the .sigstore.json file")


def _expected(identity: str | None, issuer: str | None) -> "Identity | None":
    from gitledger.kinds.skills.keyless import Identity

    if identity is None and issuer is None:
        return None
    if not identity or not issuer:
        raise _usage("--identity and --issuer go together, and neither may be empty")
    return Identity(identity, issuer)


def _demand(holds: bool, message: str) -> None:
    if not holds:
        raise _usage(message)


def _usage(message: str) -> BadInput:
    return BadInput("bad-usage", message, "run `git chg skill COMMAND -h`")


def _print_outcome(outcome: "Outcome", noun: str, as_json: bool, *, many: bool) -> None:
    for warning in outcome.warnings:
        tell(Styled("warning: ", "yellow"), warning)
    if as_json:
        emit_json(outcome.entries if many else outcome.entries[0])
        return
    for entry in outcome.entries:
        name = entry["manifest"]["skill"]["name"] if "manifest" in entry else entry["result"]["verdict"]
        say(Styled(entry["entry_hash"][:12], "dim"), f"  {entry['subjects'][0]}  {name}")
    known = len(outcome.entries) - outcome.written
    say(f"Recorded {plural(outcome.written, noun)}", f"; {known:,} in the ledger already." if known else ".")
