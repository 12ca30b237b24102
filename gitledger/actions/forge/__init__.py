"""Setting a forge up, and keeping the ledger in step with its pull requests."""
