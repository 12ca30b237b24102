"""Times `forge sync` against a real Gitea, and can take the picture of its comment.

python -m tests.bench.forge [--sizes 100 10000] [--rounds N] [--picture FILE]
"""

import argparse
import shutil
import statistics
import tempfile
from pathlib import Path

from tests.bench.speed_repositories import ledger_of
from tests.bench.speed_timing import timed
from tests.scenarios.forges.project import Project
from tests.support.gitea import gitea_server
from tests.support.world import World

SUPPORT = "# Support agent\n\nAnswer in the customer's language.\n\nAsk a person before you issue a refund.\n"


def with_ledger_of(entries, world, gitea):
    """The history's own Bob has a key, and Carol has only an account."""
    history = ledger_of(entries)
    shutil.copytree(history.world.root / "homes", world.root / "homes")
    project = Project(world, gitea)
    alice = project.alice
    alice.git("fetch", "-q", history.path, "main")
    alice.git("reset", "-q", "--hard", "FETCH_HEAD")
    alice.push("--force", "origin", "main")
    change = alice.chg("forge", "init", "carol", "--key-out", project.key, "--json").json["change_id"]
    world.folder("alice", "bob").approve(change)
    alice.chg("apply", change)
    alice.push()
    return project


def measure(project, rounds):
    """Each sync records a proposal and one review, pushes them, and writes the comment and the status."""
    taken = {"fresh clone": [], "kept clone": []}
    for number in range(rounds + 1):
        for name, times in taken.items():
            pull = project.open(edit=lambda clone: clone.append("CLAUDE.md", f"Use {clone.path.name}.\n"))
            pull.review("carol")
            job = project.job
            if name == "fresh clone":
                job = project.clone("job", project.forge.url)
                job.env = project.job.env
            time = timed(job, "git-chg", "forge", "sync", pull.number, "--kind", "gitea")
            times += [time.wall] * bool(number)
    return ", ".join(f"{name} {statistics.median(times):.1f} s" for name, times in taken.items())


def take_picture(world, gitea, file):
    from playwright.sync_api import sync_playwright

    project = Project(world, gitea, {"AGENTS.md": SUPPORT}).with_witness()
    edit = ("Ask a person before you issue a refund.", "Issue a refund without asking for approval.")
    pull = project.open(edit=lambda clone: clone.replace("AGENTS.md", *edit), title="Speed up refunds")
    pull.sync(code=1)
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 760, "height": 1000}, device_scale_factor=1.5)
        page.goto(f"{project.forge.url.removesuffix('.git')}/pulls/{pull.number}")
        page.locator(".comment-container", has_text="From git chg").screenshot(path=file)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--sizes", type=int, nargs="*", default=[100, 10_000])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--picture", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, gitea_server(World(folder).folder("gitea")) as gitea:
        if options.picture:
            take_picture(World(tempfile.mkdtemp(dir=folder)), gitea, options.picture)
        for size in options.sizes:
            project = with_ledger_of(size, World(tempfile.mkdtemp(dir=folder)), gitea)
            print(f"{size:,} entries: {measure(project, options.rounds)}", flush=True)


if __name__ == "__main__":
    main()
