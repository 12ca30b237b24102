import shutil
from pathlib import Path

import pytest

from tests.cli.screen import Screen

GIT_FOR_BASH = Path("/usr/share/bash-completion/completions/git")


def offered(clone, *words):
    return clone.chg("__complete", *words).out.split()


@pytest.fixture
def landed_and_open(solo):
    solo.append("CLAUDE.md", "One.\n")
    landed = solo.land()
    solo.append("CLAUDE.md", "Two.\n")
    return landed, solo.propose()


def test_commands_options_and_choices(solo):
    assert offered(solo, "req") == offered(solo, "help", "req") == ["request-changes"]
    assert offered(solo, "hooks", "") == ["install", "uninstall", "report"]
    assert offered(solo, "approve", "--su") == ["--supersedes"]
    assert offered(solo, "scan", "--fail-on", "h") == ["high"]
    assert offered(solo, "list", "--status=app") == ["--status=approved"]
    assert offered(solo, "agent", "install", "co") == ["codex", "copilot"]
    assert "CHG-PI-001" in offered(solo, "rules", "chg-pi")
    assert offered(solo, "propose", "") == offered(solo, "approve", "-m", "") == []


def test_each_command_is_offered_the_ids_that_it_can_use(solo, landed_and_open):
    landed, waiting = landed_and_open
    assert offered(solo, "show", "") == [landed, waiting]
    assert offered(solo, "approve", "-m", "why", "chg") == [waiting]
    assert offered(solo, "revert", "") == [landed]
    assert offered(solo, "apply", "") == []
    solo.approve(waiting)
    assert offered(solo, "apply", "") == [waiting]
    solo.chg("plan", "create", "--title", "T", "--description", "D", "--add", "search")
    plans = [plan["id"] for plan in solo.chg("plan", "list", "--json").json]
    assert offered(solo, "plan", "show", "") == offered(solo, "propose", "--plan", "") == plans


def test_the_ids_of_decisions_and_statements(solo):
    solo.chg("decision", "add", "Use tabs", "-m", "Indent with tabs.", "--source", "Alice")
    solo.chg("journal", "add", "--doc", "spec", "--item", "C-04", "--kind", "comment", "-m", "Why?")
    assert offered(solo, "decision", "show", "d") == ["D-001"]
    assert offered(solo, "journal", "item", "") == ["C-04"]


def test_nothing_is_offered_that_a_shell_would_run(solo):
    solo.git("branch", "$(id)")
    assert offered(solo, "verify", "") == ["main"]


def test_it_is_silent_where_it_cannot_help(world):
    for words in (["show", ""], ["nonsense", ""]):
        assert world.folder("nowhere").chg("__complete", *words).text == ""


def completes(screen, typed, wanted):
    """Presses Tab, and has the shell itself say what the line became."""
    screen.type(f"{typed}\t\x01printf '<%s>' \n")
    screen.expect("".join(f"<{word}>" for word in wanted.split()))


@pytest.mark.slow
def test_in_real_bash(solo, landed_and_open):
    if not GIT_FOR_BASH.exists():
        pytest.skip("git's completion for bash is not installed")
    with Screen(solo, "--norc", "-i", program="bash") as bash:
        bash.type(f'. {GIT_FOR_BASH}; eval "$(git chg completion bash)"; echo re""ady\n')
        bash.expect("ready")
        completes(bash, "git chg appr\t", f"git chg approve {landed_and_open[1]}")
        completes(bash, "git-chg revert ", f"git-chg revert {landed_and_open[0]}")
        completes(bash, "git-chg list --status=appr", "git-chg list --status=approved")
        completes(bash, "git chg list --risk=hi", "git chg list --risk=high")
        completes(bash, "git chg propose CLA", "git chg propose CLAUDE.md")
        bash.type("cd ..\n")
        completes(bash, "git -C alice chg reject ", f"git -C alice chg reject {landed_and_open[1]}")


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not installed")
def test_in_real_zsh(solo, landed_and_open):
    with Screen(solo, "-f", "-i", program="zsh") as zsh:
        zsh.type(
            'bindkey -e; autoload compinit; compinit -uD; eval "$(git chg completion zsh)"; echo re""ady\n'
        )
        zsh.expect("ready")
        completes(zsh, "git chg appr\t", f"git chg approve {landed_and_open[1]}")
        completes(zsh, "git-chg revert ", f"git-chg revert {landed_and_open[0]}")


@pytest.mark.skipif(not shutil.which("fish"), reason="fish is not installed")
def test_in_real_fish(solo, landed_and_open):
    script = solo.home / ".config/fish/completions/git-chg.fish"
    script.parent.mkdir(parents=True)
    script.write_text(solo.chg("completion", "fish").out)
    for line in ("git chg approve ", "git-chg approve "):
        assert solo.run("fish", "-c", f"complete -C '{line}'").out.split() == [landed_and_open[1]]
