"""The actions on each kind of record, called as another front end would: from outside the repository."""

import sys
import textwrap

import pytest

SKILL = "---\nname: notes\ndescription: Keeps notes.\n---\nWrite it down.\n"


def python_elsewhere(clone, script, *arguments):
    """The script's `folder` is the clone."""
    start = "import pathlib, sys\nfolder = pathlib.Path(sys.argv[1])\n"
    done = clone.at(clone.home).run(sys.executable, "-c", start + textwrap.dedent(script), *arguments)
    assert done.err == ""
    return done.out.splitlines()


@pytest.mark.slow
def test_each_action_works_on_the_folder_that_it_is_given_and_prints_nothing(solo):
    solo.write("skills/notes/SKILL.md", SKILL)
    solo.land()
    script = """
        from gitledger.actions import completion, exchange, impact, journal, plan, site
        from gitledger.actions.memory import decisions, questions
        from gitledger.actions.skills import asking, attest
        from gitledger.kinds.memory.decide import Wording

        digest = attest.attest(folder, everything=True).entries[0]["digest"]
        print(asking.look_up(folder, digest)["names"], asking.verify(folder).report.problems)
        print(asking.compare(folder, digest, "HEAD:skills/notes").gains)
        print(decisions.add(folder, Wording("Tabs", "Use tabs.", "Alice")).decision.id)
        print(questions.add(folder, "How wide?").questions[0].id)
        journal.add(folder, {"doc": "spec", "item": "C-01", "kind": "added", "now": "Log in."})
        print(completion.names(folder, "item"))
        drafted = plan.create(folder, "Search", "Find things.", {"add": ["search"]})
        print(plan.find(folder, drafted.plan["id"]).plan["status"], bool(impact.impact(folder, "CLAUDE.md")))
        exported = exchange.export(folder, pathlib.Path("out"))
        print("history/ledger.jsonl" in exported.files)
        print(exchange.import_records(folder, exported.destination).records)
        print(site.build(folder, pathlib.Path("site")).problems)
    """
    printed = python_elsewhere(solo, script, solo.path)
    assert printed == ["['notes'] []", "False", "D-001", "Q-001", "['C-01']", "draft True", "True", "0", "0"]


def test_only_a_person_names_a_document_by_its_path_from_a_subfolder(solo):
    solo.write("docs/spec.md", "C-01: Log in.\n")
    solo.chg("journal", "package", "docs/spec.md")
    assert solo.at("docs").chg("journal", "last-handoff", "--doc", "spec.md", "--json").json["date"]
    script = """
        from gitledger.actions.journal import last_handoff

        print([bool(last_handoff(folder, doc)) for doc in ("spec.md", "docs/spec.md")])
    """
    assert python_elsewhere(solo, script, solo.path / "docs") == ["[False, True]"]


@pytest.mark.slow
def test_scanning_and_hashing_a_skill_load_no_git_library(solo):
    solo.write("notes/SKILL.md", SKILL)

    def loads_pygit2(*words):
        done = solo.run(sys.executable, "-X", "importtime", "-m", "gitledger", "skill", *words)
        return "pygit2" in {line.rpartition("|")[2].strip() for line in done.err.splitlines()}

    assert not loads_pygit2("scan", "notes") and not loads_pygit2("hash", "notes")
    assert loads_pygit2("show", "notes")
