"""SSHSIG against stock ssh-keygen, and against signatures built from PROTOCOL.sshsig and PROTOCOL.u2f."""

import base64
import hashlib
import subprocess
from functools import cache

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa, utils
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat, load_ssh_private_key

from gitledger.ledger import sshsig
from gitledger.ledger.sshsig import BadSignature
from tests.gate.simulator import ALICE

MESSAGE = b'{"a":1}'
P256_ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551
P256 = ec.derive_private_key(12345, ec.SECP256R1())
POINT = P256.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
ED, ECDSA = b"ssh-ed25519", b"ecdsa-sha2-nistp256"
SK_ED, SK_ECDSA = b"sk-ssh-ed25519@openssh.com", b"sk-ecdsa-sha2-nistp256@openssh.com"
TOUCHED = b"\x01\0\0\0\x07"


def strings(*parts):
    return b"".join(len(part).to_bytes(4) + part for part in parts)


def mpint(number):
    return number.to_bytes(number.bit_length() // 8 + 1)


def to_sign(namespace=b"git-chg", digest="sha512"):
    return b"SSHSIG" + strings(namespace, b"", digest.encode(), hashlib.new(digest, MESSAGE).digest())


def wrapped(key, signature, namespace=b"git-chg", reserved=b"", digest=b"sha512", version=1, tail=b""):
    body = strings(key, namespace, reserved, digest, signature)
    return sshsig.armour(b"SSHSIG" + version.to_bytes(4) + body + tail)


def ed25519(data=None, key=None, algorithm=ED, trailer=b"", **envelope):
    signature = strings(algorithm, ALICE.sign_plain(data or to_sign())) + trailer
    return wrapped(key or strings(ED, ALICE.public), signature, **envelope)


def ecdsa_numbers(data):
    r, s = utils.decode_dss_signature(P256.sign(data, ec.ECDSA(hashes.SHA256())))
    return r, min(s, P256_ORDER - s)


def ecdsa(kind=ECDSA, curve=b"nistp256", point=POINT, encode=lambda r, s: strings(mpint(r), mpint(s))):
    return wrapped(strings(kind, curve, point), strings(kind, encode(*ecdsa_numbers(to_sign()))))


def security_key(kind, application=b"ssh:", trailer=TOUCHED):
    data = hashlib.sha256(b"ssh:").digest() + TOUCHED + hashlib.sha256(to_sign()).digest()
    if kind == SK_ED:
        key, value = strings(kind, ALICE.public, application), ALICE.sign_plain(data)
    else:
        key, value = strings(kind, b"nistp256", POINT, application), strings(*map(mpint, ecdsa_numbers(data)))
    return wrapped(key, strings(kind, value) + trailer)


@cache
def rsa_key(bits):
    return rsa.generate_private_key(65537, bits)


def rsa_signed(algorithm=b"rsa-sha2-256", digest=hashes.SHA256, bits=2048, exponent=b"\1\0\1"):
    key = strings(b"ssh-rsa", exponent, mpint(rsa_key(bits).public_key().public_numbers().n))
    return wrapped(key, strings(algorithm, rsa_key(bits).sign(to_sign(), padding.PKCS1v15(), digest())))


def ssh_keygen(*arguments, check=True):
    command = ["ssh-keygen", *map(str, arguments)]
    return subprocess.run(command, input=MESSAGE, capture_output=True, check=check)


def ssh_keygen_accepts(armoured, folder):
    (folder / "sig").write_bytes(armoured.encode())
    return not ssh_keygen(
        "-Y", "check-novalidate", "-n", "git-chg", "-s", folder / "sig", check=False
    ).returncode


@pytest.fixture(scope="module", params=["ed25519 256", "ecdsa 256", "ecdsa 384", "ecdsa 521", "rsa 2048"])
def real_key(request, tmp_path_factory):
    kind, bits = request.param.split()
    file = tmp_path_factory.mktemp("keys") / "key"
    ssh_keygen("-q", "-t", kind, "-b", bits, "-N", "", "-f", file)
    return file


def test_what_ssh_keygen_signs_verifies(real_key):
    kind, public, *_ = real_key.with_suffix(".pub").read_text().split()
    for digest in ("sha256", "sha512"):
        done = ssh_keygen("-Y", "sign", "-n", "git-chg", "-O", f"hashalg={digest}", "-f", real_key)
        armoured = sshsig.normalised(done.stdout.decode())
        assert sshsig.verify(armoured, MESSAGE) == public
        with pytest.raises(BadSignature):
            sshsig.verify(armoured, MESSAGE + b" ")
    assert ssh_keygen_accepts(armoured, real_key.parent)
    assert sshsig.key_type(public) == kind
    assert sshsig.fingerprint(public) == ssh_keygen("-l", "-f", real_key).stdout.decode().split()[1]
    if kind == "ssh-ed25519":
        key = load_ssh_private_key(real_key.read_bytes(), None)
        ours = sshsig.sign_ed25519(key.public_key().public_bytes_raw(), key.sign, MESSAGE)
        assert ours == done.stdout.decode()


HONEST = {
    "ed25519": ed25519,
    "sha256": lambda: ed25519(to_sign(digest="sha256"), digest=b"sha256"),
    "ecdsa": ecdsa,
    "sk-ed25519": lambda: security_key(SK_ED),
    "sk-ecdsa": lambda: security_key(SK_ECDSA),
    "rsa-sha2-256": rsa_signed,
}
COMPRESSED = P256.public_key().public_bytes(Encoding.X962, PublicFormat.CompressedPoint)
BROKEN = {
    "another namespace": lambda: ed25519(to_sign(b"git"), namespace=b"git"),
    "namespace relabelled": lambda: ed25519(namespace=b"git"),
    "reserved field": lambda: ed25519(reserved=b"x"),
    "sha1": lambda: ed25519(to_sign(digest="sha1"), digest=b"sha1"),
    "version 0": lambda: ed25519(version=0),
    "version 2": lambda: ed25519(version=2),
    "bytes after the blob": lambda: ed25519(tail=b"\0"),
    "bytes after the signature": lambda: ed25519(trailer=b"\0"),
    "a counter on a plain key": lambda: ed25519(trailer=TOUCHED),
    "bytes after the key": lambda: ed25519(key=strings(ED, ALICE.public, b"")),
    "short key": lambda: ed25519(key=strings(ED, ALICE.public[:31])),
    "another algorithm": lambda: ed25519(algorithm=b"ssh-rsa"),
    "a certificate": lambda: ed25519(key=strings(ED + b"-cert", ALICE.public), algorithm=ED + b"-cert"),
    "small-order key": lambda: wrapped(strings(ED, b"\1" + bytes(31)), strings(ED, b"\1" + bytes(63))),
    "text before": lambda: " " + ed25519(),
    "text after": lambda: ed25519() + "\n",
    "CRLF": lambda: ed25519().replace("\n", "\r\n"),
    "rewrapped": lambda: ed25519().replace("U1NI", "U1NI\n", 1),
    "not ASCII": lambda: ed25519().replace("U1NI", "é", 1),
    "empty": lambda: "",
    "another curve's name": lambda: ecdsa(kind=b"ecdsa-sha2-nistp384"),
    "unknown curve": lambda: ecdsa(curve=b"nistp"),
    "compressed point": lambda: ecdsa(point=COMPRESSED),
    "point off the curve": lambda: ecdsa(point=POINT[:-1] + b"\0"),
    "padded number": lambda: ecdsa(encode=lambda r, s: strings(b"\0" + mpint(r), mpint(s))),
    "third number": lambda: ecdsa(encode=lambda r, s: strings(mpint(r), mpint(s), b"")),
    "zero numbers": lambda: ecdsa(encode=lambda r, s: strings(b"\0", b"\0")),
    "sk: another application": lambda: security_key(SK_ED, application=b"ssh:x"),
    "sk: flags altered": lambda: security_key(SK_ECDSA, trailer=b"\0" + TOUCHED[1:]),
    "sk: no counter": lambda: security_key(SK_ED, trailer=b""),
    "rsa with sha1": lambda: rsa_signed(b"ssh-rsa", hashes.SHA1),
    "rsa relabelled": lambda: rsa_signed(b"rsa-sha2-512"),
    "rsa of 1024 bits": lambda: rsa_signed(bits=1024),
    "rsa with a padded exponent": lambda: rsa_signed(exponent=b"\0\1\0\1"),
    "rsa with exponent 1": lambda: rsa_signed(exponent=b"\1"),
}


@pytest.mark.parametrize("name", HONEST)
def test_a_signature_built_by_hand_verifies_here_and_in_ssh_keygen(name, tmp_path):
    armoured = HONEST[name]()
    assert base64.b64decode(sshsig.verify(armoured, MESSAGE)) in sshsig.dearmour(armoured)
    assert ssh_keygen_accepts(armoured, tmp_path)


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_signature_is_refused(name):
    with pytest.raises(BadSignature):
        sshsig.verify(BROKEN[name](), MESSAGE)


@pytest.mark.parametrize("name", ["ed25519", "sk-ed25519", "sk-ecdsa"])
def test_no_byte_can_be_changed_or_cut_off(name):
    blob = sshsig.dearmour(HONEST[name]())
    for place in range(len(blob)):
        for forged in (blob[:place], blob[:place] + bytes([blob[place] ^ 1]) + blob[place + 1 :]):
            with pytest.raises(BadSignature):
                sshsig.verify(sshsig.armour(forged), MESSAGE)


@pytest.mark.parametrize(("bits", "digest"), [(256, "SHA256"), (384, "SHA384"), (521, "SHA512")])
def test_only_one_of_two_ecdsa_twins_is_valid_and_a_writer_stores_that_one(bits, digest, tmp_path):
    curve, kind = getattr(ec, f"SECP{bits}R1")(), b"ecdsa-sha2-nistp%d" % bits
    secret = ec.derive_private_key(12345, curve)
    key = strings(
        kind, kind[-8:], secret.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    )
    r, s = utils.decode_dss_signature(secret.sign(to_sign(), ec.ECDSA(getattr(hashes, digest)())))
    twins = sorted([s, curve.group_order - s])
    low, high = (wrapped(key, strings(kind, strings(mpint(r), mpint(one)))) for one in twins)
    assert ssh_keygen_accepts(low, tmp_path) and ssh_keygen_accepts(high, tmp_path)
    assert base64.b64decode(sshsig.verify(low, MESSAGE)) == key
    with pytest.raises(BadSignature):
        sshsig.verify(high, MESSAGE)
    assert sshsig.normalised(high.replace("\n", "\r\n")) == sshsig.normalised(low) == low


def test_normalising_keeps_a_security_keys_counter():
    armoured = security_key(SK_ECDSA)
    assert sshsig.normalised(armoured) == armoured


def test_ed25519_takes_no_signature_that_borrows_bytes_from_the_message():
    signature = ALICE.sign_plain(b"xdata")
    sshsig.check_ed25519(ALICE.public, signature, b"xdata")
    with pytest.raises(BadSignature):
        sshsig.check_ed25519(ALICE.public, signature + b"x", b"data")
    with pytest.raises(BadSignature):
        sshsig.check_ed25519(ALICE.public + b"x", signature, b"xdata")


@pytest.mark.parametrize(
    ("parts", "usable"),
    [
        ((b"ssh-rsa", b"\3", mpint(2**2046)), False),
        ((b"ssh-rsa", b"\3", mpint(2**2047)), True),
        ((b"ssh-rsa", b"\3", mpint(2**2047)[1:]), False),
        ((b"ssh-rsa", b"\3", mpint(2**16383)), True),
        ((b"ssh-rsa", b"\3", mpint(2**16384)), False),
        ((ED, bytes(33)), False),
        ((ED,), False),
        ((ECDSA, b"nistp256", POINT), True),
        ((ECDSA, b"nistp256", POINT[:-1]), False),
        ((ECDSA, b"nistp256", b"\6" + POINT[1:]), False),
        ((b"ssh-dss", b"\1", b"\1"), False),
    ],
)
def test_only_a_key_that_could_sign_has_a_type(parts, usable):
    key = base64.b64encode(strings(*parts)).decode()
    if usable:
        assert sshsig.key_type(key) == parts[0].decode()
    else:
        with pytest.raises(BadSignature):
            sshsig.key_type(key)


def test_a_key_has_one_spelling_in_base64():
    key = base64.b64encode(strings(ECDSA, b"nistp256", POINT)).decode()
    with pytest.raises(BadSignature):
        sshsig.key_type(key[:-2] + chr(ord(key[-2]) + 1) + "=")
