import pytest


def _merge(clone, branch):
    clone.git("merge", "-q", "--no-ff", "--no-edit", f"origin/{branch}")


def _squash(clone, branch):
    clone.git("merge", "-q", "--squash", f"origin/{branch}")
    clone.git("commit", "-qm", "squashed")


def _rebase(clone, branch):
    clone.git("cherry-pick", f"main..origin/{branch}")


def _fast_forward(clone, branch):
    clone.git("merge", "-q", "--ff-only", f"origin/{branch}")


@pytest.fixture(params=[_merge, _squash, _rebase, _fast_forward], ids=lambda way: way.__name__[1:])
def land_branch(request):
    """Lands a fetched branch on main in each of four ways, after main has moved on where the way allows."""

    def land(clone, branch):
        clone.git("fetch", "-q")
        clone.git("switch", "-q", "main")
        if request.param is not _fast_forward:
            clone.append("app.py", "print(2)\n")
            clone.commit("unrelated")
        request.param(clone, branch)

    return land
