"""A pull request as a proposal: what it would merge, which reviews count, and the records that say so."""
