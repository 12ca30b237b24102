"""Accents in arguments, files and paths, where the locale is not UTF-8."""

import shutil

import pytest

PATH = ".claude/commands/menú.md"


@pytest.fixture(params=["ascii", "latin-1"])
def encoding(request, solo):
    solo.env |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    if request.param == "ascii":
        return "utf-8"
    folder = solo.home / "de_DE.ISO-8859-1"
    if (
        not shutil.which("localedef")
        or solo.run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder, code=None).code
    ):
        pytest.skip("no Latin-1 locale can be built here; see .ci/install-tools")
    solo.env |= {"LOCPATH": str(solo.home), "LC_ALL": folder.name}
    return "latin-1"


@pytest.mark.slow_after(1)
def test_a_change_with_accents_lands_and_verifies_anywhere(solo, encoding):
    why = "Café".encode(encoding).decode(errors="surrogateescape")
    solo.git("chg", "hooks", "install")
    solo.write(PATH, "Zeig das Menü. 日本\n")
    change = solo.git("chg", "propose", PATH, "-m", why, "--json").json
    assert (change["rationale"], change["target"]) == ("Café", PATH)
    solo.git("chg", "approve", change["change_id"], "-m", why)
    solo.git("chg", "apply", change["change_id"])
    assert "Zeig das Menü. 日本" in solo.git("chg", "show", change["change_id"]).out
    assert "Café" in solo.git("log", "-1", "--encoding=utf-8").out
    solo.git("chg", "verify", "--strict")
    solo.git("chg", "verify", "--strict", env={"LC_ALL": "C.UTF-8"})
    solo.append(PATH, "Mehr.\n")
    assert PATH in solo.git("commit", "-qam", "edit").err
