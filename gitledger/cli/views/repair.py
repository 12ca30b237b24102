"""What `sync` brought, and a new root."""

from gitledger.actions.repair import Synced
from gitledger.cli.terminal.output import Styled, say, tell
from gitledger.cli.views.findings import print_findings
from gitledger.cli.views.view import View
from gitledger.ledger.canonical import Json
from gitledger.text import plural


def _print_synced(synced: Synced) -> None:
    for earlier, carry, lacking in synced.carried:
        outcome = f"It needs {'; '.join(lacking)}." if lacking else "It needs no new review."
        say(f"Carried {earlier.change_id} over to the merged files, as {carry.change_id}. {outcome}")
    if synced.continue_with:
        files = " and ".join(synced.files)
        say(f"Wrote and staged {files}. Next, once nothing else conflicts: {synced.continue_with}")
    elif synced.commit:
        say(f"Committed {plural(len(synced.files), 'file')} in {synced.commit[:10]}.")
    else:
        say("There is nothing to bring here.")


def _synced_json(synced: Synced) -> Json:
    problems = [one.to_json() for one in synced.problems]
    carried = [
        {"change_id": carry.change_id, "carries": earlier.change_id, "lacking": list(lacking)}
        for earlier, carry, lacking in synced.carried
    ]
    return {"commit": synced.commit, "files": synced.files, "problems": problems, "carried": carried}


def _print_problems(synced: Synced) -> None:
    if synced.silent_remote:
        tell(f"note: {synced.silent_remote} did not answer, so the reviews that it keeps were not fetched")
    for change in synced.not_carried:
        tell(
            f"note: {change.change_id} cannot be carried over: another change moved its files or touched "
            "lines near its own, the files have further edits, or the rules forbid it"
        )
        tell(f"  next: {change.author} runs `git chg propose --refresh`, for a new review")
    fix = "git fetch --all and sync again, or `git chg recover -m WHY`"
    print_findings(tell, [one._replace(fix=fix) for one in synced.problems], Styled("still wrong:", "red"))


def _print_new_root(entry: Json) -> None:
    root = entry["entry_hash"]
    say("Started a new root: ", Styled(root, "bold"))
    say("This is a break in trust. Tell everyone the new id by other means than this repository.")
    say(f"  Each auditor runs:       git chg verify --root {root}")
    say(f"  The server's owner runs: git chg hooks install --server --root {root}")


SYNCED = View(_print_synced, _synced_json, warnings=_print_problems)
NEW_ROOT = View(_print_new_root, lambda entry: entry)
