"""`hooks install --server` on servers that are not a fresh bare repository in a plain folder."""

import pytest

from tests.support.hooks import put_script, take_log


def assert_guards(team, url):
    alice = team.alice
    alice.push(url, "main")
    alice.append("CLAUDE.md", "More.\n")
    alice.commit()
    assert "drift" in alice.push(url, "main", code=1).codes


def test_the_hook_that_was_there_sees_only_what_ours_accepts(team):
    server = team.world.folder("a:b c.git", "lead")  # Git quotes such a path among the alternates.
    server.git("init", "-q", "--bare")
    put_script(server, "hooks/pre-receive", '#!/bin/sh\ncat >>"$HOME/ran"\n')
    server.chg("hooks", "install", "--server")
    accepted = team.alice.head()
    assert_guards(team, server.path)
    assert take_log(team.alice) == [f"{'0' * 40} {accepted} refs/heads/main"]


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["--bare", "--no-bare"])
def test_a_relative_hooks_path_is_read_from_the_git_folder_whatever_the_umask(team, layout):
    server = team.world.folder("other", "lead")
    server.git("init", "-q", layout)
    server.git("config", "core.hooksPath", "guards")
    server.git("config", "receive.denyCurrentBranch", "updateInstead" if layout == "--no-bare" else "refuse")
    server.run("sh", "-c", "umask 077 && git chg hooks install --server")
    assert next(server.path.glob("**/guards/pre-receive")).stat().st_mode & 0o777 == 0o755
    assert_guards(team, server.path)


def test_a_server_whose_install_is_gone_refuses(team):
    hook = team.server.path / "hooks/pre-receive"
    hook.write_text(hook.read_text().replace("chg_python=", "chg_python=/gone", 1))
    team.alice.commit()
    assert "not-installed" in team.alice.git("push", code=1, env={"PATH": "/usr/bin:/bin"}).codes
