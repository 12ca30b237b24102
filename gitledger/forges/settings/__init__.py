"""Reads the settings that the proof depends on, and says how to put each right."""
