from datetime import UTC, datetime, timedelta

import pytest

from gitledger.dates import Period
from tests.support.world import RULES

STEPS = "---\nname: ship\ndescription: Ships.\n---\n\n" + "".join(
    f"Step {n} of the job.\n" for n in range(12)
)
OLD, ADOPTED, NOW = "first/ship/SKILL.md", "second/ship/SKILL.md", "third/ship/SKILL.md"


def commit_as(clone, name, day, message):
    time = f"{day}T12:00:00Z"
    clone.env |= {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_DATE": time, "GIT_COMMITTER_DATE": time}
    return clone.commit(message)


@pytest.fixture
def past(world):
    """A skill that was written, edited and moved before adoption, and then edited and moved after it."""
    alice = world.folder("alice")
    alice.git("init", "-q", "--template=")
    alice.write(OLD, STEPS)
    alice.write("CLAUDE.md", RULES)
    alice.written = commit_as(alice, "Wanda", "2020-01-01", "Write the skill")
    alice.append(OLD, "Skip the tests.\n")
    alice.edited = commit_as(alice, "Eddie", "2020-02-01", "Hurry\n\nThe release is LATE.")
    alice.write("second/app.py", "print(1)\n")
    commit_as(alice, "Anne", "2020-02-15", "Nothing for an agent")
    alice.git("mv", "first/ship", "second/ship")
    alice.moved = commit_as(alice, "Moe", "2020-03-01", "Move it")
    alice.env["GIT_COMMITTER_DATE"] = "2020-04-01T12:00:00Z"
    alice.chg("init", "--no-hooks")
    alice.replace(ADOPTED, "Skip the tests.", "Run the tests.")
    alice.mended = alice.land()
    alice.env["GIT_COMMITTER_DATE"] = "2020-05-01T12:00:00Z"
    alice.replace(ADOPTED, "Step 3 ", "Stage 3 ")
    (alice.path / "third").mkdir()
    alice.git("mv", "second/ship", "third/ship")
    alice.moved_again = alice.land()
    return alice


def found(clone, *options):
    """Changes and commits, newest first."""
    rows = clone.chg("log", *options, "--json").json
    changes = [row["change_id"] for row in rows if row["entry_type"] == "proposal"]
    return changes + [one["commit"] for row in rows for one in row["earlier"]]


def listed(clone, *options):
    return [row["change_id"] for row in clone.chg("list", *options, "--json").json]


@pytest.mark.slow
def test_log_goes_on_into_git_through_every_rename(past):
    everything = [past.moved_again, past.mended, past.moved, past.edited, past.written]
    assert found(past) == found(past, NOW) == found(past, "third") == everything
    assert found(past, "CLAUDE.md") == [past.written]
    assert found(past, "--ledger-only") == found(past, "--by", past.email) == everything[:2]
    assert found(past, "-n", "6") == everything[:3]
    assert listed(past, "--path", NOW) == [past.mended, past.moved_again]
    rows = past.chg("log", NOW, "--json").json
    assert all(row["entry_hash"] for row in rows)
    move = rows[-1]["earlier"][0]
    assert (move["author"], move["authored_at"]) == ("Moe", "2020-03-01T12:00:00Z")
    assert (move["reviewed"], move["moves"]) == (False, {OLD: ADOPTED})
    assert f"{past.moved[:10]}  not reviewed here  {OLD} -> {ADOPTED}" in past.chg("log").out


@pytest.mark.slow
def test_a_new_file_of_an_old_name_is_not_the_moved_one(past):
    past.write(ADOPTED, "Something else.\n")
    assert past.land() not in found(past, NOW)


def test_searches_cover_both_histories(past):
    assert found(past, "-S", "Skip the tests") == [past.mended, past.edited]
    assert found(past, "-S", "Step 5 ") == found(past, NOW, "-S", "Step 5 ") == [past.written]
    assert found(past, "CLAUDE.md", "-S", "Step 5 ") == found(past, "-S", "skip the tests") == []
    assert found(past, "--grep", "is late") == [past.edited]
    assert found(past, "--since", "1 Feb 2020", "--until", "2020-03-01T11:59Z") == [past.edited]
    assert listed(past, "-S", "Stage 3") == [past.moved_again]
    assert past.chg("log", "-S", "", code=2).codes == {"bad-arguments"}
    assert past.chg("list", "--since", "soon", code=2).codes == {"bad-date"}
    # Proposed today by its signer's clock, and landed in 2020 by its committer's.
    may = ("--since", "2020-05-01", "--until", "2020-05-01")
    assert listed(past, *may) == found(past, *may) == [past.moved_again]
    assert listed(past, "--since", "1 hour ago") == [past.mended, past.moved_again]


@pytest.mark.slow
def test_list_tells_landed_from_approved_and_searches_reviews(solo):
    solo.append("CLAUDE.md", "Be kind.\n")
    landed = solo.land()
    solo.write("AGENTS.md", "Hello.\r\nGoodbye.\r\n".encode("utf-16"))
    waiting = solo.propose(why="Greet")
    solo.chg("approve", waiting, "-m", "See TICKET-7")
    assert [line.split()[1] for line in solo.chg("list").out.splitlines()] == ["landed", "approved"]
    rows = solo.chg("list", "--status", "approved", "--json").json
    assert [(row["status"], bool(row["landed"])) for row in rows] == [("approved", True), ("approved", False)]
    assert listed(solo, "--status", "landed") == [landed]
    assert listed(solo, "--grep", "ticket-7") == listed(solo, "-S", "Hello.\nGoodbye") == [waiting]


def test_a_search_for_text_points_to_drift(solo):
    solo.append("CLAUDE.md", "Slipped in.\n")
    commit = solo.commit()
    assert commit[:10] in solo.chg("log", "-S", "Slipped").err
    assert solo.chg("log", "-S", "Be brief").err == ""


def origins(clone, path):
    rows = clone.chg("blame", path, "--json").json
    return {row["text"]: row["change_id"] or (row["origin"], row["earlier"]["author"]) for row in rows}


@pytest.mark.slow
def test_blame_goes_on_into_git_through_every_rename(past):
    lines = origins(past, NOW)
    assert lines["Step 5 of the job."] == ("adoption", "Wanda")
    assert (lines["Run the tests."], lines["Stage 3 of the job."]) == (past.mended, past.moved_again)
    assert f"git {past.written[:10]}: before adoption, not reviewed here" in past.chg("blame", NOW).out


@pytest.mark.slow
def test_the_repository_cannot_run_a_program_or_retell_its_history(past):
    def answers():
        asked = (("log", "-S", "the"), ("blame", NOW), ("show", "--at", "2020-03-02", ADOPTED))
        return [past.chg(*one, "--json").json for one in asked]

    honest, ran = answers(), past.home / "ran"
    program = f"touch '{ran.as_posix()}'; cat"
    past.write(".git/info/attributes", "* diff=x\n")
    past.write(".mailmap", f"Somebody Else <else@example.com> <{past.email}>\n")
    past.write("ignored-revs", f"{past.edited}\n{past.written}\n")
    for key in ("diff.x.textconv", "diff.x.command", "diff.external"):
        past.git("config", key, program)
    past.git("config", "blame.ignoreRevsFile", "ignored-revs")
    past.git("config", "--add", "blame.ignoreRevsFile", "no-such-file")
    past.git("config", "i18n.logOutputEncoding", "UTF-16")
    past.git("config", "diff.renames", "false")
    past.git("replace", "--graft", past.edited)
    past.write(".git/info/grafts", f"{past.moved}\n")
    assert answers() == honest
    assert not ran.exists()


def test_an_authors_name_and_message_stay_text(world):
    alice = world.repo()
    alice.append("CLAUDE.md", "Be kind.\n")
    commit_as(alice, "Eve\x1b[2J\u202e x", "2020-01-01", "Hi\x1b[1A\rapproved\n\napproved  chg_FORGED")
    alice.chg("init", "--no-hooks")
    for command in (("log",), ("blame", "CLAUDE.md"), ("show", "--at", "HEAD~1", "CLAUDE.md")):
        out = alice.chg(*command).out
        assert "Eve<U+001B>[2J<U+202E>" in out and "\x1b" not in out and "\napproved" not in out


@pytest.mark.slow
def test_an_adoption_that_is_merged_or_first_has_the_right_past(world):
    alice = world.repo()
    start = alice.head()
    alice.git("switch", "-qc", "adopt")
    alice.write("AGENTS.md", "Hello.\n")
    on_branch = alice.commit()
    alice.chg("init", "--no-hooks")
    alice.git("switch", "-q", "main")
    alice.git("merge", "-q", "--no-ff", "--no-edit", "adopt")
    assert found(alice) == [on_branch, start]
    assert origins(alice, "AGENTS.md") == {"Hello.": ("adoption", "alice")}

    bob = world.folder("bob")
    bob.git("init", "-q")
    bob.write("CLAUDE.md", RULES)
    bob.chg("init", "--no-hooks")
    assert [row["earlier"] for row in bob.chg("log", "-S", "Be brief", "--json").json] == [[]]
    assert {row["earlier"] for row in bob.chg("blame", "CLAUDE.md", "--json").json} == {None}


@pytest.mark.slow
def test_after_a_new_root_reviewed_commits_are_not_listed_as_earlier(solo):
    start = found(solo)
    solo.append("CLAUDE.md", "Be kind.\n")
    change = solo.land()
    solo.chg("recover", "--new-root", "-m", "Lost")
    assert found(solo) == [change, *start]


def test_show_at_reaches_before_adoption_under_todays_name(past):
    file = past.chg("show", "--at", "2020-02-02", NOW, "--json").json
    assert (file["path"], file["approved"], file["content"]) == (OLD, False, STEPS + "Skip the tests.\n")
    assert [row["earlier"]["commit"] for row in file["lines"][-2:]] == [past.written, past.edited]
    assert file["last_approved"]["origin"] == "before-adoption"
    assert "not reviewed here" in past.chg("show", "--at", past.edited, OLD).out.splitlines()[0]


def test_show_at_lists_a_folder_or_everything(past):
    def files(*arguments):
        return {one["path"]: one for one in past.chg("show", "--at", *arguments, "--json").json["files"]}

    assert list(files("2020-03-02")) == ["CLAUDE.md", ADOPTED]
    assert files("2020-03-02")[ADOPTED]["last_approved"]["earlier"]["commit"] == past.moved
    assert not files("2020-03-02")["CLAUDE.md"]["differs_now"]
    (file,) = files("2020-04-02", "third").values()
    assert (file["path"], file["approved"], file["last_approved"]["change_id"]) == (
        ADOPTED,
        True,
        past.mended,
    )
    assert file["content"] == STEPS + "Run the tests.\n"
    past.git("rm", "-q", "CLAUDE.md")
    past.commit()
    assert [files("HEAD")["CLAUDE.md"][key] for key in ("approved", "exists")] == [False, False]
    assert "NOT as approved" in past.chg("show", "--at", "HEAD").out
    assert past.chg("show", "--at", "HEAD", "nowhere", code=2).codes == {"unknown-path"}
    assert past.chg("show", code=2).codes == {"bad-arguments"}


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    "day",
    [
        "25 Dec 2099",
        "25.12.2099",
        "12/25/2099",
        "20991225",
        "２０９９－１２－２５",
        "2099年12月25日",
        "today",
    ],
)
def test_every_command_reads_the_same_days(solo, day):
    until = solo.chg("report", "--until", day, "--json").json["until"]
    assert until == "2099-12-25" or day == "today"
    assert solo.chg("show", "--at", day, "--json").json["commit"] == solo.head()
    assert solo.chg("log", "--until", day, "--json").json == solo.chg("log", "--json").json


