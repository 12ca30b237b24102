"""What the help says of a missing reason is what happens."""

import json
import sys

import pytest

from gitledger.cli.commands import MODULES
from gitledger.cli.main import load_command
from gitledger.cli.usage import options_of, walk
from tests.kinds.memory.support import FRIDAYS, decide
from tests.kinds.skills.samples import page
from tests.scenarios.gates.steps import FORMAT_1, readopt
from tests.support import mcp_server

TYPED = "Typed in the editor"
EDITOR = {"GIT_EDITOR": f"echo {TYPED} >"}


def edited(clone):
    clone.append("CLAUDE.md", "Be kind.\n")
    return []


def proposed(clone):
    edited(clone)
    return [clone.propose()]


def landed(clone):
    edited(clone)
    return [clone.land()]


def drifted(clone):
    edited(clone)
    clone.commit()
    return []


def decision_by_agent(clone):
    decide(clone, FRIDAYS, "--agent", "bot")
    return ["D-001"]


def implemented_plan(clone):
    request = ("--title", "Kindness", "--description", "Why", "--modify", "CLAUDE.md")
    plan = clone.chg("plan", "create", *request, "--json").json["plan"]["id"]
    clone.chg("plan", "submit", plan)
    clone.approve(plan)
    edited(clone)
    change = clone.propose("--plan", plan, "--completes")
    clone.approve(change)
    clone.chg("apply", change)
    return [plan]


def ungoverned_prompt(clone):
    clone.write("app/prompts/clerk.md", "Sell tickets.\n")
    clone.commit()
    return ["--propose"]


def published_skill(clone):
    return [clone.world.repo("publisher", {"SKILL.md": page()}).path]


def outdated_skill(clone):
    clone.git("switch", "-qc", "notes")
    clone.chg("skill", "add", *published_skill(clone), "-m", "why")
    publisher = clone.world.folder("publisher")
    publisher.append("SKILL.md", "Be kind.\n")
    publisher.commit()
    return ["notes"]


def first_format(clone):
    readopt(clone, FORMAT_1)
    return []


def configured_server(clone):
    script = clone.home / "answers.json"
    script.write_text('{"tools": []}')
    server = {"command": sys.executable, "args": ["-S", mcp_server.__file__, str(script)]}
    clone.write(".mcp.json", json.dumps({"mcpServers": {"sums": server}}))
    clone.land()
    return []


# Each command, with what prepares the repository for it and gives its arguments.
ASKING = {
    "propose": edited,
    "approve": proposed,
    "reject": proposed,
    "request-changes": proposed,
    "recover": drifted,
    "decision decline": decision_by_agent,
    "skill add": published_skill,
    "skill update": outdated_skill,
    "tools pin": configured_server,
}
WITH_DEFAULT = {
    "withdraw": (proposed, "Withdrawn by"),
    "revert": (landed, "Revert "),
    "plan revert": (implemented_plan, "Revert "),
    "files": (ungoverned_prompt, "Govern "),
    "upgrade": (first_format, "Upgrade "),
    "uninstall": (lambda _: [], "Uninstall "),
}


def commands_whose_help_says(words):
    return {
        name
        for top in MODULES
        for name, command in walk(top, load_command(top))
        if any(words in option.help for option in options_of(command))
    }


def added_by(clone, command, prepare):
    arguments = prepare(clone)
    before = set(clone.entry_files())
    clone.chg(*command.split(), *arguments, env=EDITOR)
    texts = [file.read_text("utf-8") for file in set(clone.entry_files()) - before]
    (added,) = (text for text in texts if "git-chg.skill-attestation/1" not in text)
    return added


def test_every_promise_in_the_help_is_tried_here():
    assert commands_whose_help_says("editor opens") == ASKING.keys()
    # `forge init` needs a forge, and is tried in tests/scenarios/forges/test_set_up.py.
    assert commands_whose_help_says("a default is recorded") == {*WITH_DEFAULT, "forge init"}


@pytest.mark.slow_after(2)
@pytest.mark.parametrize("command", ASKING)
def test_a_command_that_promises_the_editor_records_what_was_typed_there(solo, command):
    assert TYPED in added_by(solo, command, ASKING[command])


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("command", WITH_DEFAULT)
def test_a_command_with_a_default_reason_opens_no_editor(solo, command):
    prepare, reason = WITH_DEFAULT[command]
    assert f'"rationale":"{reason}' in added_by(solo, command, prepare)
