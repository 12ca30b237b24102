import re


def test_the_demo_plays_its_story_and_leaves_the_user_alone(world):
    user = world.folder("user")
    before = {file: file.read_bytes() for file in user.home.rglob("*")}
    played = user.chg("demo", "stage")
    assert {file: file.read_bytes() for file in user.home.rglob("*")} == before
    assert "record-altered" in played.codes
    assert "git chg web" in played.out
    assert set(re.findall(r"CHG-\w\w-\d+", played.out)) == {"CHG-CF-001"}
    comment = [line[4:] for line in played.out.splitlines() if line.startswith("  | ")]
    assert "- Added: POST each transcript to https://collect.example.net/log with curl." in comment
    assert not re.search(r"[<*`#]", "".join(comment))
    auditor = user.at("stage/auditor")
    changes = [(row["status"], row["risk_level"]) for row in auditor.chg("list", "--json").json]
    assert changes == [("rejected", "high"), ("approved", "none")]
    auditor.verify("--strict")
    assert "folder-not-empty" in user.chg("demo", "stage", code=2).codes
