"""Standing decisions, open questions and provisional readings."""
