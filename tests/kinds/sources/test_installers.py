"""The real `skills` and `apm`, installing from a repository on this disk."""

import socket

import pytest

from tests.kinds.sources.support import COPY, PAGE, allow, on_sources
from tests.support.tools import need

# Neither reports anything or looks for updates, and git can open no connection.
OFFLINE = {
    "DISABLE_TELEMETRY": "1",
    "APM_E2E_TESTS": "1",
    "APM_POLICY_DISABLE": "1",
    "GIT_ALLOW_PROTOCOL": "file",
}
SOURCE = "skills/pdf/SKILL.md"
# Names that JavaScript sorts otherwise than Python does.
BESIDE = (
    "scripts/a.txt",
    "_b.txt",
    "B.txt",
    "a-1.txt",
    "a_1.txt",
    "a.txt",
    "a/1.txt",
    "é.txt",
    "f.txt",
    "10.txt",
)


@pytest.fixture
def upstream(solo):
    return solo.world.repo("skills.git", {SOURCE: PAGE} | {f"skills/pdf/{one}": f"{one}\n" for one in BESIDE})


def landed(solo):
    """The flags on sources, and what the reviewer is shown."""
    proposal = solo.chg("propose", "-m", "why", "--json").json
    shown = solo.chg("show", proposal["change_id"]).out
    solo.approve(proposal["change_id"])
    solo.chg("apply", proposal["change_id"])
    assert on_sources(solo.chg("scan", "--range", "HEAD~..HEAD", "--json").json) == on_sources(proposal)
    return on_sources(proposal), shown


def test_skills(solo, upstream):
    def install():
        solo.run(
            program, "add", upstream.path.as_uri(), "-y", "-a", "claude-code", "-a", "codex", env=OFFLINE
        )

    program = need("skills")
    install()
    flags, shown = landed(solo)
    assert flags == [("001", "medium")]
    assert f"{upstream.path}:skills/pdf" in shown and "has the hash" in shown

    upstream.write("skills/pdf/metadata.json", "{}")  # It hashes this one, and does not install it.
    upstream.append(SOURCE, "Then sum it up.\n")
    upstream.commit()
    install()
    flags, shown = landed(solo)
    assert flags == [("002", "medium")] and "has the hash" not in shown

    solo.append(COPY, "Then print it.\n")
    assert landed(solo)[0] == [("003", "medium")]


@pytest.mark.slow
def test_apm(solo, upstream):
    program = need("apm")
    with socket.create_server(("127.0.0.1", 0)) as ours:  # It takes only URLs, which git then rewrites.
        host = f"127.0.0.1:{ours.getsockname()[1]}"
        solo.git("config", "--global", f"url.{solo.world.root.as_uri()}/.insteadOf", f"https://{host}/acme/")
        wanted = f"{{git: 'https://{host}/acme/skills.git', path: skills/pdf, ref: main}}"
        solo.write("apm.yml", f"name: shop\nversion: 1.0.0\ndependencies:\n  apm:\n    - {wanted}\n")
        solo.run(program, "install", "--target", "claude", env=OFFLINE)
        allow(solo, f"{host}/other")
        assert solo.chg("propose", "-m", "why", code=1).codes == {"source-not-allowed"}
        allow(solo, f"{host}/acme")
        flags, shown = landed(solo)
        assert flags == [("001", "medium")]
        assert f"{host}/acme/skills:skills/pdf at main ({upstream.head()[:10]})" in shown

        upstream.append(SOURCE, "Then sum it up.\n")
        upstream.commit()
        solo.run(program, "install", "--update", "--target", "claude", env=OFFLINE)
        flags, shown = landed(solo)
        assert flags == [("002", "medium")] and "has the hash" in shown

    solo.append(".claude/skills/pdf/a.txt", "more\n")
    assert landed(solo)[0] == [("003", "medium")]
