"""The statement journal: the history of a specification agreed with a client, sentence by sentence."""

from gitledger.kinds.kind import RecordKind

KIND = RecordKind()
