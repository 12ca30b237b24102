def test_the_demo_plays_its_story_and_leaves_the_user_alone(world):
    user = world.folder("user")
    before = {file: file.read_bytes() for file in user.home.rglob("*")}
    played = user.chg("demo", "stage")
    assert {file: file.read_bytes() for file in user.home.rglob("*")} == before
    assert "record-altered" in played.codes
    assert "git chg web" in played.out
    auditor = user.at("stage/auditor")
    assert [row["status"] for row in auditor.chg("list", "--json").json] == ["rejected", "approved"]
    auditor.verify("--strict")
    assert "folder-not-empty" in user.chg("demo", "stage", code=2).codes
