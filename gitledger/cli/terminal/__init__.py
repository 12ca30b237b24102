"""Colour, folding, the pager and prompts."""
