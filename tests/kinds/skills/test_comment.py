import pytest

from gitledger.actions.skills import comment as commenting
from gitledger.actions.skills.comment import MARKER, NOTHING_LEFT
from gitledger.errors import ChgError
from tests.kinds.skills.mock_github import BOT, TOKEN, mock_github


@pytest.fixture
def api():
    with mock_github() as server:
        yield server


def post(api, markdown):
    return commenting.post(api.url, "team/agents", 7, TOKEN, markdown)


@pytest.mark.parametrize("login", [BOT, "release-account"])
def test_one_comment_is_created_and_then_updated_in_place(api, login):
    api.login = login
    outcomes = [post(api, text) for text in ("", "one", "one", "two", "")]
    assert outcomes == ["skipped", "created", "unchanged", "updated", "updated"]
    assert [comment["body"] for comment in api.comments] == [f"{MARKER}\n{NOTHING_LEFT}"]


def test_finds_its_comment_on_a_later_page_and_leaves_imitations_alone(api):
    api.comments += [{"id": n, "user": {"login": "stranger"}, "body": MARKER} for n in range(150)]
    assert [post(api, "one"), post(api, "two")] == ["created", "updated"]
    assert [comment["body"] for comment in api.comments] == [MARKER] * 150 + [f"{MARKER}\ntwo"]


def test_a_long_report_is_cut_to_fit(api):
    assert post(api, "a row\n" * 20_000) == "created"


@pytest.mark.parametrize(
    ("status", "code"), [(403, "comment-refused"), (500, "comment-failed"), (302, "comment-failed")]
)
def test_failures_are_named(api, status, code):
    api.status = status
    with pytest.raises(ChgError) as raised:
        post(api, "one")
    assert raised.value.code == code and TOKEN not in str(raised.value)


def test_a_redirect_to_another_server_does_not_take_the_token_along(api):
    with mock_github() as other:
        api.status, api.redirect = 307, f"{other.url}/repos/team/agents/issues/7/comments?page=1&per_page=1"
        with pytest.raises(ChgError) as raised:
            post(api, "one")
    # It would have listed its comments for the token.
    assert other.requests and raised.value.code == "comment-refused"


def test_bad_settings_are_refused_before_any_request(api):
    for settings, code in [
        ((api.url.replace("http", "ftp"), "team/agents", 7, TOKEN), "bad-api-url"),
        ((api.url, "team/..", 7, TOKEN), "bad-repository"),
        ((api.url, "team/agents", 7, ""), "no-token"),
    ]:
        with pytest.raises(ChgError) as raised:
            commenting.post(*settings, "one")
        assert raised.value.code == code
