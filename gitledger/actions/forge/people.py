"""From logins, teams and addresses to accounts, and from each account to one person of the policy."""

from collections.abc import Collection, Mapping

from gitledger.changes.forge_policy import Tie
from gitledger.errors import BadInput
from gitledger.forges.model import Account, Forge
from gitledger.ledger.signers import is_principal, person


class People:
    def __init__(self, forge: Forge, key_holders: Collection[str], tied: Mapping[str, int]) -> None:
        self._forge, self._key_holders = forge, key_holders
        self._names = {number: name for name, number in tied.items()}
        self.ties: dict[int, Tie] = {}

    def add(self, typed: str) -> list[str]:
        """`LOGIN`, `LOGIN=EMAIL` or `ORGANISATION/TEAM`, to the names of those people."""
        login, equals, email = (part.strip() for part in typed.strip().removeprefix("@").partition("="))
        if equals and ("/" in login or "@" not in email[1:] or not is_principal(email)):
            raise BadInput("bad-account", f"'{typed}' does not tie one account to one address", _FORMS)
        if "/" in login:
            found = [one for one in self._forge.members(login) or () if not one.is_bot]
        else:
            found = list(filter(None, [self._forge.account(login)])) if login and "@" not in login else []
        if not found:
            what = "team with members" if "/" in login else "account"
            raise BadInput("unknown-account", f"the forge shows this token no {what} '{login}'", _FORMS)
        if found[0].is_bot:
            raise BadInput(
                "bot-account", f"{login} is a bot, and a bot's review never counts", "name a person"
            )
        return [self._tie(one, person(email)) for one in found]

    def add_own(self, email: str) -> None:
        """The token may be a bot's, so it is tied to its user only where the two names agree."""
        me = self._forge.me()
        if me and not me.is_bot and me.id not in self._names and self._key_holder(me) == person(email):
            self._tie(me, person(email))

    def _tie(self, account: Account, email: str) -> str:
        name = email or self._names.get(account.id, "@")
        if name.startswith("@"):
            name = self._key_holder(account) or self._names.get(account.id) or self._free_name(account)
        if other := next(
            (one for one in self.ties.values() if one.name == name and one.account != account.id), None
        ):
            message = f"both {other.login} and {account.login} would speak for {name}"
            raise BadInput("bad-account", message, "give each person one account")
        self._names[account.id] = name
        self.ties[account.id] = Tie(name, account.id, account.login)
        return name

    def _key_holder(self, account: Account) -> str | None:
        free = [name for name in self._key_holders if name not in self._names.values()]
        if person(account.email) in free:
            return person(account.email)
        alike = [name for name in free if name.partition("@")[0].rpartition("+")[2] == account.login.lower()]
        return alike[0] if len(alike) == 1 else None

    def _free_name(self, account: Account) -> str:
        """The login may have been somebody else's when they were added."""
        name = person(f"@{account.login}")
        return f"{name}-{account.id}" if name in self._names.values() else name


_FORMS = "write --reviewer LOGIN, LOGIN=EMAIL or ORGANISATION/TEAM"
