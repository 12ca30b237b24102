"""What is said of a setting on every forge. A code that begins with `witness` matters only with a witness."""

from gitledger.forges.model import Setting

WITNESS_KEY = "CHG_WITNESS_KEY"


def history_kept(is_right: bool | None, branch: str, fix: str) -> Setting:
    right = f"nobody can force-push or delete {branch}"
    wrong = f"{branch} can be force-pushed or deleted, which would rewrite the ledger"
    return judged("branch-history", is_right, right, wrong, fix)


def status_required(is_right: bool | None, branch: str, status: str, fix: str) -> Setting:
    right = f"a merge into {branch} needs the status {status}"
    wrong = f"a change can reach {branch} without the status {status}"
    return judged("status-required", is_right, right, wrong, fix)


def witness_pushes(is_right: bool | None, branch: str, fix: str) -> Setting:
    right = f"the rules of {branch} let a witness push its records"
    return judged("witness-push", is_right, right, f"the witness cannot push its records to {branch}", fix)


def may_be_behind(is_right: bool | None, branch: str, fix: str) -> Setting:
    right = f"a pull request may be behind {branch} when it is merged"
    wrong = f"a pull request must be up to date with {branch}, and each commit of records puts it behind"
    return judged("witness-up-to-date", is_right, right, wrong, fix)


def key_out_of_reach(is_right: bool | None, wrong: str, fix: str) -> Setting:
    return judged("witness-key", is_right, f"{WITNESS_KEY} is out of reach of other branches", wrong, fix)


def judged(code: str, is_right: bool | None, right: str, wrong: str, fix: str) -> Setting:
    if is_right:
        return Setting(code, True, right)
    if is_right is None:
        return Setting(code, None, f"this token cannot tell whether {right}", "use an administrator's token")
    return Setting(code, False, wrong, fix)


def every(*answers: bool | None) -> bool | None:
    return False if False in answers else None if None in answers else True


def some(*answers: bool | None) -> bool | None:
    return True if True in answers else None if None in answers else False
