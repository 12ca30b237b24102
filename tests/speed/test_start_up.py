"""The shortcuts that keep start-up short give what the long way gives."""

import importlib
import itertools
import subprocess
import sys

import pytest
from cryptography.hazmat.primitives.serialization import load_ssh_private_key
from typer.utils import get_params_from_function

from gitledger.cli import shortcut
from gitledger.cli.commands import MODULES
from gitledger.cli.main import load_command
from gitledger.git.plain_key import read_plain_key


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
    modules = imported("propose", "-m", "why") | imported("status")
    modules |= imported("approve", solo.chg("list", "--json").json[-1]["change_id"], "-m", "fine")
    assert "pygit2" in modules
    assert not modules & {"pydantic", "rich", "cryptography", "yaml"}


def new_key(folder, *options):
    subprocess.run(["ssh-keygen", "-q", "-f", folder / "key", *options], check=True)
    return (folder / "key").read_text()


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_plain_key_signs_as_cryptography_does(tmp_path, line_end):
    text = new_key(tmp_path, "-t", "ed25519", "-N", "")
    key = read_plain_key(text.replace("\n", line_end))
    assert key.sign(b"entry") == load_ssh_private_key(text.encode(), None).sign(b"entry")
    assert (tmp_path / "key.pub").read_text().startswith(key.openssh_public + " ")


@pytest.mark.parametrize("options", [("-t", "ed25519", "-N", "secret", "-a", "1"), ("-t", "ecdsa", "-N", "")])
def test_any_other_key_is_left_to_ssh_keygen(tmp_path, options):
    assert read_plain_key(new_key(tmp_path, *options)) is None


def test_a_damaged_key_is_no_plain_key(tmp_path):
    lines = new_key(tmp_path, "-t", "ed25519", "-N", "").split("\n")
    in_the_seed = lines[4][:15] + ("A" if lines[4][15] != "A" else "B") + lines[4][16:]
    assert read_plain_key("\n".join([*lines[:4], in_the_seed, *lines[5:]])) is None
    assert read_plain_key("\n".join([*lines[:3], *lines[-2:]])) is None
