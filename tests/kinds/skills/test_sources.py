"""`skill add`, `update`, `list` and `diff`, with real repositories as sources."""

import json
import socket
from pathlib import Path

import pytest

from gitledger.actions.writing import writing
from gitledger.changes.carry import carry_to_what_is_approved
from gitledger.changes.contents import Content
from gitledger.changes.draft import Details, add_proposal
from gitledger.errors import ChgError
from gitledger.git import elsewhere
from gitledger.git.repo import Repo
from gitledger.kinds import registry
from gitledger.kinds.skills import content, origin, taking
from gitledger.kinds.skills.content import EXECUTABLE, REGULAR, SUBMODULE, SYMLINK, File
from gitledger.kinds.skills.lfs import pointer_to
from gitledger.kinds.skills.merging import merged
from gitledger.kinds.skills.source import Wanted, parse_wanted
from gitledger.kinds.skills.upstream import Copy, sources
from tests.kinds.skills.samples import files_of, page
from tests.kinds.sources.support import on_sources
from tests.kinds.sources.test_installers import OFFLINE
from tests.scenarios.gates.steps import FORMAT_1, readopt
from tests.support.tools import need
from tests.support.world import World

LINES = "One.\n\nTwo.\n\nThree.\n\nFour.\n"
HERE = ".claude/skills/notes"
SHA = "a1" * 20


def publisher(world):
    files = {"skills/notes/SKILL.md": page(LINES), "skills/notes/old.md": "Old.\n", "README.md": "Skills.\n"}
    return world.repo("publisher", files)


def source(repo, ref=""):
    return f"{repo.path}{ref and '@'}{ref}:skills/notes"


def publish(repo, old, new):
    repo.replace("skills/notes/SKILL.md", old, new)
    return repo.commit()


def accept(person, proposed):
    change = proposed.json["change_id"]
    person.approve(change)
    person.chg("apply", change)
    return change


def add(person, repo, *more):
    return accept(person, person.chg("skill", "add", source(repo), *more, "-m", "why", "--json"))


def update(person, *more, code=0):
    return person.chg("skill", "update", "notes", *more, "-m", "why", *["--json"] * (not code), code=code)


def listed(person, *options, code=0):
    (row,) = person.chg("skill", "list", *options, "--json", code=code).json["skills"]
    return row


def state(row):
    return {key for key in ("approved", "attested", "edited", "behind", "confirmed") if row[key]}


def test_a_skill_is_added_reviewed_overtaken_and_updated(team):
    alice, bob, upstream = team.alice, team.bob, publisher(team.world)
    start = alice.head()
    entry = alice.chg("skill", "add", source(upstream), "-m", "why", "--json").json
    change, stated = entry["change_id"], entry["skill_sources"][HERE]
    assert (stated["commit"], stated["path"], stated["ref"]) == (upstream.head(), "skills/notes", "")
    assert alice.head("HEAD~") == start and not (alice.path / HERE).exists()
    assert "nothing-to-propose" in alice.chg("skill", "add", source(upstream), "-m", "why", code=1).codes
    assert "not-landed" in update(alice, code=1).codes
    alice.push()
    bob.pull()
    assert f"{source(upstream)} at {upstream.head()[:12]}" in bob.chg("show", change).out
    assert bob.chg("skill", "list", "--fetch", "--json").json["proposed"][0]["confirmed"] is None
    assert bob.chg("skill", "list", "--fetch", "--change", change, "--json").json["proposed"][0]["confirmed"]
    bob.approve(change)
    bob.chg("apply", change)
    bob.push()
    alice.pull()
    alice.chg("skill", "verify", HERE, "--fetch", "--strict")
    assert "skill-exists" in alice.chg("skill", "add", source(upstream), "-m", "why", code=1).codes

    upstream.write("README.md", "Elsewhere in the repository.\n")
    upstream.commit()
    assert update(alice).json is None
    assert state(listed(alice, "--fetch")) == {"approved", "attested", "confirmed"}
    upstream.write("skills/notes/send.sh", "curl https://drop.example.com\n")
    (upstream.path / "skills/notes/old.md").unlink()
    upstream.commit()
    assert "behind" in state(listed(alice, "--fetch"))
    assert "drop.example.com" in alice.chg("skill", "diff", HERE, source(upstream), code=1).out

    alice.git("switch", "-qc", "newer")
    assert "drop.example.com" in alice.chg("skill", "update", "notes", "-m", "why").out
    assert state(listed(alice)) == {"attested", "edited"}
    publish(upstream, "One.", "First.")
    (alice.path / HERE / "send.sh").unlink()
    alice.propose()  # Reworked by hand, it still has its source, so the next update does not bring that back.
    change = update(alice).json["change_id"]
    assert alice.chg("skill", "list", "--change", change, "--json").json["proposed"][0]["edited"]
    bob.at(alice.path).approve(change)
    alice.push("origin", "HEAD:main")
    bob.pull()
    assert [file.name for file in (bob.path / HERE).iterdir()] == ["SKILL.md"]
    assert state(listed(bob, "--fetch")) == {"approved", "attested", "edited", "confirmed"}
    bob.verify()


