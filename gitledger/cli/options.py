"""Options that mean the same in every command."""

from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON, alone on standard output.")]
Why = Annotated[
    str | None,
    typer.Option("-m", "--message", metavar="WHY", help="The reason. Without it, git's editor opens."),
]
OptionalWhy = Annotated[
    str | None,
    typer.Option("-m", "--message", metavar="WHY", help="The reason. Without it, a default is recorded."),
]
Agent = Annotated[
    str | None, typer.Option("--agent", metavar="NAME", help="The agent that writes this with your key.")
]
ChangeId = Annotated[str, typer.Argument(metavar="ID", help="A change's id, or a unique start of it.")]
AllowSecret = Annotated[
    bool, typer.Option("--allow-secret", help="Record text that looks like a live secret.")
]
Reviewers = Annotated[
    list[str] | None,
    typer.Option(
        "--reviewer", metavar="EMAIL=PUBKEY_FILE", help="Another reviewer and their key. Repeatable."
    ),
]
FilesToo = Annotated[
    bool | None,
    typer.Option(
        "--with-files/--entry-only",
        show_default=False,
        help="Commit the files too, or the entry alone. Default: alone on a protected branch only.",
    ),
]
Supersedes = Annotated[
    str | None,
    typer.Option("--supersedes", metavar="DEC", help="The id of a review that this one overrules."),
]
AndPush = Annotated[
    bool, typer.Option("--push", help="Put the review on the proposal's branch and push, with no checkout.")
]
Since = Annotated[
    str | None,
    typer.Option("--since", metavar="WHEN", help="From this day or time in UTC, or such as '2 days ago'."),
]
Until = Annotated[str | None, typer.Option("--until", metavar="WHEN", help="Up to this day or time in UTC.")]
Grep = Annotated[
    str | None, typer.Option("--grep", metavar="WORDS", help="With these words in a reason, in any case.")
]
Pickaxe = Annotated[
    str | None, typer.Option("-S", metavar="TEXT", help="Where this exact text was added or removed.")
]
