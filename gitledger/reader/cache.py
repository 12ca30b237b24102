"""Answers by what was asked. They are kept outside any repository, since `scan` needs none."""

import json
import os
from contextlib import suppress
from pathlib import Path

from gitledger.errors import BadInput
from gitledger.files import read_text, write_atomically
from gitledger.ledger.versions import sha256
from gitledger.reader import prompt
from gitledger.reader.endpoint import Endpoint


def recall(endpoint: Endpoint, diff: str) -> str:
    with suppress(BadInput, RuntimeError):  # The second is for a user with no home.
        return read_text(_file(endpoint, diff))
    return ""


def remember(endpoint: Endpoint, diff: str, answer: str) -> None:
    with suppress(BadInput, RuntimeError):
        write_atomically(_file(endpoint, diff), answer.encode(errors="replace"), 0o600)


def _file(endpoint: Endpoint, diff: str) -> Path:
    asked = [endpoint.url, endpoint.model, prompt.INSTRUCTIONS, prompt.SCHEMA, diff]
    folder = Path(os.environ.get("XDG_CACHE_HOME", ""))
    folder = folder if folder.is_absolute() else Path.home() / ".cache"
    return folder / "git-chg" / "answers" / sha256(json.dumps(asked).encode())
