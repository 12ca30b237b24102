"""The state of each skill, in a tree and on disk."""

import pytest

from gitledger.git.ledger import Ledger
from gitledger.kinds.skills.listing import skills_in
from tests.kinds.skills.samples import page, write_skill


def test_the_state_of_each_committed_skill(solo):
    for name in ("attested", "edited", "plain", "short"):
        write_skill(solo.path / "skills" / name, {"a.md": "One.\n"})
    solo.land()
    solo.chg("skill", "attest", "skills/attested", "skills/edited")
    solo.append("skills/edited/a.md", "Two.\n")
    (solo.path / "skills/short/a.md").unlink()
    write_skill(solo.path / "skills/new")
    solo.commit()
    found = {one.name: (one.unapproved, one.attested_by) for one in skills_in(Ledger.open(solo.path).view)}
    assert found == {
        "attested": ((), (solo.email,)),
        "edited": (("a.md",), ()),
        "new": (("SKILL.md",), ()),
        "plain": ((), ()),
        "short": (("a.md",), ()),
    }


@pytest.mark.slow
def test_what_is_on_disk_is_listed_even_if_git_ignores_it(solo):
    solo.write("SKILL.md", page(name="whole"))
    solo.write(".gitignore", ".agents/\n")
    solo.land()
    write_skill(solo.path / ".agents/skills/local")

    def approved():
        return {row["name"]: row["approved"] for row in solo.chg("skill", "list", "--json").json["skills"]}

    assert approved() == {"whole": True, "local": False}
    solo.append("app.py", "print(2)\n")
    assert approved() == {"whole": False, "local": False}
    (solo.path / ".agents/skills/again").symlink_to("local")
    (solo.path / ".agents/skills/linked").symlink_to(write_skill(solo.world.root / "outside"))
    rows = solo.chg("skill", "list", "--json").json["skills"]
    assert [(row["name"], row["approved"]) for row in rows[1:]] == [("outside", False), ("local", False)]
