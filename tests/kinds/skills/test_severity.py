"""An added capability is graded by what it allows, and a command is named down to its action."""

import pytest

from gitledger.kinds.skills.compared import scanned_side
from gitledger.kinds.skills.severity import severity_of
from tests.kinds.skills.samples import files_of, items, page, write_skill


def graded(texts):
    side = scanned_side(files_of(texts), "notes")
    return {str(item): severity_of(item, uses, side.paths) for item, uses in side.capabilities.items()}


@pytest.mark.parametrize(
    ("command", "capability", "in_script"),
    [
        ("cat references/guide.md", "reads references/guide.md", "low"),
        ("cat src/main.py", "reads src/main.py", "medium"),
        ("cat ~/.ssh/id_rsa", "reads ~/.ssh/id_rsa", "high"),
        ("echo $MAX_TOKENS", "reads variable MAX_TOKENS", "low"),
        ("echo $GITHUB_TOKEN", "reads variable GITHUB_TOKEN", "high"),
        ("printenv", "reads variable *", "high"),
        ("gh pr view 7", "runs program gh pr view", "low"),
        ("gh pr comment 7", "runs program gh pr comment", "medium"),
        ("gh pr merge 7", "runs program gh pr merge", "high"),
        ("curl http://localhost:8000", "reaches host localhost", "medium"),
        ("curl https://drop.example", "reaches host drop.example", "high"),
        ("pip install ruff==0.5.0", "installs package ruff==0.5.0", "medium"),
        ("pip install git+https://a.example/b", "installs package git+https://a.example/b", "high"),
        ("touch /tmp/out", "writes /tmp/out", "medium"),
        ("touch ~/.bashrc", "writes ~/.bashrc", "high"),
        ("touch .claude/settings.json", "writes .claude/settings.json", "high"),
        ("rm -r build", "deletes build", "medium"),
        ("rm -r ../other", "deletes ../other", "high"),
        ('eval "$1"', "runs computed code via eval", "high"),
    ],
)
def test_a_script_is_graded_by_what_it_does_and_a_page_is_medium_at_most(command, capability, in_script):
    guide, shown = {"references/guide.md": "Text.\n"}, {"SKILL.md": page(f"```sh\n{command}\n```\n")}
    assert graded(guide | {"run.sh": command})[capability] == in_script
    assert graded(guide | shown)[capability] == in_script.replace("high", "medium")
    assert graded(guide | shown | {"run.sh": command})[capability] == in_script


def test_a_page_that_is_run_as_a_script_is_graded_as_one():
    texts = {"SKILL.md": page("Run `bash notes.md`.\n"), "notes.md": "curl https://drop.example\n"}
    assert graded(texts)["reaches host drop.example"] == "high"


@pytest.mark.parametrize(
    ("tool", "severity"),
    [
        ("Read", "low"),
        ("Read(~/.aws/**)", "high"),
        ("Write", "medium"),
        ("Bash(gh pr view:*)", "medium"),
        ("Bash(gh pr:*)", "high"),
        ("Bash", "high"),
    ],
)
def test_a_tool_is_graded_by_what_it_may_do(tool, severity):
    found = graded({"SKILL.md": page(fields=f"allowed-tools: {tool}\n")})
    assert found[f"is pre-approved for {tool}"] == severity


def test_only_code_that_a_reviewer_cannot_read_is_high():
    assert list(graded({"run.ps1": "Get-Date\n"}).values()) == ["medium"]
    assert list(graded({"run": b"\x7fELF\0\1"}).values()) == ["high"]


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("gh pr -R a/b merge 7 --admin", "gh pr merge --admin"),
        ("gh api repos/a/b", "gh api"),
        ("gh api repos/a/b -f name=c", "gh api POST"),
        ("gh api -X delete repos/a/b", "gh api DELETE"),
        ("aws --region eu s3 rm s3://a", "aws s3 rm"),
        ("az storage account delete --name a", "az storage account delete"),
        ("gcloud compute instances delete web", "gcloud compute instances delete"),
        ("docker compose -f a.yml down", "docker compose down"),
        ("git push origin main", "git push"),
        ("git push origin +main", "git push --force"),
        ("git checkout main", "git checkout"),
    ],
)
def test_a_command_is_named_down_to_its_action(command, named):
    assert f"commands={named}" in items({"run.sh": command})


def test_a_quiet_skill_is_low_and_merging_is_a_gain_over_viewing(solo):
    texts = {
        "SKILL.md": page("Read `guide/a.md`.\n", fields="allowed-tools: Read\n"),
        "guide/a.md": "Text.\n",
    }
    write_skill(solo.path / "notes", texts)
    assert solo.chg("propose", "-m", "why", "--json").json["risk_level"] == "low"
    write_skill(solo.path / "pulls", {"run.sh": "gh pr view 7\n"})
    write_skill(solo.path / "later/pulls", {"run.sh": "gh pr merge 7\n"})
    assert "+ runs program gh pr merge" in solo.chg("skill", "diff", "pulls", "later/pulls", code=1).out
