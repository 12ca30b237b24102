"""The result of one check, and of all."""

from typing import NamedTuple

from gitledger.errors import ChgError

OK, WARNING, PROBLEM = "ok", "warning", "problem"


class Check(NamedTuple):
    status: str
    code: str
    message: str
    fix: str = ""


class Examination(NamedTuple):
    checks: list[tuple[str, Check]]  # Each with its topic.

    @property
    def ok(self) -> bool:
        return all(check.status != PROBLEM for _, check in self.checks)


def failed(error: ChgError) -> Check:
    return Check(PROBLEM, error.code, error.message, error.fix)