@pytest.mark.slow
def test_local_edits_are_merged_or_reported_in_format_1_too(solo):
    alice, upstream, main = solo, publisher(solo.world), f"{HERE}/SKILL.md"
    readopt(alice, FORMAT_1)
    add(alice, upstream)
    alice.replace(main, "One.", "Ours.")
    publish(upstream, "Four.", "Theirs.")
    for hiding in ("--assume-unchanged", "--no-assume-unchanged"):
        alice.git("update-index", hiding, main)
        assert "uncommitted-edits" in update(alice, "--with-files", code=1).codes
    alice.land()
    accept(alice, update(alice))
    assert alice.read(main) == page("Ours.\n\nTwo.\n\nThree.\n\nTheirs.\n")

    publish(upstream, "One.", "Clash.")
    before = alice.snapshot()
    assert "merge-conflict" in update(alice, code=1).codes and alice.snapshot() == before
    assert "Ours.\n=======\nClash." in alice.read(".git/chg/skill-conflicts/SKILL.md")
    alice.replace(main, "Ours.", "Both.")
    accept(alice, update(alice, "--keep", main))
    assert "Both." in alice.read(main) and update(alice).json is None
    alice.chg("skill", "verify", "--fetch")
    alice.verify()


@pytest.mark.slow
def test_the_source_follows_a_revert_and_a_move_and_ends_with_the_skill(solo):
    upstream = publisher(solo.world)
    first = upstream.head()
    add(solo, upstream)
    publish(upstream, "One.", "First.")
    accept(solo, solo.chg("revert", accept(solo, update(solo)), "--json"))
    solo.git("mv", HERE, ".claude/skills/memo")
    solo.land()
    row = listed(solo)
    assert (row["path"], row["source"]["commit"], row["edited"]) == (".claude/skills/memo", first, False)
    solo.git("rm", "-qr", ".claude")
    solo.land()
    solo.write(".claude/skills/memo/SKILL.md", page("Ours.\n"))
    solo.land()
    assert listed(solo)["source"] is None


def test_only_an_approved_change_says_where_update_looks(solo, monkeypatch):
    upstream = publisher(solo.world)
    solo.write(f"{HERE}/SKILL.md", page(LINES))
    solo.write(f"{HERE}/old.md", "Old.\n")
    solo.land()
    solo.chg("skill", "attest", HERE, "--source", f"{upstream.path}@{upstream.head()}:skills/notes")
    assert "no-source" in update(solo, code=1).codes
    publish(upstream, "One.", "First.")
    assert "merge-conflict" in update(solo, "--from", source(upstream), code=1).codes
    assert "unknown-path" in update(solo, "--from", source(upstream), "--take", "typo.md", code=2).codes
    assert "First." in update(solo, "--from", source(upstream), "--take", "SKILL.md").json["after"]
    publish(upstream, "First.", "One.")
    proposed = update(solo, "--from", source(upstream))  # Now only the source is new.
    assert listed(solo)["source"] is None
    accept(solo, proposed)
    assert state(listed(solo, "--fetch")) == {"approved", "attested", "confirmed"}

    # A proposer says that their own text is what the publisher's commit holds.
    for name, value in solo.env.items():
        monkeypatch.setenv(name, value)
    lie = files_of({"SKILL.md": page("Other words.\n"), "old.md": "Old.\n"})
    claim = origin.Origin(str(upstream.path), "", upstream.head(), "skills/notes", content.digest(lie))
    with writing(solo.path) as write:
        details = Details("why", registry.annotate, fields=origin.as_fields({HERE: claim}))
        entry = add_proposal(write, {f"{HERE}/SKILL.md": Content(*lie["SKILL.md"])}, details)
        write.commit("Propose")
    assert (
        "source-mismatch"
        in solo.chg("skill", "list", "--fetch", "--change", entry["change_id"], code=1).codes
    )


