"""The system graph of a repository without specs, read from the agent's own files."""
