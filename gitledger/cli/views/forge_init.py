"""A repository that has just been connected to its forge."""

from gitledger.actions.forge.init import SetUp
from gitledger.cli.terminal.output import Styled, say, table
from gitledger.cli.views.proposal import PROPOSAL
from gitledger.cli.views.remarks import print_notes
from gitledger.cli.views.view import View
from gitledger.ledger.canonical import Json
from gitledger.text import plural


def _print(done: SetUp) -> None:
    if done.initialised:
        entry, trust = done.initialised.adopted[:2]
        count = plural(len(entry["baseline"].keys() - trust.texts), "agent file")
        say(f"There was no ledger, so one now holds {count} as committed. `git chg files` lists them.")
        say("Ledger id: ", entry["entry_hash"])
    say(f"Wrote {' and '.join(done.files)}.")
    if not done.witness:
        say("Commit and push that. Each pull request that touches agent files then gets a comment.")
        say("To put its reviews on a ledger too, run `git chg forge init --reviewer ACCOUNT`.")
    if done.ties:
        say("These accounts speak for these people. To correct one, give --reviewer LOGIN=EMAIL.")
        table((f"  {tie.login}", Styled(f"number {tie.account}", "dim"), tie.name) for tie in done.ties)
    if done.key_file:
        say(f"The witness key {done.witness} is in {done.key_file}.")
    if done.proposal:
        say()
        entry = done.proposal.entry
        flags = [flag for flag in entry["risk_flags"] if flag["path"] not in done.files]
        PROPOSAL.text(done.proposal._replace(entry=entry | {"risk_flags": flags}))
        if own := len(entry["risk_flags"]) - len(flags):
            say(f"`git chg show` also lists {plural(own, 'flag')} on the jobs, which use keys and a network.")
    if done.steps:
        say()
        say(Styled("Left to do on the forge:", "bold"))
    for number, step in enumerate(done.steps, 1):
        words, *commands = step.split("\n")
        say(f"{number}. {words}")
        for command in commands:
            say(f" {command}")
    if done.steps and done.witness:
        say("Then `git chg doctor`, with a token, checks these settings.")


def _json(done: SetUp) -> Json:
    return {
        "kind": done.kind,
        "files": done.files,
        "change_id": done.proposal and done.proposal.entry["change_id"],
        "witness": done.witness,
        "key_file": done.key_file and str(done.key_file),
        "accounts": [{"name": tie.name, "login": tie.login, "id": tie.account} for tie in done.ties],
        "steps": done.steps,
    }


SET_UP = View(
    _print,
    _json,
    notes=lambda done: print_notes([*done.notes, *(done.proposal.notes if done.proposal else ())]),
)
