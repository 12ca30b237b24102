import pytest
import typer
from typer.testing import CliRunner

from gitledger.cli.format_option import with_format
from gitledger.cli.views.view import View


def test_a_document_added_to_a_view_is_offered():
    view, app = View(print, list, {"shout": str.upper}), typer.Typer()

    @app.command()
    @with_format(view, text="plain")
    def greet(form: str = "plain"):
        view.show("hi", form=form)

    def printed(*words):
        return CliRunner().invoke(app, words).stdout

    assert printed() == printed("--format", "plain") == "hi\n"
    assert printed("--format", "shout") == "HI\n"
    assert printed("--format", "json") == '["h", "i"]\n'


@pytest.mark.parametrize(
    ("command", "choices", "takes_capitals"),
    [
        ("report", {"markdown", "csv"}, True),
        ("impact CLAUDE.md", {"terminal", "markdown", "json", "yaml"}, True),
        ("skill diff HEAD HEAD", {"text", "markdown", "json"}, False),
    ],
)
def test_each_command_has_its_own_choices_and_rule_on_case(solo, command, choices, takes_capitals):
    words = [*command.split(), "--format"]
    assert set(solo.chg("__complete", *words, "").out.split()) == choices
    solo.chg(*words, "markdown")
    solo.chg(*words, "MARKDOWN", code=0 if takes_capitals else 2)
    solo.chg(*words, "pdf", code=2)