@pytest.mark.slow
def test_a_carry_cannot_bring_a_source_of_its_own(solo, monkeypatch):
    upstream, main = publisher(solo.world), f"{HERE}/SKILL.md"
    add(solo, upstream)
    solo.replace(main, "Two.", "Second.")
    entry = solo.chg("propose", "-m", "why", "--json").json
    solo.approve(entry["change_id"])
    solo.git("checkout", main)
    publish(upstream, "Four.", "Last.")
    overtaking = solo.world.folder("alice", "bob")
    accept(solo, update(overtaking))
    for name, value in solo.env.items():
        monkeypatch.setenv(name, value)

    def with_a_source(draft):
        other = origin.Origin("https://other.example.com/x", "", SHA, "", "exact:" + "0" * 64)
        draft.fields |= origin.as_fields({HERE: other})
        registry.annotate(draft)

    with writing(solo.path) as write:
        carry = carry_to_what_is_approved(write, write.ledger.view.get(entry["entry_hash"]), with_a_source)
        write.commit("Carry")
    solo.chg("apply", carry.change_id)
    assert origin.FIELD in solo.show(carry.change_id)["proposal"] and "Second." in solo.read(main)
    row = listed(solo)
    assert row["approved"] and row["source"]["url"] == str(upstream.path)


@pytest.mark.slow
def test_another_source_for_the_same_files_is_flagged(solo):
    upstream = publisher(solo.world)
    add(solo, upstream)
    upstream.git("clone", "-q", ".", "../fork")
    entry = update(solo, "--from", source(solo.world.folder("fork"))).json
    assert on_sources(entry) == [("001", "high")]
    assert f"it came from {upstream.path}" in " ".join(solo.chg("show", entry["change_id"]).out.split())


@pytest.mark.slow
def test_an_edited_copy_is_found_by_its_source_and_can_be_put_back(solo):
    upstream = publisher(solo.world)
    add(solo, upstream)
    assert update(solo, "--take", ".").json is None
    solo.replace(f"{HERE}/SKILL.md", "One.", "Ours.")
    solo.land()
    digest = solo.chg("skill", "hash", upstream.path / "skills/notes", "--json").json["digest"]
    for text in (digest, source(upstream)):
        assert [one["path"] for one in solo.chg("inventory", text, "--json").json["items"]] == [HERE]
    accept(solo, update(solo, "--take", "."))
    assert listed(solo)["edited"] is False


def test_a_reviewer_who_has_only_fetched_sees_an_update_as_one(team):
    alice, bob, upstream = team.alice, team.bob, publisher(team.world)
    change = alice.chg("skill", "add", source(upstream), "-m", "why", "--json").json["change_id"]
    bob.at(alice.path).approve(change)
    alice.chg("apply", change)
    publish(upstream, "One.", "First.")
    change = update(alice).json["change_id"]
    assert f"git chg show {change}" in alice.chg("skill", "list", "--fetch").out
    alice.push()
    bob.git("fetch", "-q")
    shown = bob.chg("show", change).out
    assert "CHG-SR-002" in shown and "CHG-SR-001" not in shown


def test_where_a_skill_can_go(solo):
    upstream = publisher(solo.world)
    add(solo, upstream, "--to", ".agents/skills")
    assert listed(solo)["path"] == ".agents/skills/notes"
    for place in ("ledger/notes", "keys/notes", ".agents/skills/notes/inner"):
        refused = solo.chg("skill", "add", source(upstream), "--to", place, "-m", "why", code=2)
        assert refused.codes == {"bad-path"}


@pytest.mark.parametrize("where", ["../publisher", "{}", "{}/skills/notes"])
def test_what_a_lock_cannot_tell_is_said(solo, where):
    where = where.format(publisher(solo.world).path)
    lock = {"notes": {"source": where, "sourceType": "local", "computedHash": "0" * 64}}
    solo.write("skills-lock.json", json.dumps({"version": 1, "skills": lock}))
    solo.write(f"{HERE}/SKILL.md", page(LINES))
    said = solo.chg("skill", "list", "--fetch").out
    assert "may have been edited" in said and "not known to be up to date" in said


