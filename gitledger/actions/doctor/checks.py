"""The result of one check."""

from typing import NamedTuple

from gitledger.errors import ChgError

OK, WARNING, PROBLEM = "ok", "warning", "problem"


class Check(NamedTuple):
    status: str
    code: str
    message: str
    fix: str = ""


def failed(error: ChgError) -> Check:
    return Check(PROBLEM, error.code, error.message, error.fix)
