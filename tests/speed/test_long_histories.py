"""Entries that other cores check ahead of replay get the verdict that they would get one by one."""

import os

import pytest

from gitledger.git.checkers import BATCH, WITHOUT_WORKERS
from tests.bench import histories
from tests.support.world import codes

ENTRIES = WITHOUT_WORKERS + 2 * BATCH + 101


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    return histories.build(tmp_path_factory.mktemp("long"), ENTRIES, files=3)[0]


@pytest.fixture
def clone(long, request):
    return long.world.clone(request.node.name.replace("[", "-"), person="alice", source="alice")


def on_one_core(clone, code):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        return clone.verify(code=code)
    finally:
        os.sched_setaffinity(0, cores)


@pytest.mark.slow
def test_an_honest_history_verifies(clone):
    report = clone.verify()
    assert (report["ok"], report["count"]) == (True, ENTRIES)
    assert clone.chg("status", "--json").json["count"] == ENTRIES


def test_bad_records_among_many_are_found_as_on_one_core(clone):
    altered, moved, dropped = (file.relative_to(clone.path) for file in clone.entry_files()[:3])
    clone.replace(altered, "example.com", "example.org")
    clone.write(f"ledger/entries/00/{'0' * 64}.jsonl", clone.read(moved))
    clone.write(f"ledger/entries/misfiled/{moved.name}", clone.read(moved))
    clone.git("rm", "-q", dropped)
    clone.commit()
    report = clone.verify(code=1)
    assert codes(report["problems"]) == {"record-altered", "record-path", "record-missing"}
    assert len(report["problems"]) == 4
    assert report == on_one_core(clone, code=1)


@pytest.mark.slow
def test_all_the_entries_in_one_commit_are_checked(clone):
    adoption = clone.git("rev-list", "--reverse", "HEAD", "--", "ledger").out.split()[0]
    clone.git("reset", "-q", "--soft", adoption)
    clone.commit("squashed")
    assert clone.verify("--ledger-only")["count"] == ENTRIES
