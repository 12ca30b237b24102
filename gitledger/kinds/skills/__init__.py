"""Skills: what one can do, and the attestations and evals that the ledger keeps about it."""
