import re

from gitledger.kinds.memory import DECISIONS_FILE
from tests.support import forge

FRIDAYS = ("Weekly report goes out Fridays", "The report is sent on Friday afternoon.")
MONDAYS = ("Weekly report moves to Mondays", "Fridays kept slipping into the weekend.")
LICENCE = ("Licence is MIT", "Customers asked for a permissive one.")
INDENT = ("Indent with tabs", "Screen readers cope better.")
READING = {
    "--quote": "ok",
    "--cost": "an hour of renaming",
    "--expires": "3d",
    "--work": "the parser draft",
    "--door": "two-way",
}


def decide(clone, wording, *options, code=0):
    title, text = wording
    return clone.chg("decision", "add", title, "-m", text, "--source", "Ann, chat", *options, code=code)


def assume(clone, *options, code=0, **changes):
    given = READING | {f"--{name}": value for name, value in changes.items()}
    flags = [part for pair in given.items() if pair[1] is not None for part in pair]
    return clone.chg("reading", "add", "Names are in snake case", *flags, *options, code=code)


def statuses(clone):
    return {one["id"]: one["status"] for one in clone.chg("decision", "list", "--all", "--json").json}


def headings(clone):
    return re.findall(r"(?m)^## (\S+)", clone.read(DECISIONS_FILE))


def stranger(clone):
    return clone.world.folder(clone.path.name, "mallory")


def forged(clone, signer, entry_type, **fields):
    """Commits an entry that no command would write."""
    held = forge.entries(clone)
    linked = {entry["prev_hash"] for entry in held}
    (tip,) = (entry["entry_hash"] for entry in held if entry["entry_hash"] not in linked)
    envelope = {
        "schema": "git-chg.memory/1",
        "entry_type": entry_type,
        "author": signer.email,
        "created_at": "2026-01-01T00:00:00Z",
        "ledger_id": next(entry["entry_hash"] for entry in held if "baseline" in entry),
        "prev_hash": tip,
    }
    entry = forge.store(clone, forge.signed(signer, envelope | fields))
    clone.commit("forged")
    return entry
