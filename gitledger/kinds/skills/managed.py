"""Skills that another installer put here."""

import re
from functools import cached_property
from typing import NamedTuple

from gitledger.agents.installers import records
from gitledger.agents.installers.addresses import is_allowed
from gitledger.agents.installers.origin import APM, GH_SKILL, SKILLS, Files, Origin, Origins
from gitledger.errors import Refused
from gitledger.gate.trust import Trust

_UPDATE_COMMANDS = {SKILLS: "npx skills update", APM: "apm update", GH_SKILL: "gh skill update"}


class Managed(NamedTuple):
    origin: Origin  # As the installer's record has it, whether that is approved or not.
    is_edited: bool | None  # None where the record cannot tell.

    @property
    def update_command(self) -> str:
        return _UPDATE_COMMANDS[self.origin.installer]

    @property
    def git_url(self) -> str | None:
        """None for a source that is no git repository, such as a name in a registry."""
        address = self.origin.url
        if re.match(r"/|(?:https?|git)://", address):
            return address
        return f"https://{address}" if re.match(r"[\w-]+\.[\w.-]+(?::\d+)?/", address) else None


class Installers:
    """Their records among these files are read once, when they are first wanted."""

    def __init__(self, files: Files) -> None:
        self.files = files

    @cached_property
    def origins(self) -> Origins:
        return records.origins_in(self.files)

    @cached_property
    def _by_place(self) -> dict[str, Origin]:
        found = (one for one in self.origins.found if one.installer in _UPDATE_COMMANDS)
        return {place: origin for origin in found for place in origin.installed}

    def of(self, folder: str) -> Managed | None:
        origin = self._by_place.get(folder) or self._by_place.get(f"{folder}/SKILL.md")
        if origin is None:
            return None
        state = records.copy_state(origin._replace(installed=(folder,)), self.files)
        return Managed(origin, {records.SAME: False, records.DIFFERS: True}.get(state))


def need_allowed(trust: Trust, url: str) -> None:
    if not is_allowed(url, trust.policy.allowed_sources):
        fix = f"have it added to `allowed_sources` in {trust.layout.policy} first"
        raise Refused("source-not-allowed", f"the policy does not allow skills from {url}", fix)
