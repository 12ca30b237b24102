"""A repository that has just been put under change control."""

import shlex
from collections import Counter
from pathlib import Path

from gitledger.actions.init import Initialised
from gitledger.agents.paths import agent_name
from gitledger.changes.adopt import Adopted
from gitledger.changes.survey import USED_BY
from gitledger.cli.terminal.output import Styled, print_some, say, table, tell
from gitledger.cli.views.hooks import print_notes
from gitledger.cli.views.view import View
from gitledger.text import plural

_MOST_FILES, _MOST_FOLDERS = 15, 8


def _print(initialised: Initialised) -> None:
    _print_files(initialised.adopted)
    _print_next_steps(initialised.plain_key_file)


def _print_files(adopted: Adopted) -> None:
    entry, policy = adopted.entry, adopted.trust.policy
    say(
        Styled(entry["repository"], "bold"),
        f" is under git chg: {policy.mode} mode, protecting {policy.protected[0]}.",
    )
    say("Ledger id: ", entry["entry_hash"])
    paths = sorted(path for path in entry["baseline"] if path not in adopted.trust.texts)
    say()
    say(
        f"Found {plural(len(paths), 'agent file')}"
        + (", approved as committed:" if paths else ". Any that you add will be governed.")
    )
    if len(paths) > _MOST_FILES:
        _print_folders(paths, adopted.added)
        _print_pages_led_to(adopted)
    else:
        table([("  " + path, Styled(_about(adopted, path), "dim")) for path in paths])
    advice = "was left uncommitted: it looks personal, or holds a secret. Add it to .gitignore."
    print_some(adopted.left_out, lambda path: say(f"  {path} {advice}"), _MOST_FOLDERS)


def _print_folders(paths: list[str], added: list[str]) -> None:
    counts = Counter("".join(path.partition("/")[:2]) for path in paths).most_common()
    table((f"{count:>7,}", name) for name, count in counts[:_MOST_FOLDERS])
    if rest := sum(count for _, count in counts[_MOST_FOLDERS:]):
        say(f"{rest:>7,}  elsewhere")
    print_some(added, lambda path: say(f"  {path} was newly committed."), _MOST_FOLDERS)


def _print_pages_led_to(adopted: Adopted) -> None:
    """People edit a README or a manual every day, and would not guess that it now needs approval."""
    pages = [path for path, why in adopted.found.items() if why.startswith(USED_BY) and path.endswith(".md")]
    if pages:
        say(f"These pages are among them. To free one, add it to `exclude` in {adopted.trust.layout.policy}.")
        pages.sort(key=lambda path: path.count("/"))
        print_some(pages, lambda path: say(f"  {path}  ", Styled(adopted.found[path], "dim")), _MOST_FOLDERS)


def _about(adopted: Adopted, path: str) -> str:
    source = adopted.found.get(path) or agent_name(path)
    return ", ".join(filter(None, (source, "newly committed" if path in adopted.added else None)))


def _print_next_steps(plain_key_file: Path | None) -> None:
    if plain_key_file:
        say()
        say(f"Your signing key is the plain file {plain_key_file}.")
        say("An agent with your shell can read it and approve as you. To stop that, give it a passphrase:")
        say(f"  ssh-keygen -p -f {shlex.quote(str(plain_key_file))}")
    say()
    say("Next:")
    steps = [
        ("git chg files", "to see why each is governed, and what is not"),
        ("git chg propose -m WHY", "after you edit an agent file"),
        ("git chg forge init", "for a team on GitHub, GitLab or Gitea"),
        ("git chg signer add EMAIL KEY.pub --reviewer", "to have a second person review with a key"),
        ("git chg hooks install --server", "in the shared bare repository, to guard it"),
    ]
    table([("  " + command, Styled(purpose, "dim")) for command, purpose in steps])


def _print_notes(initialised: Initialised) -> None:
    for typed, meant in initialised.adopted.respelt.items():
        tell(f"note: '{typed}' is written in the policy as {', '.join(meant)}")
    for pattern in initialised.adopted.unmatched:
        tell(f"note: {pattern} matches no file yet")
    print_notes(initialised.hooks)


INITIALISED = View(_print, lambda done: done.adopted.entry, notes=_print_notes)
