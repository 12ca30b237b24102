import re
from copy import deepcopy

import pytest

from gitledger.gate.records import index_keys
from gitledger.ledger import schema
from gitledger.ledger.entry import make_entry, new_id, now, read_entry, stored_form, with_hash
from gitledger.ledger.schema import InvalidRecord
from gitledger.ledger.versions import sha256
from tests.gate.simulator import ALICE, DAVE, POLICY, SEALER, TIME, Branch, version
from tests.ledger.samples import HASH, resigned, samples

KINDS = list(samples())
GONE = object()
# Restated from docs/format.md, and not read from the code.
OPTIONAL = {"joins", "agent", "files", "in_blobs", "masked", "replaces", "excuses", "plan", "submits_plan"}
OPTIONAL |= {"supersedes", "previous"}
FREE_TEXT = {"proposer", "decider", "author", "agent", "target", "rationale", "entry_type", "reason"}
FREE_TEXT |= {"rule", "title", "evidence", "code", "path", "object"}


def code_of(entry):
    return code_of_file(stored_form(entry), entry.get("entry_hash", HASH))


def code_of_file(data, name=HASH):
    try:
        read_entry(data, name)
    except InvalidRecord as error:
        assert error.reason
        return error.code
    return None


def places(value, place=()):
    """Every member at every depth."""
    members = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, member in members:
        yield (*place, key), member
        yield from places(member, (*place, key))


def altered(entry, place, value):
    holder = copy = deepcopy(entry)
    for key in place[:-1]:
        holder = holder[key]
    if value is GONE:
        del holder[place[-1]]
    else:
        holder[place[-1]] = value
    return copy


def shaped_places(kind):
    """Those that the kind's own shape covers: not the envelope, nor what decides the kind."""
    entry = samples()[kind]
    envelope = {"entry_hash", "signature", "schema"}
    envelope |= {"entry_type"} if entry["schema"] == schema.CHANGE_SCHEMA else set()
    return [(place, value) for place, value in places(entry) if place[0] not in envelope]


def another(value):
    if isinstance(value, str):
        return value[:-1] + ("1" if value.endswith("0") else "0")
    return value + 1 if type(value) is int else not value


@pytest.mark.parametrize("kind", KINDS)
def test_any_altered_field_breaks_the_hash_and_then_the_signature(kind):
    entry = samples()[kind]
    assert code_of(entry) is None
    for place, value in places(entry):
        for new in (another(value), GONE):
            forged = altered(entry, place, new)
            assert code_of(forged) == "record-hash", place
            if place == ("entry_hash",):
                continue
            assert code_of_file(stored_form(with_hash(forged)), entry["entry_hash"]) == "record-path", place
            if "signature" in entry:
                assert code_of(with_hash(forged)) in ("record-schema", "record-signature"), place


@pytest.mark.parametrize("kind", KINDS)
def test_a_signed_field_of_the_wrong_type_is_refused(kind):
    for place, value in shaped_places(kind):
        wrong = [one for one in (7, "", True, [], {}) if type(one) is not type(value)]
        for new in wrong + ([] if place in [("replaces",), ("supersedes",)] else [None]):
            assert code_of(resigned(altered(samples()[kind], place, new))) == "record-schema", (place, new)


@pytest.mark.parametrize("kind", KINDS)
def test_only_free_text_may_be_any_text(kind):
    for place, value in shaped_places(kind):
        unchecked = place[-1] in FREE_TEXT or (
            kind == "imported-proposal" and place[0] in ("before", "after")
        )
        if isinstance(value, str) and place[0] not in ("seal", "seal_key"):
            for new in (value + "\n", "x" + value):
                code = code_of(resigned(altered(samples()[kind], place, new)))
                assert code == (None if unchecked else "record-schema"), (place, new)


@pytest.mark.parametrize("kind", KINDS)
def test_only_optional_fields_may_be_left_out(kind):
    for place, _ in shaped_places(kind):
        if isinstance(place[-1], str) and place[0] not in ("baseline", "trust_files", "files"):
            optional = len(place) == 1 and place[0] in OPTIONAL and (kind, *place) != ("import", "joins")
            code = code_of(resigned(altered(samples()[kind], place, GONE)))
            assert code == (None if optional else "record-schema"), place


@pytest.mark.parametrize("kind", KINDS)
def test_unknown_fields_are_kept_and_ignored(kind):
    assert code_of(resigned(samples()[kind] | {"später": [0.5, {"x": None}]})) is None


FILE = samples()["proposal"]["files"]["a.md"]
BAD, FINE = "record-schema", None


