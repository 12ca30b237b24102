"""Single settings: modes that loosen, limits that rise, endpoints that move, variables that load code."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from gitledger.agents.definitions import known
from gitledger.agents.keys import Setting, any_key, matches, plain
from gitledger.scan.catalogue import expand, read_data
from gitledger.scan.regex import RegexSet, to_bytes
from gitledger.scan.settings.change import Change

_ENDPOINT = r"(?:baseurl|apibase|apiurl|apihost|endpoint|endpointurl|proxy|proxyurl|registry|indexurl)$"
_LOCAL_HOST = r"(?:\w+://)?(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?(?:/|$)"
_VARIABLE = r"\.env(?:ironment)?(?:\.\w+)?\."
_LOADS_CODE = (
    r"ldpreload|ldlibrarypath|dyld\w+|bashenv|promptcommand|pythonstartup|path|shell"
    r"|gitssh(?:command)?|nodeextracacerts|sslcertfile|requestscabundle|nodeoptions"
)
_LIMIT = (
    r"(?:approv|confirm|review)\w*\.?\w*(?:threshold|limit|above|over|under|below|max\w*)\w*$"
    r"|(?:max|limit)\w*(?:without|auto)\w*$"
)
_QUORUM = r"(?:required|min\w*)(?:approv|review)\w*$|approvals(?:required)?$"


def switch_changes(path: str, old: list[Setting], new: list[Setting]) -> Iterator[Change]:
    before, after = ({setting.name: setting for setting in settings} for settings in (old, new))
    for name in {**after, **before}:
        was, now = before.get(name), after.get(name)
        if was and now and was.value == now.value:
            continue
        for switch, spellings in _switches_at(name):
            if path.endswith(switch.get("file", "")):
                yield from _loosened(switch, spellings, was, now)
        if was and now:
            yield from _limit_moved(was, now)
    earlier = {(setting.name, str(setting.value)) for setting in old}
    for setting in new:
        if isinstance(setting.value, str) and setting.keys and (setting.name, setting.value) not in earlier:
            yield from _redirected(setting)


def _switches_at(name: str) -> Iterator[tuple[dict[str, Any], dict[str, str]]]:
    """The catalogue's switches for this setting, each with its own words for a vendor's values."""
    readings: list[tuple[str, dict[str, str]]] = [(name, {})]
    for own in known().switches:
        if matches(name, [own["key"]]):
            spellings = {plain(value): plain(usual) for value, usual in own.get("values", {}).items()}
            readings.append((f".{plain(own['like'])}", spellings))
    for key, spellings in readings:
        for number in sorted(_switch_keys().matching(to_bytes(key))):
            yield read_data("switches.toml")["switches"][number], spellings


def _loosened(
    switch: dict[str, Any], spellings: dict[str, str], was: Setting | None, now: Setting | None
) -> Iterator[Change]:
    scale = switch["scale"]
    values = (plain(setting.value) if setting else switch["default"] for setting in (was, now))
    old, new = (spellings.get(value, value) for value in values)
    old = old if old in scale else switch["default"]
    if new not in scale and "absent" in scale:
        new = "absent"
    setting = now or was
    if setting and new in switch["says"] and scale.index(new) > scale.index(old):
        state = (
            f"is {str(now.value).lower() if isinstance(now.value, bool) else now.value}" if now else "is gone"
        )
        reason = f"{switch['says'][new]} ({'.'.join(setting.keys)} {state})"
        severity = "medium" if new in switch.get("medium", ()) else None
        yield Change(switch["rule"], reason, setting.keys, severity, removed=now is None)


def _limit_moved(was: Setting, now: Setting) -> Iterator[Change]:
    if type(was.value) in (int, float) and type(now.value) in (int, float):
        name = now.name[-100:]
        if re.search(_LIMIT if now.value > was.value else _QUORUM, name):
            yield Change("CHG-CF-009", f"{'.'.join(now.keys)} goes from {was.value} to {now.value}", now.keys)


def _redirected(setting: Setting) -> Iterator[Change]:
    key, value = setting.keys[-1], setting.value
    is_address = re.match(r"\w+://|[\w.-]+:\d+", value) and not setting.last.endswith("noproxy")
    if is_address and _is_endpoint(setting.name) and not _is_vendors_own(value):
        severity = "medium" if re.match(_LOCAL_HOST, value) else None
        yield Change("CHG-CF-008", f"{key} now points at {value}", (key, value), severity)
    is_inert = setting.last == "nodeoptions" and not re.search(r"-r\b|require|import|loader|inspect", value)
    if _code_variable().search(setting.name) and not is_inert:
        severity = "medium" if setting.last in ("path", "shell") and "/tmp" not in value else None
        yield Change("CHG-CF-011", f"{key} is now {value}", (key, value), severity)


def _is_endpoint(name: str) -> bool:
    return bool(re.search(_ENDPOINT, name)) or matches(name, known().endpoints)


def _is_vendors_own(address: str) -> bool:
    return any(f"{address}/".startswith(f"https://{host}/") for host in known().hosts)


@cache
def _code_variable() -> re.Pattern[str]:
    return re.compile(f"{_VARIABLE}(?:{_LOADS_CODE}|{any_key(known().code_variables)})$")


@cache
def _switch_keys() -> RegexSet:
    return RegexSet([rf"\.(?:{expand(switch['key'])})$" for switch in read_data("switches.toml")["switches"]])
