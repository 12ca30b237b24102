"""Connecting an agent. Empty, because `hook` runs before every tool call and must not wait for typer."""