@pytest.mark.parametrize(
    ("kind", "fields", "code"),
    [
        ("proposal", {"after": "other"}, BAD),
        ("proposal", {"before": "other"}, BAD),
        ("proposal", {"before": "other", "masked": True}, FINE),
        ("proposal", {"after": "other", "masked": True}, BAD),
        ("proposal", {"after": "a listing", "in_blobs": True}, FINE),
        ("proposal", {"files": {"a.md": FILE | {"after": None}}}, BAD),
        ("proposal", {"files": {"a.md": FILE | {"after": None}}, "after": ""}, FINE),
        ("proposal", {"files": {"a.md": FILE | {"before": None}}, "before": ""}, FINE),
        ("proposal", {"files": {"a.md": {"base": HASH, "after": FILE["after"]}}}, BAD),
        ("proposal", {"files": {"a.md": FILE, "b.md": FILE}}, BAD),
        ("proposal", {"files": {"a.md": FILE, "b.md": FILE}, "in_blobs": True}, FINE),
        ("proposal", {"files": {}, "after": "outside git"}, FINE),
        ("proposal", {"replaces": None}, FINE),
        ("proposal", {"replaces": HASH.upper()}, BAD),
        ("proposal", {"joins": ["GENESIS"]}, BAD),
        ("proposal", {"change_id": "chg_" + "U" * 26}, BAD),
        ("proposal", {"diff_summary": {"added_lines": -1, "removed_lines": 0}}, BAD),
        ("proposal", {"files": {"a.md": FILE, "../b.md": FILE}, "in_blobs": True}, BAD),
        ("proposal", {"risk_flags": [["rule", "severity", "title", "evidence"]]}, BAD),
        ("decision", {"supersedes": None}, FINE),
        ("imported-proposal", {"signature": ""}, BAD),
        ("seal", {"prev_hash": HASH}, BAD),
        ("seal", {"joins": []}, BAD),
        ("import", {"joins": [HASH]}, BAD),
        ("import", {"seal_key": SEALER.pem}, BAD),
        ("import", {"seal_key": "no key"}, BAD),
        ("adoption", {"baseline": {}}, BAD),
        ("adoption", {"trust_files": {POLICY: "other"}}, BAD),
        ("imported-proposal", {"ledger_id": HASH}, "record-signature"),
    ],
)
def test_fields_must_agree(kind, fields, code):
    assert code_of(resigned(samples()[kind] | fields)) == code


@pytest.mark.parametrize(
    ("path", "code"),
    [
        *((path, BAD) for path in ("", "/a", "a/", "a//b", "./a", "a/../b", ".git/x", "a/.GiT/x", "a\0b")),
        *((path, FINE) for path in (".github/a", "a/...", "é \n\\", ".gitignore")),
    ],
)
def test_paths_stay_in_the_work_tree(path, code):
    assert code_of(resigned(samples()["proposal"] | {"files": {path: FILE}})) == code


