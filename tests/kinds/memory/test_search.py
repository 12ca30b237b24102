"""Model-labelled cases, written beside the rules. The counts are those that docs/decisions.md gives."""

from pathlib import Path

from gitledger.kinds.memory.model import Decision
from gitledger.kinds.memory.search import possible_conflicts, terms
from gitledger.kinds.memory.wording import OldWording, lines_with

# Old title and text; the title and text that contradict it; a line with the old wording; one without.
PAIRS = Path(__file__).with_name("pairs.txt").read_text("utf-8")
CASES = [line.split("|") for line in PAIRS.splitlines()]


def decision(number, title, text):
    return Decision({"number": number, "title": title, "text": text}, True, "", f"D-{number:03}")


STANDING = [decision(number, *case[:2]) for number, case in enumerate(CASES, 1)]


def test_conflicts_that_share_words_are_found():
    found = [possible_conflicts(STANDING, *case[2:4]) for case in CASES]
    hits = sum(old in shown for old, shown in zip(STANDING, found, strict=True))
    assert (hits, sum(map(len, found)) - hits) == (13, 1)


def test_old_wording_is_found_and_its_neighbours_are_not():
    wordings = [
        [OldWording(old, decision(99, *case[2:4]))] for old, case in zip(STANDING, CASES, strict=True)
    ]
    stale, fine = (
        [
            case[column]
            for wording, case in zip(wordings, CASES, strict=True)
            if any(lines_with(wording, case[column]))
        ]
        for column in (4, 5)
    )
    assert (len(stale), len(fine)) == (16, 2)


def test_a_wrapped_sentence_and_a_cited_number_are_places():
    wording = [OldWording(STANDING[11], decision(99, *CASES[11][2:4]))]
    text = "Nothing lands\nwith one approval.\nSee D-012.\nD-099 replaced D-012.\n"
    assert [number for number, _ in lines_with(wording, text)] == [1, 3]


def test_a_run_of_letters_too_long_for_a_word_is_not_stemmed():
    assert terms(f"deploying {'ab' * 50}ing") == ["deploy", f"{'ab' * 50}ing"]
