"""What is asked of a skill's files, or of a Sigstore bundle, with no repository."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from gitledger.errors import BadInput
from gitledger.files import read_text
from gitledger.kinds.skills import content
from gitledger.kinds.skills.folder import read_folder, signed_digest, skill_folder

if TYPE_CHECKING:
    from gitledger.kinds.skills.keyless import Identity, Verdict


class Hashes(NamedTuple):
    content_hash: str
    digest: str
    listing: bytes  # The digest is the SHA-256 of this.


def hashes(skill: Path) -> Hashes:
    files = read_folder(skill_folder(skill))
    each = content.file_hashes(files)
    return Hashes(content.content_hash(files), content.digest_of_hashes(each), content.listing(each))


def verify_bundle(signed: Path | None, bundle: Path, expected: "Identity | None") -> "Verdict":
    """`signed` is a skill, a file or a SHA-256."""
    from gitledger.kinds.skills.keyless import check_bundle

    if signed is None or expected is None:
        raise bad_usage("--bundle needs what was signed, --identity and --issuer")
    return check_bundle(read_bundle(bundle), signed_digest(signed), expected)


def read_bundle(path: Path) -> dict[str, Any]:
    from gitledger.kinds.skills.evals import json_values
    from gitledger.kinds.skills.keyless import MAX_BUNDLE_BYTES

    match [value for _, value in json_values(read_text(path, MAX_BUNDLE_BYTES), str(path))]:
        case [{"mediaType": str(), "verificationMaterial": dict()} as bundle]:
            return dict(bundle)
    raise BadInput("bad-bundle", f"{path} is not a Sigstore bundle", "give the .sigstore.json file")


def expected_signer(identity: str | None, issuer: str | None) -> "Identity | None":
    from gitledger.kinds.skills.keyless import Identity

    if identity is None and issuer is None:
        return None
    if not identity or not issuer:
        raise bad_usage("--identity and --issuer go together, and neither may be empty")
    return Identity(identity, issuer)


def demand(holds: bool, message: str) -> None:
    if not holds:
        raise bad_usage(message)


def bad_usage(message: str) -> BadInput:
    return BadInput("bad-usage", message, "run `git chg skill COMMAND -h`")
