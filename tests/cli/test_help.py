import re
import sys

import pytest

from gitledger.cli.commands import GROUPS, MODULES
from gitledger.cli.overview import PURPOSES


@pytest.fixture
def anywhere(world):
    return world.folder("anywhere")


def listed(text):
    return re.findall(r"(?m)^  ([a-z-]+)  +[A-Z]", text)


def test_a_newcomer_sees_twelve_commands_and_the_way_to_the_rest(anywhere):
    shown = anywhere.chg("-h").out
    twelve = "init status propose review approve reject apply show forge scan verify demo"
    assert sorted(listed(shown)) == sorted(twelve.split())
    assert "git chg help --all" in shown
    assert [anywhere.chg(*words).out for words in ([], ["help"], ["--help"])] == [shown] * 3


def test_all_lists_every_command_in_its_group(anywhere):
    shown = anywhere.chg("help", "--all").out
    assert listed(shown) == list(MODULES) == list(PURPOSES)
    assert all(f"\n{title}\n  {next(iter(names))} " in shown for title, names in GROUPS.items())
    assert max(map(len, shown.splitlines())) <= 80
    assert anywhere.chg("__complete", "help", "--a").out == "--all\n"


@pytest.mark.parametrize("words", [["-h"], ["help", "--all"]])
def test_a_list_imports_no_command(anywhere, words):
    imported = anywhere.run(sys.executable, "-v", "-m", "gitledger", *words).err
    assert "import 'gitledger.cli.overview'" in imported
    assert "import 'gitledger.cli.commands." not in imported and "import 'typer" not in imported


@pytest.mark.slow
def test_every_command_explains_itself(anywhere):
    for name in MODULES:
        assert f"Usage: git chg {name} " in anywhere.chg("help", name).out


@pytest.mark.parametrize(("word", "advice"), [("aprove", "git chg approve"), ("zzz", "git chg help --all")])
def test_an_unknown_command_gets_advice(anywhere, word, advice):
    for words in ([word], ["help", word]):
        refused = anywhere.chg(*words, code=2)
        assert refused.codes == {"unknown-command"} and advice in refused.err