@pytest.mark.parametrize(
    ("fields", "signed", "outcome"),
    [
        ({"schema": "acme.note/1"}, False, schema.UNKNOWN),
        ({"schema": "acme.note/1"}, True, schema.UNKNOWN),
        ({"schema": ["git-chg."]}, False, schema.UNKNOWN),
        ({"schema": schema.CHANGE_SCHEMA}, False, schema.UNKNOWN),
        ({"schema": "acme.note/1", "entry_type": "proposal"}, False, schema.UNKNOWN),
        ({"schema": "git-chg.later/1"}, True, "git-chg.later/1"),
        ({"schema": "git-chg.later/1"}, False, "record-signature"),
        ({"signature": "junk"}, False, "record-signature"),
        ({"signature": 7}, False, "record-signature"),
        ({"prev_hash": "x"}, False, "record-schema"),
    ],
)
def test_other_kinds_are_chain_checked(fields, signed, outcome):
    entry = {"entry_type": "note", "prev_hash": schema.GENESIS} | fields
    entry = resigned(entry | {"signature": ""}) if signed else with_hash(entry)
    assert (code_of(entry) or read_entry(stored_form(entry), entry["entry_hash"]).kind) == outcome


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", "record-not-json"),
        (b'\xef\xbb\xbf{"a":1}\n', "record-not-json"),
        (b'{"a":"\\ud800"}\n', "record-not-json"),
        (b'{"a":NaN}\n', "record-not-json"),
        (b'{"a":1e999}\n', "record-not-json"),
        (b"[]\n", "record-not-canonical"),
        (b'{"a":1}', "record-not-canonical"),
        (b'{"a":1}\n\n', "record-not-canonical"),
        (b'{"a": 1}\n', "record-not-canonical"),
        (b'{"b":1,"a":1}\n', "record-not-canonical"),
        (b'{"a":1.0}\n', "record-not-canonical"),
        (b'{"a":-0}\n', "record-not-canonical"),
        (b'{"a":9007199254740993}\n', "record-not-canonical"),
        (b'{"a":"\\u0041"}\n', "record-not-canonical"),
        (b'{"a":' + b"[" * 32 + b"]" * 32 + b"}\n", "record-not-canonical"),
        (b'{"a":' + b"[" * 31 + b"]" * 31 + b"}\n", "record-hash"),
        (b" " * (4 * 2**20), "record-not-json"),
        (b" " * (4 * 2**20 + 1), "record-too-large"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_the_form_of_the_file(data, code):
    assert code_of_file(data) == code


def test_a_change_holds_at_most_10000_files():
    entry = samples()["proposal"] | {"in_blobs": True}
    files = {str(number): {"base": HASH, "before": None, "after": None} for number in range(10_000)}
    schema.check_shape(entry | {"files": files}, schema.PROPOSAL)
    with pytest.raises(InvalidRecord):
        schema.check_shape(entry | {"files": files | {"more": FILE}}, schema.PROPOSAL)


@pytest.mark.parametrize(
    ("tips", "links"),
    [([], {"prev_hash": "GENESIS"}), ("a", {"prev_hash": "a"}), ("ab", {"prev_hash": "a", "joins": ["b"]})],
)
def test_a_new_entry_links_to_every_tip(tips, links):
    assert make_entry({}, tips, lambda _: "s") == with_hash(links | {"signature": "s"})


def test_fresh_times_and_ids_have_the_form_that_is_demanded():
    assert re.fullmatch(r"2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\dZ", now())
    assert code_of(resigned(samples()["proposal"] | {"change_id": new_id("chg")})) is None


def record_of(kind, **fields):
    entry = resigned(samples()[kind] | fields)
    return read_entry(stored_form(entry), entry["entry_hash"])


def test_a_record_carries_what_replay_needs():
    entry, change = samples()["proposal"], record_of("proposal", subjects=["b", 7, "a", "b"])
    root = entry["ledger_id"]
    assert (change.author, change.key, change.time) == ("dave", ALICE.base64, TIME)
    assert (change.links, change.ledger_id, change.blobs) == ((root,), root, ())
    assert change.files == {"a.md": (root, version("a0"), version("a1"))}
    assert (change.agent, change.has_review_flags) == ("bot", False)
    assert list(index_keys(change)) == [
        "kind:proposal",
        f"id:{entry['change_id']}",
        f"from:{root}:a.md",
        f"to:{sha256(b'a1')}",
        *(f"{name}:{entry[name]}" for name in ("replaces", "plan", "submits_plan")),
        "recovery",
        "subject:a",
        "subject:b",
    ]
    decision = record_of("decision", prev_hash=HASH, joins=[HASH, root])
    assert decision.links == (HASH, root, entry["entry_hash"])
    assert list(index_keys(decision)) == ["kind:decision", f"on:{entry['entry_hash']}"]
    assert list(index_keys(record_of("join", change_id="x"))) == [f"kind:{schema.JOIN}"]
    assert record_of("withdrawal").change_id == entry["change_id"]


def _filled(record):
    return {name for name, empty in record._field_defaults.items() if getattr(record, name) != empty}


def test_a_record_takes_nothing_from_fields_that_its_kind_does_not_check():
    stray = {"files": {"a.md": FILE}, "replaces": HASH, "excuses": [], "proposal_hash": HASH}
    imported = record_of("imported-proposal", **stray)
    assert (imported.files, imported.links, imported.key, imported.author) == ({}, (), "", "zoe")
    assert _filled(imported) == {"change_id", "target", "change_type", "risk_level"}
    foreign = record_of("imported-decision")
    assert (foreign.author, foreign.decision) == ("yan", "approved")
    assert record_of("join", schema="acme/1", subjects=["s"], author=7, agent=7)[4:5] == ("",)
    assert _filled(record_of("join", schema="acme/1", subjects=["s"])) == {"agent"}
    assert _filled(record_of("join", subjects="text")) == {"agent"}
    adoption = record_of("adoption", ledger_id=HASH)
    assert adoption.ledger_id == adoption.hash
    assert record_of("proposal", replaces=None).replaces == ""


@pytest.mark.parametrize(("masked", "needed"), [(False, ["a0", "a1", "c1"]), (True, ["a1", "c1"])])
def test_the_blobs_that_a_proposal_needs(masked, needed):
    change = Branch().propose({"a.md": "a1", "b.md": "b0", "c.md": "c1"}, by=DAVE, masked=masked)
    assert change.blobs == tuple(sorted(sha256(text.encode()) for text in needed))
