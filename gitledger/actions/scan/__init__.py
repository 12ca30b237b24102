"""Choosing what to scan, and scanning it."""
