"""The limits of the scanner's, the journal's and the decisions' readers: at each, and far past it."""

import json
import time
import tracemalloc

import pytest

from gitledger.changes.importing import read_seal
from gitledger.errors import BadInput
from gitledger.formats.config import parse_config
from gitledger.gate.team_rules import parse_team_rules
from gitledger.kinds.journal.documents import parse_document
from gitledger.kinds.journal.intake import accept, json_lines
from gitledger.kinds.memory.parse import parse as parse_decisions
from gitledger.ledger import seal
from tests.gate.simulator import SEALER, TIME
from tests.limits.support import MIB

ROW = {"date": "2026-01-02", "doc": "d", "item": "BR-1", "kind": "comment"}
RULE = {"title": "t", "severity": "low", "pattern": "x"}


def aliases(levels):
    return "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(levels))


def config(name):
    return lambda text: parse_config(name, text)


# The reader, what makes an input of size n, an n within the limit, and one far past it.
LIMITS = {
    "json-size": (config("a.json"), lambda n: " " * n, 2 * MIB, 30 * MIB),
    "json-depth": (config("a.json"), lambda n: "[" * n + "]" * n, 64, 100_000),
    "json-values": (config("a.json"), lambda n: f"[{'1,' * n}1]", 199_990, 500_000),
    "yaml-depth": (config("a.yaml"), lambda n: "[" * n + "]" * n, 64, 100_000),
    "yaml-aliases": (config("a.yaml"), aliases, 15, 100),
    "toml-depth": (config("a.toml"), lambda n: "a = " + "[" * n + "]" * n, 63, 100_000),
    "toml-dotted-key": (config("a.toml"), lambda n: "a." * n + "a = 1", 62, 100_000),
    "toml-escaped-key": (config("a.toml"), lambda n: '"\\"".' * n + "a = 1", 62, 20_000),
    "team-rules": (
        lambda rules: parse_team_rules(rules, None),
        lambda n: [RULE | {"id": f"T{i}"} for i in range(n)],
        200,
        20_000,
    ),
    "journal-row": (
        lambda text: accept(json_lines(text, "f")),
        lambda n: json.dumps(ROW | {"text": "a " * n}),
        130_000,
        10_000_000,
    ),
    "journal-brackets": (
        lambda text: parse_document(text, "f"),
        lambda n: "BR-1: " + "[" * n,
        500,
        1_000_000,
    ),
    "decision-heading": (
        lambda text: parse_decisions(text, "f", is_questions=False),
        lambda n: f"## D-001 · {'t' * n} — 2026-01-02 (call)",
        2950,
        1_000_000,
    ),
}


@pytest.mark.parametrize("name", LIMITS)
def test_within_the_limit_is_read_and_far_past_it_is_refused_cheaply(name):
    read, make, within, far = LIMITS[name]
    read(make(within))
    oversized, start = make(far), time.process_time()
    tracemalloc.start()
    try:
        with pytest.raises(BadInput):
            read(oversized)
        assert tracemalloc.get_traced_memory()[1] < 100 * MIB
    finally:
        tracemalloc.stop()
    assert time.process_time() - start < 10


def test_a_seal_whose_count_was_saved_with_a_decimal_point_is_the_same_seal(tmp_path):
    sealed = seal.make_seal("ab" * 32, 2, TIME, "alice", SEALER.sign_plain)
    (file := tmp_path / "seal.json").write_text(json.dumps(sealed | {"count": 2.0}))
    assert seal.is_signed_by(read_seal(file), SEALER.public)
