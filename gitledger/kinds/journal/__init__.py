"""The statement journal: the history of a specification agreed with a client, sentence by sentence."""
