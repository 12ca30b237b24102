from gitledger.formats.words import marked_lines


def changed(removed, added):
    lines = marked_lines(removed, added)
    assert ["".join(text for text, _ in runs) for runs in lines] == [*removed, *added]
    return [[text for text, is_changed in runs if is_changed] for runs in lines]


def test_a_refilled_paragraph_shows_only_its_edit():
    assert changed(["Ask before you", "push to main."], ["Ask  after you push", "to main."]) == [
        ["before"],
        [],
        ["after"],
        [],
    ]


def test_a_number_changes_whole_and_unspaced_text_by_the_character():
    assert changed(["Spend 1.50 at most"], ["Spend 1.75 at most"]) == [["1.50"], ["1.75"]]
    assert changed(["必ず確認する"], ["必ず削除する"]) == [["確認"], ["削除"]]


def test_a_rewrite_is_not_marked():
    assert marked_lines(["Ask the owner first always"], ["Delete the logs every night"]) is None