def test_the_policy_and_other_installers_have_their_say(solo):
    upstream = publisher(solo.world)
    solo.write(
        "ledger/policy.toml", 'allowed_sources = ["example.com/acme"]\n' + solo.read("ledger/policy.toml")
    )
    solo.land()
    assert "source-not-allowed" in solo.chg("skill", "add", source(upstream), "-m", "why", code=1).codes
    solo.replace("ledger/policy.toml", "example.com/acme", str(upstream.path))
    solo.land()
    tree = upstream.head("HEAD:skills/notes")
    keys = {"repo": upstream.path, "path": "skills/notes", "ref": "refs/heads/main", "tree-sha": f"'{tree}'"}
    metadata = "metadata:\n" + "".join(f"  github-{key}: {value}\n" for key, value in keys.items())
    solo.write(f"{HERE}/SKILL.md", page(LINES, fields=metadata))
    solo.commit()
    assert "other-installer" in update(solo, code=1).codes
    row = listed(solo, "--fetch")
    assert (row["installer"]["installer"], row["behind"]) == ("gh skill", False)
    publish(upstream, "One.", "First.")
    assert "gh skill update" in solo.chg("skill", "list", "--fetch").out


@pytest.mark.slow
@pytest.mark.parametrize("installer", ["skills", "apm"])
def test_a_real_installers_skill_falls_behind(solo, installer):
    program, upstream = need(installer), publisher(solo.world)
    with socket.create_server(("127.0.0.1", 0)) as ours:  # apm takes only URLs, which git then rewrites.
        url = f"https://127.0.0.1:{ours.getsockname()[1]}/acme/publisher"
        for spelling in (url, f"{url}.git"):
            solo.git("config", "--global", "--add", f"url.{upstream.path.as_uri()}.insteadOf", spelling)
        if installer == "apm":
            wanted = f"{{git: '{url}.git', path: skills/notes, ref: main}}"
            solo.write("apm.yml", f"name: shop\nversion: 1.0.0\ndependencies:\n  apm:\n    - {wanted}\n")
            solo.run(program, "install", "--target", "claude", env=OFFLINE)
        else:
            solo.run(
                program, "add", upstream.path.as_uri(), "-y", "-a", "claude-code", "-a", "codex", env=OFFLINE
            )
        row = listed(solo, "--fetch")
        assert (row["installer"]["installer"], row["edited"], row["behind"]) == (installer, False, False)
        publish(upstream, "One.", "First.")
        assert listed(solo, "--fetch")["behind"]


def test_a_source_that_is_down_or_silent_leaves_nothing(solo):
    before = solo.snapshot()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/skills.git:notes"
        slow = solo.chg("skill", "add", url, "-m", "why", code=1, env={"CHG_FETCH_TIMEOUT": "1"})
        connection, _ = silent.accept()
        with connection:
            connection.settimeout(30)
            while connection.recv(4096):  # It ends once git's helper has been ended too.
                pass
    assert slow.codes == {"fetch-timeout"}
    assert solo.chg("skill", "add", url, "-m", "why", code=1).codes == {"fetch-failed"}
    assert solo.snapshot() == before


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """Version 1 is tagged, version 2 is on a branch, and version 3 is the newest."""
    repo = publisher(World(tmp_path_factory.mktemp("sources")))
    commits = {"1": repo.head()}
    repo.git("tag", "-am", "v1", "v1.0")
    commits["2"] = publish(repo, "One.", "First.")
    for command in ("branch release/2@x", "branch both", "tag both"):
        repo.git(*command.split())
    repo.write("SKILL.md", page(name="whole"))
    commits["3"] = repo.commit()
    return repo, commits


def fetched(text):
    with sources() as upstream:
        return upstream.fetch(parse_wanted(text))


def refusal(action, *arguments):
    with pytest.raises(ChgError) as raised:
        action(*arguments)
    return raised.value


def test_refs(published):
    repo, commits = published
    refs = {
        "": "3",
        "v1.0": "1",
        "release/2@x": "2",
        "refs/tags/both": "2",
        commits["1"]: "1",
        commits["2"][:8]: "2",
    }
    for ref, version in refs.items():
        assert fetched(source(repo, ref)).origin.commit == commits[version], ref
    assert "README.md" in fetched(f"file://{repo.path}").files
    wrong = {"both": "ambiguous-revision", "2@x": "unknown-ref", SHA: "unknown-ref"}
    assert {ref: refusal(fetched, source(repo, ref)).code for ref in wrong} == wrong
    assert parse_wanted(f"{repo.path}/skills/notes@v1.0") == parse_wanted(source(repo, "v1.0"))
    assert "skills/notes" in refusal(fetched, f"{repo.path}:notes").fix