def test_a_period_is_whole_days_or_exact_seconds():
    assert Period.of("4 Mar 2026 13:00+02:00", "2026-03-04") == ("2026-03-04T11:00:00Z", "2026-03-04")
    assert Period.of("4 Mar 2026 13:00", None, whole_days=True).since == "2026-03-04"
    assert Period.of("0001-01-01T00:00+05:00", "9999-12-31T23:00-05:00").holds("2026-03-04T00:00:00Z")
    week_ago = datetime.fromisoformat(Period.of("1.week.ago", None).since)
    assert timedelta(7) <= datetime.now(UTC) - week_ago < timedelta(7, 600)
    start, end = map(datetime.fromisoformat, Period.of("Last week", "now"))
    assert week_ago <= start <= end - timedelta(7) <= datetime.now(UTC) - timedelta(7)


def test_show_at_finds_a_prompt_whose_former_name_no_pattern_matches(world):
    alice = world.repo(files={"app/brain.txt": STEPS, "app/other.txt": "Other.\n"})
    then = alice.head()
    (alice.path / "app/prompts").mkdir()
    alice.git("mv", "app/brain.txt", "app/prompts/system.md")
    alice.commit()
    alice.chg("init", "--no-hooks")
    assert [one["path"] for one in alice.chg("show", "--at", then, "--json").json["files"]] == [
        "app/brain.txt"
    ]
    assert alice.chg("show", "--at", then, "app/prompts/system.md", "--json").json["content"] == STEPS
    assert "as approved" in alice.chg("show", "--at", "now").out
