"""The governed files, and those that are not."""

from collections import Counter, defaultdict

from gitledger.actions.files import Files
from gitledger.changes.inventory import File
from gitledger.cli.terminal.output import Styled, say, table
from gitledger.cli.views.view import View
from gitledger.text import plural

_MOST_RULES, _MOST_FILES = 25, 15


def _print(files: Files) -> None:
    governed, missing, left_out = files.inventory
    is_summary, is_preview = files.path is None, files.policy is not None
    if governed or is_summary or not (missing or left_out):
        say(
            Styled(f"{'Would govern' if is_preview else 'Governed:'} {plural(len(governed), 'file')}", "bold")
        )
        if is_summary:
            _print_by_rule(governed)
        else:
            table(("  " + one.path, Styled(_about(one), "dim")) for one in governed)
    for title, group in (("Steers an agent, and is not governed:", missing), ("Not governed:", left_out)):
        if shown := group[:_MOST_FILES] if is_summary else group:
            say(Styled(title, "bold"))
            table(("  " + one.path, Styled(_about(one), "dim")) for one in shown)
            if len(group) > len(shown):
                say(f"  ... and {len(group) - len(shown):,} more")
    if is_preview:
        say("Nothing was written. `--govern` and `--exclude` adjust this, and `--json` lists every file.")
    elif missing:
        say("Next: git chg files --propose")
    elif is_summary:
        say("`git chg files PATH` lists each file.")


def _about(file: File) -> str:
    return f"{file.why} ({file.rule})" if file.rule else file.why


def _print_by_rule(governed: list[File]) -> None:
    groups = defaultdict[str, list[File]](list)
    for one in governed:
        groups[one.rule or "always"].append(one)
    rows = sorted(groups.items(), key=lambda item: -len(item[1]))
    table(
        (f"{len(group):>7,}", rule, Styled(Counter(one.why for one in group).most_common()[0][0], "dim"))
        for rule, group in rows[:_MOST_RULES]
    )
    if rest := rows[_MOST_RULES:]:
        say(f"{sum(len(group) for _, group in rest):>7,}  by {plural(len(rest), 'other pattern')}")


def _json(files: Files) -> object:
    groups = {name: [one._asdict() for one in group] for name, group in files.inventory._asdict().items()}
    return groups if files.policy is None else groups | {"policy": files.policy}


FILES = View(_print, _json)
