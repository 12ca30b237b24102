"""`git chg -h` and `git chg help --all`. The purposes are spelt here, so that no command is imported."""

from gitledger.cli.commands import GROUPS, MODULES
from gitledger.cli.terminal.output import Styled, folded, say, table

FOR_NEWCOMERS = {
    "Start": ("demo", "scan", "init", "forge"),
    "Make a change": ("status", "propose", "apply"),
    "Review it": ("review", "approve", "reject"),
    "Look and audit": ("show", "verify"),
}
PURPOSES = {
    "init": "Put this repository's agent files under control",
    "demo": "Play the whole story in a folder of its own",
    "signer": "Show your key, or add and remove people's keys",
    "hooks": "Install or remove the git hooks",
    "doctor": "Check your key, the hooks, the policy and the remote",
    "propose": "Record an edit, with its diff and risk flags",
    "apply": "Commit the files of an approved change",
    "revert": "Propose to undo a change that has landed",
    "withdraw": "Take back a proposal of yours",
    "sync": "Bring in the records that other branches hold",
    "recover": "Propose a way on from a damaged ledger",
    "upgrade": "Propose the newest ledger format",
    "uninstall": "Take git chg out, and keep its records",
    "review": "Walk through the changes that wait for you",
    "approve": "Sign your approval of a change",
    "reject": "Sign your rejection of a change",
    "request-changes": "Ask the proposer to rework a change",
    "status": "Show what is edited, what is waiting and what is wrong",
    "files": "Show which files are governed, and why",
    "list": "List changes with their status and risk",
    "show": "Show a change with its diff, flags and reviews",
    "log": "Show the ledger's entries",
    "blame": "Show who proposed and approved each line of a file",
    "scan": "Flag risky text and settings, with or without a ledger",
    "rules": "List the scanner's rules, or explain one",
    "impact": "Show what a change to a file would reach",
    "skill": "Scan, compare and attest skills",
    "plan": "Plan a change and have it reviewed before any edit",
    "verify": "Audit the whole history, offline",
    "check": "Judge a pull request in CI, as the server would",
    "inventory": "Find a skill, a server or a key across many repositories",
    "seal": "Sign a checkpoint of the ledger",
    "report": "Write an audit report for a period",
    "site": "Write the ledger as a static site",
    "web": "Serve that site on this machine",
    "decision": "Keep the standing decisions that agents follow",
    "question": "Keep the questions that wait for a person",
    "reading": "Keep what an agent assumed in order to go on",
    "journal": "Keep the history of a specification agreed with a client",
    "forge": "Comment on pull requests, and record their reviews",
    "agent": "Set up a coding agent to work with the ledger",
    "mcp": "Serve an agent's tools over MCP",
    "tools": "Pin what MCP servers tell an agent, and notice a change",
    "run": "Start an agent only if its files are as approved",
    "import": "Check another ledger and keep its records here",
    "export": "Write the records in their published forms",
    "completion": "Print a shell's completion script",
}


def print_overview(everything: bool) -> None:
    folded((), ["usage: git chg COMMAND [OPTIONS]"])
    say()
    folded((), ["Change control for AI-agent behaviour: propose, scan, decide, audit."])
    groups = {title: tuple(names) for title, names in GROUPS.items()} if everything else FOR_NEWCOMERS
    width = max(len(name) for names in groups.values() for name in names)
    for title, names in groups.items():
        say()
        say(Styled(title, "bold"))
        table(("", name.ljust(width), PURPOSES[name]) for name in names)
    say()
    if not everything:
        folded((), [f"`git chg help --all` lists all {len(MODULES)} commands."])
    folded((), ["`git chg help COMMAND` explains one."])
