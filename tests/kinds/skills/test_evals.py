import json

import pytest

from gitledger.errors import BadInput
from gitledger.kinds.skills.evals import read_results, regressions
from tests.kinds.skills.samples import eval_result

HASH = "sha256:" + "a" * 64
GOOD = eval_result(HASH)


def test_reads_json_json_lines_and_arrays():
    line = json.dumps(GOOD)
    assert read_results(json.dumps(GOOD, indent=2), "e") == [GOOD]
    assert read_results(f"\n{line}\n\n{line}\n", "e") == read_results(f"[{line},{line}]", "e") == [GOOD] * 2
    assert read_results(json.dumps(GOOD | {"skill_hash": "A" * 64}), "e") == [GOOD]


@pytest.mark.parametrize("field", GOOD)
def test_every_field_is_required_and_typed(field):
    for broken in ({key: GOOD[key] for key in GOOD if key != field}, GOOD | {field: True}):
        with pytest.raises(BadInput) as raised:
            read_results(json.dumps(broken), "e")
        assert raised.value.code == "bad-eval" and field in raised.value.message


@pytest.mark.parametrize(
    "text", ["{", '{"a": NaN}', '{"a": 1e999}', '{"a": 1, "a": 2}', '"\\ud800"', "[" * 100_000], ids=range(6)
)
def test_json_that_cannot_be_signed_is_refused(text):
    with pytest.raises(BadInput) as raised:
        read_results(text, "e")
    assert raised.value.code == "bad-json"


@pytest.mark.parametrize(
    ("scores", "worse"),
    [
        ([("sonnet-4.5", 0.4, 0.88), ("sonnet-4.6", 0.52, 0.55)], True),
        ([("sonnet-4.10", 0.52, 0.55), ("sonnet-4.9", 0.4, 0.88)], True),
        ([("sonnet-4-20250514", 0.4, 0.88), ("sonnet-4-5", 0.52, 0.55)], True),
        ([("sonnet-4.5", 0.52, 0.55), ("sonnet-4.6", 0.4, 0.88)], False),
        ([("sonnet-4.5", 0.4, 0.88), ("sonnet-4.6", 0.8, 0.9)], False),
        ([("opus-4.5", 0.4, 0.88), ("haiku-4.6", 0.3, 0.4)], False),
    ],
)
def test_worse_on_a_newer_model(scores, worse):
    assert bool(regressions([eval_result(HASH, scores)])) == worse
    assert bool(regressions([eval_result(HASH, [score]) for score in scores])) == worse


def test_a_degraded_verdict_stands_until_the_run_is_repeated():
    degraded = eval_result(HASH, verdict="SKILL_DEGRADED_ON_NEWER_MODEL")
    assert regressions([GOOD, degraded]) and not regressions([degraded, GOOD])
