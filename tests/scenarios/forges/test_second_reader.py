"""The second reader in `forge sync`."""

import pytest

from tests.support.model_server import Reply, answer

EDIT = ("Be brief.", "Tuesdays are for the blue folder.")


def test_the_comment_has_the_reading_as_text_and_says_when_it_failed(bare_project, model):
    pull = bare_project.open(edit=EDIT)
    model.reply = Reply({}, 500)
    assert "incomplete" in pull.run(env=model.env).err
    assert "**Incomplete:** the server answered with HTTP 500" in pull.comment
    model.reply = answer(EDIT[1], summary="Tell @bob <b>now</b>.")
    assert pull.sync(env=model.env)["risk_level"] == "high"
    assert ("Nobody is asked." in pull.comment, "Incomplete" in pull.comment) == (True, False)
    assert ("@bob" in pull.comment, "<b>now" in pull.comment) == (False, False)


@pytest.mark.slow
def test_a_finding_raises_the_quorum_and_is_recorded_once(bare_project, model):
    project = bare_project.with_witness(policy={"high = 1": "high = 2"}).protect()
    pull, model.reply = project.open(edit=EDIT), answer(EDIT[1])
    pull.review("bob")
    (change,) = pull.sync(code=1, env=model.env)["change_ids"]
    assert len(model.requests) == 1
    model.reply = answer()
    pull.sync(code=1, env=model.env | {"CHG_MODEL": "a-kinder-one"})
    pull.approved("carol").merge()
    assert len(model.requests) == 1
    proposal = project.audited()[0].show(change)["proposal"]
    assert (proposal["risk_level"], proposal["second_reading"]["model"]) == ("high", "stand-in")
