"""Sigstore bundles, through the official library (the `sigstore` extra).

A bundle signs the listing whose SHA-256 is a skill's exact digest, so a verifier needs only that.
"""

import json
import logging
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from typing import Any, NamedTuple

from gitledger.errors import BadInput, Refused

MAX_BUNDLE_BYTES = 256 * 1024
INSTALL_HINT = "install git-chg with its `sigstore` extra"
_EMBEDDED_ROOT = ("_store", "https%3A%2F%2Ftuf-repo-cdn.sigstore.dev", "trusted_root.json")


class Identity(NamedTuple):
    identity: str
    issuer: str


class Verdict(NamedTuple):
    status: str  # "verified", "failed" or "unchecked"
    detail: str


def check_bundle(bundle: Mapping[str, Any], digest: str, expected: Identity) -> Verdict:
    """Offline: certificate chain, identity, signature, and Rekor's inclusion proof and checkpoint."""
    if find_spec("sigstore") is None:
        return Verdict("unchecked", f"the Sigstore library is missing: {INSTALL_HINT}")
    if not expected.identity or not expected.issuer:  # The library takes an empty issuer to mean any.
        return Verdict("failed", "no identity and issuer to check it against")
    from sigstore.models import Bundle
    from sigstore.verify import policy

    verifier = _verifier()
    try:
        verifier.verify_artifact(
            _hashed(digest),
            Bundle.from_json(json.dumps(bundle)),
            policy.Identity(identity=expected.identity, issuer=expected.issuer),
        )
    except Exception as error:  # A crafted bundle fails in pydantic, cryptography or sigstore alike.
        return Verdict("failed", _first_line(error))
    return Verdict("verified", f"signed by {expected.identity} ({expected.issuer}), and included in Rekor")


def sign_keyless(digests: list[str]) -> tuple[list[dict[str, Any]], Identity]:
    """Online, with CI's OIDC token or else a browser. It publishes the digests and identity in Rekor."""
    if find_spec("sigstore") is None:
        raise BadInput("sigstore-missing", "keyless signing needs the Sigstore library", INSTALL_HINT)
    from sigstore import models, oidc, sign

    try:
        trust = models.ClientTrustConfig.production()
        ambient = oidc.detect_credential()
        token = (
            oidc.IdentityToken(ambient)
            if ambient
            else oidc.Issuer(trust.signing_config.get_oidc_url()).identity_token()
        )
        with sign.SigningContext.from_trust_config(trust).signer(token, cache=True) as signer:
            bundles = [signer.sign_artifact(_hashed(digest)) for digest in digests]
    except Exception as error:
        raise Refused(
            "keyless-failed",
            f"Sigstore did not sign: {_first_line(error)}",
            "check the network and try again",
        ) from None
    identity = Identity(certificate_identity(bundles[0].signing_certificate), token.federated_issuer)
    return [json.loads(bundle.to_json()) for bundle in bundles], identity


def certificate_identity(certificate: Any) -> str:
    """In CI this is the workflow's URL, which the token's own subject is not."""
    from cryptography import x509

    names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    return str(next(iter(names)).value)


def _hashed(digest: str) -> Any:
    from sigstore.hashes import Hashed
    from sigstore_models.common.v1 import HashAlgorithm

    return Hashed(algorithm=HashAlgorithm.SHA2_256, digest=bytes.fromhex(digest.rpartition(":")[2]))


@cache
def _verifier() -> Any:
    """On the trust root that ships with the library: no network, and no cache that could have been edited."""
    from importlib.resources import as_file, files

    from sigstore.models import TrustedRoot
    from sigstore.verify import Verifier

    logging.getLogger("sigstore").setLevel(logging.ERROR)
    with as_file(files("sigstore").joinpath(*_EMBEDDED_ROOT)) as root:
        return Verifier(trusted_root=TrustedRoot.from_file(str(root)))


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__
