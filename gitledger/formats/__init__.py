"""Reading and writing JSON, YAML, TOML, Markdown, shell and diffs. It knows nothing of agents or git."""
