"""What a forge says of a pull request, and the few things that we ask of it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar, Literal, NamedTuple

from gitledger.errors import ChgError

OPEN, CLOSED, MERGED = "open", "closed", "merged"
State = Literal["success", "pending", "failure", "error"]


class ForgeError(ChgError):
    """No verdict was reached, which is not the same as a refusal."""

    exit_code = 2


class Account(NamedTuple):
    id: int  # A login can be renamed and taken by someone else. This cannot.
    login: str
    is_bot: bool = False
    email: str = ""


class Review(NamedTuple):
    """An approval or a request for changes. A review that only comments is none."""

    id: str
    account: Account
    decision: str  # As in the ledger.
    commit: str  # Empty where the forge cannot tell which one was reviewed.
    time: str  # As in the ledger.
    body: str = ""
    url: str = ""
    dismissed: bool = False
    before_retarget: bool = False  # Then the reviewer was shown the difference from another branch.


class Push(NamedTuple):
    """Somebody moved the pull request's branch, or wrote one of its commits."""

    account: int
    before: str  # Empty stands for the first parent of `after`, and zeros for no branch yet.
    after: str


class Repository(NamedTuple):
    id: int
    url: str  # Of its page.
    default_branch: str


class Pull(NamedTuple):
    repository: Repository
    number: int
    url: str
    title: str
    body: str
    author: Account
    state: str
    base: str  # A branch's name.
    head: str  # A commit.
    reviews: tuple[Review, ...]  # Oldest first, and none that came after the merge.
    requested: tuple[str, ...] = ()  # The logins and teams whose review is asked for.
    merge_commit: str = ""  # The base's tip just after the merge.
    fork_point: str = ""  # Where it left the base. Only a fast-forward needs this.


class Comment(NamedTuple):
    id: int
    body: str


class Setting(NamedTuple):
    """One of the forge's settings that the proof depends on."""

    code: str
    is_right: bool | None  # None where this token may not read it.
    message: str
    fix: str = ""


class Forge(ABC):
    kind: ClassVar[str]
    token_variables: ClassVar[tuple[str, ...]]
    git_user: ClassVar[str]  # Goes with the token as its password.

    @abstractmethod
    def repository(self) -> Repository: ...

    @abstractmethod
    def pull(self, number: int) -> Pull: ...

    @abstractmethod
    def pushes(self, pull: Pull) -> list[Push]: ...

    @abstractmethod
    def account(self, login: str) -> Account | None: ...

    @abstractmethod
    def members(self, team: str) -> list[Account] | None:
        """`team` is `organisation/name`."""

    @abstractmethod
    def me(self) -> Account | None:
        """None for a job's own token, which may not ask."""

    @abstractmethod
    def own_comments(self, number: int) -> list[Comment]:
        """Oldest first. The author counts, since anybody can paste our marker into a comment."""

    @abstractmethod
    def add_comment(self, number: int, body: str) -> None: ...

    @abstractmethod
    def edit_comment(self, number: int, comment: int, body: str) -> None: ...

    @abstractmethod
    def delete_comment(self, number: int, comment: int) -> None: ...

    @abstractmethod
    def set_status(self, commit: str, name: str, state: State, text: str, url: str) -> None: ...

    @abstractmethod
    def settings(self, branch: str, status: str) -> Iterator[Setting]:
        """Of a protected branch, whose pull requests get the status of this name."""
