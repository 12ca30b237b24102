import json

import pytest

from gitledger.kinds.skills import keyless
from gitledger.kinds.skills.keyless import Identity, check_bundle

# The SHA-256 of PyPI's rfc8785-0.1.2-py3-none-any.whl, which the sample bundle signs.
SIGNED = "exact:c4e92e9ecc828bef2aa7dba1de8ac983511f7532a0df11c770d39099a25cf201"
SIGNER = Identity(
    "https://github.com/trailofbits/rfc8785.py/.github/workflows/release.yml@refs/tags/v0.1.2",
    "https://token.actions.githubusercontent.com",
)


@pytest.fixture
def bundle(shared_data):
    pytest.importorskip("sigstore")
    return json.loads(next((shared_data / "sigstore").glob("*.json")).read_text())


def test_real_bundle_passes(bundle):
    assert check_bundle(bundle, SIGNED, SIGNER).status == "verified"


@pytest.mark.parametrize(
    ("digest", "expected"),
    [
        ("exact:" + "0" * 64, SIGNER),
        (SIGNED, SIGNER._replace(identity="someone@example.com")),
        (SIGNED, SIGNER._replace(issuer="https://accounts.example.com")),
        (SIGNED, SIGNER._replace(issuer="")),
    ],
)
def test_other_bytes_or_another_identity_fail(bundle, digest, expected):
    assert check_bundle(bundle, digest, expected).status == "failed"


def test_inclusion_proof_is_required_and_checked(bundle):
    logged = bundle["verificationMaterial"]["tlogEntries"][0]
    logged["inclusionProof"]["hashes"].reverse()
    assert check_bundle(bundle, SIGNED, SIGNER).status == "failed"
    del logged["inclusionProof"]
    assert check_bundle(bundle, SIGNED, SIGNER).status == "failed"
    bundle["mediaType"] = "application/vnd.dev.sigstore.bundle+json;version=0.1"
    assert check_bundle(bundle, SIGNED, SIGNER).status == "failed"


def test_identity_is_read_from_the_certificate(bundle):
    from sigstore.models import Bundle

    certificate = Bundle.from_json(json.dumps(bundle)).signing_certificate
    assert keyless.certificate_identity(certificate) == SIGNER.identity


def test_nonsense_fails():
    pytest.importorskip("sigstore")
    assert check_bundle({"mediaType": 1}, SIGNED, SIGNER).status == "failed"


def test_without_the_library_a_bundle_is_unchecked(monkeypatch):
    monkeypatch.setattr(keyless, "find_spec", lambda name: None)
    assert check_bundle({}, SIGNED, SIGNER).status == "unchecked"
