"""`journal`."""

import typer

from gitledger.cli.commands.journal import client, rows

app = typer.Typer()
group = typer.Typer(help="The history of a specification agreed with a client, statement by statement.")
group.add_typer(rows.commands)
group.add_typer(client.commands)
app.add_typer(group, name="journal")
