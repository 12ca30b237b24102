"""The shortcuts that keep start-up short give what the long way gives."""

import importlib
import itertools
import sys

import pytest
from typer.utils import get_params_from_function

from gitledger.cli import shortcut
from gitledger.cli.commands import MODULES
from gitledger.cli.loading import load_command


def function_of(name):
    app = importlib.import_module(f"gitledger.cli.commands.{MODULES[name]}").app
    return next(one.callback for one in app.registered_commands if one.name == name)


@pytest.mark.parametrize("name", sorted(shortcut.COMMANDS))
def test_a_plain_command_line_is_read_as_typer_reads_it(name):
    command, function = load_command(name), function_of(name)
    defaults = {key: one.default.default for key, one in get_params_from_function(function).items()}
    spellings = [
        word for one in command.params for word in (*one.opts, *one.secondary_opts) if word[0] == "-"
    ]
    words = [*spellings, "text", "", "-", "--", "-h", "--js", "--json=1"]
    lines = [[*start, *pair] for start in ([], ["id"]) for pair in itertools.product(words, repeat=2)]
    taken = 0
    for line in [[], ["id"], *lines]:
        if (values := shortcut.plain_values(function, line)) is not None:
            by_typer = command.make_context(name, list(line)).params
            spelt = {
                key: list(value) or None if type(value) is tuple else value for key, value in by_typer.items()
            }
            assert defaults | values == spelt, line
            taken += 1
    assert taken


@pytest.mark.parametrize("line", [[], ["a", "b"], ["a", "-m"], ["a", "-h"], ["a", "--nonsense"]])
def test_a_mistake_is_left_to_typer(line):
    assert shortcut.plain_values(function_of("approve"), line) is None


def test_everyday_commands_import_no_slow_library(solo):
    def imported(*arguments):
        done = solo.run(sys.executable, "-X", "importtime", "-m", "gitledger", *arguments)
        return {line.rpartition("|")[2].strip() for line in done.err.splitlines()}

    solo.append("CLAUDE.md", "Be kind.\n")
    signing = imported("propose", "-m", "why")
    signing |= imported("approve", solo.chg("list", "--json").json[-1]["change_id"], "-m", "fine")
    reading = imported("status")
    assert "pygit2" in signing & reading
    assert not (signing | reading) & {"filelock", "openai", "pydantic", "rich", "yaml"}
    assert not reading & {"cryptography", "gitledger.git.writer", "gitledger.scan.engine"}