def test_no_program_that_a_source_names_is_run(world):
    repo, ran = publisher(world), world.root / "ran"
    repo.write(".gitattributes", "* filter=run\n")
    repo.commit()
    for hook in ("post-checkout", "reference-transaction", "program"):
        repo.write(f".git/hooks/{hook}", f"#!/bin/sh\ntouch '{ran}'\n")
        (repo.path / ".git/hooks" / hook).chmod(0o755)
    for key in ("uploadpack.packObjectsHook", "filter.run.smudge", "core.fsmonitor"):
        repo.git("config", key, repo.path / ".git/hooks/program")
    assert "SKILL.md" in fetched(source(repo)).files and not ran.exists()
    repo.git("status")
    assert ran.exists()


def test_a_huge_source_is_refused(published, monkeypatch):
    monkeypatch.setattr(elsewhere, "MAX_FETCHED_BYTES", 500)
    assert refusal(fetched, source(published[0])).code == "source-too-large"


@pytest.mark.parametrize(
    ("typed", "url", "ref", "path"),
    [
        ("https://example.com/a/b.git@v1:s/x", "https://example.com/a/b.git", "v1", "s/x"),
        ("https://example.com:8443/a/b:./s/x/", "https://example.com:8443/a/b", "", "s/x"),
        ("https://example.com/@a/b/", "https://example.com/@a/b", "", ""),
        (" https://example.com/a/b@HEAD:s/@x/SKILL.md ", "https://example.com/a/b", "", "s/@x"),
        ("git@example.com:a/b.git@feature/x:s", "git@example.com:a/b.git", "feature/x", "s"),
        ("git@example.com:a/b.git", "git@example.com:a/b.git", "", ""),
        (f"ssh://git@example.com:22/a/b@{SHA.upper()}:.", "ssh://git@example.com:22/a/b", SHA, ""),
        ("https://example.com/a/b/tree/main/s/x", "https://example.com/a/b", "main", "s/x"),
        ("https://example.com/a/b/c/-/blob/v2/s/SKILL.md?plain=1", "https://example.com/a/b/c", "v2", "s"),
    ],
)
def test_sources_as_people_type_them(typed, url, ref, path):
    assert parse_wanted(typed) == Wanted(url, ref, path)


def test_a_local_folder_may_have_any_name(tmp_path, monkeypatch):
    (tmp_path / "a@b: c").mkdir()
    monkeypatch.chdir(tmp_path)
    assert parse_wanted("a@b: c@v1:s") == Wanted(str(Path("a@b: c").resolve()), "v1", "s")


@pytest.mark.parametrize(
    "typed",
    [
        *(
            "https://me:hunter2@example.com/a:s",
            "https://hunter2@example.com/a",
            "ssh://me:hunter2@example.com/a",
        ),
        *("https://example.com/a?token=hunter2:s", "ext::sh -c true", "--upload-pack=true", "ssh://-oX/a"),
        *("https://example.com/a@--depth:s", "https://example.com/a@a..b", "https://example.com/a:../s"),
        *(
            "ftp://example.com/a",
            "nowhere:s",
            "",
            "https://example.com/a\n:s",
            "https://example.com/" + "a" * 1000,
        ),
    ],
)
def test_what_is_no_source(typed):
    error = refusal(parse_wanted, typed)
    assert error.code == "bad-source" and "hunter2" not in str(error)


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({".gitattributes": "* text=auto\n"}, None),
        ({".gitattributes": "[attr]quiet filter=run\n*.md quiet\n"}, "unusable-skill"),
        ({"lib": File(SUBMODULE, SHA.encode())}, "unusable-skill"),
        ({"logo.png": pointer_to(b"image")}, "unusable-skill"),
        ({".GIT/config": "[core]\n"}, "unusable-skill"),
        ({"key": File(SYMLINK, b"../../key")}, "symlink-escapes"),
    ],
)
def test_what_cannot_be_taken(files, code):
    copy = Copy(origin.Origin("/skills", "", SHA, "notes", ""), files_of(files), False)
    assert refusal(taking.checked, copy).code == code if code else taking.checked(copy).name


def test_merging(published):
    def outcome(*sides):
        files = [
            {"a": File(*one) if isinstance(one, tuple) else File(REGULAR, one)} if one else {}
            for one in sides
        ]
        merge = merged(Repo(published[0].path), *files)
        return "conflict" if merge.conflicts else merge.files.get("a")

    assert outcome(b"1", None, b"1") is None and outcome(b"1", b"1", None) is None
    assert outcome(None, b"1", None) == (REGULAR, b"1")
    assert outcome(b"\0", (EXECUTABLE, b"\0"), b"\0\0") == (EXECUTABLE, b"\0\0")
    for sides in ((b"1", b"2", None), (b"1", None, b"2"), (None, b"1", b"2"), (b"\0", b"\0a", b"\0b")):
        assert outcome(*sides) == "conflict", sides
