"""One reader for each kind of text in a skill. They parse and never run it."""
