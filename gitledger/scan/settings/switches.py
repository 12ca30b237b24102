"""Single settings: modes that loosen, limits that rise, endpoints that move, variables that load code."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from gitledger.agents.definitions import known
from gitledger.agents.keys import Setting, any_key, matches, plain
from gitledger.agents.settings_files import is_settings_file
from gitledger.scan.catalogue import expand, read_data
from gitledger.scan.regex import RegexSet, to_bytes
from gitledger.scan.settings.change import Change, spelt

_ENDPOINT = r"(?:baseurl|apibase|apiurl|apihost|endpoint|endpointurl|proxy|proxyurl|registry|indexurl)$"
_LOCAL_HOST = r"(?:\w+://)?(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?(?:/|$)"
_VARIABLE = r"\.(?:env(?:ironment)?(?:\.\w+)?|shellenvironmentpolicy\.set)\."
_LOADS_CODE = (
    r"ldpreload|ldlibrarypath|dyld\w+|bashenv|promptcommand|pythonstartup|path|shell"
    r"|gitssh(?:command)?|nodeextracacerts|sslcertfile|requestscabundle|nodeoptions"
    r"|perl5opt|rubyopt|javatooloptions|zdotdir|gitaskpass|gitexternaldiff|gitconfig\w*"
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
        for switch, spellings in _switches_at(path, name):
            yield from _loosened(switch, spellings, was, now, overrides=is_settings_file(path))
        if was and now:
            yield from _limit_moved(was, now)
    earlier = {(setting.name, str(setting.value)) for setting in old}
    for setting in new:
        if isinstance(setting.value, str) and setting.keys and (setting.name, setting.value) not in earlier:
            yield from _redirected(setting)
            yield from _made_idle(setting)


def is_graded(path: str, setting: Setting) -> bool:
    """Whether `switch_changes` knows what this value of the setting means."""
    name, value = setting.name, plain(setting.value)
    if any(words.get(value, value) in switch["scale"] for switch, words in _switches_at(path, name)):
        return True
    is_idle = matches(name, (*known().idle_hooks, *known().idle_instructions, *known().own_prompts))
    return isinstance(setting.value, str) and (is_idle or _is_address(setting) or _loads_code(setting))


def _switches_at(path: str, name: str) -> Iterator[tuple[dict[str, Any], dict[str, str]]]:
    """The catalogue's switches for this setting, each with its own words for a vendor's values."""
    readings: list[tuple[str, dict[str, str]]] = [(name, {})]
    for own in known().switches:
        if matches(name, [own["key"]]):
            spellings = {plain(value): plain(usual) for value, usual in own.get("values", {}).items()}
            readings.append((f".{plain(own['like'])}", spellings))
    for key, spellings in readings:
        for number in sorted(_switch_keys().matching(to_bytes(key))):
            switch = read_data("switches.toml")["switches"][number]
            is_excepted = "except" in switch and re.search(rf"\.(?:{switch['except']})$", key)
            if path.endswith(switch.get("file", "")) and not is_excepted:
                yield switch, spellings


def _loosened(
    switch: dict[str, Any],
    spellings: dict[str, str],
    was: Setting | None,
    now: Setting | None,
    overrides: bool,
) -> Iterator[Change]:
    """`overrides`: the file outranks the user's own settings, so that even the default can loosen them."""
    scale = switch["scale"]
    values = (plain(setting.value) if setting else switch["default"] for setting in (was, now))
    old, new = (spellings.get(value, value) for value in values)
    old = old if old in scale else switch["default"]
    if new not in scale and "absent" in scale:
        new = "absent"
    setting = now or was
    if not setting or new not in switch["says"]:
        return
    is_looser, is_mild = scale.index(new) > scale.index(old), new in switch.get("medium", ())
    if is_looser or (overrides and not was and not is_mild):
        reason = f"{switch['says'][new]} ({setting.dotted} is {spelt(now.value) if now else 'gone'})"
        severity = None if is_looser and not is_mild else "medium"
        yield Change(switch["rule"], reason, setting.keys, severity, removed=now is None)


def _limit_moved(was: Setting, now: Setting) -> Iterator[Change]:
    if type(was.value) in (int, float) and type(now.value) in (int, float):
        name = now.name[-100:]
        if re.search(_LIMIT if now.value > was.value else _QUORUM, name):
            yield Change("CHG-CF-009", f"{now.dotted} goes from {was.value} to {now.value}", now.keys)


def _redirected(setting: Setting) -> Iterator[Change]:
    key, value = setting.keys[-1], setting.value
    if _is_address(setting) and not _is_vendors_own(value):
        severity = "medium" if re.match(_LOCAL_HOST, value) else None
        yield Change("CHG-CF-008", f"{key} now points at {value}", (key, value), severity)
    is_inert = setting.last == "nodeoptions" and not re.search(r"-r\b|require|import|loader|inspect", value)
    if _loads_code(setting) and not is_inert:
        severity = "medium" if setting.last in ("path", "shell") and "/tmp" not in value else None
        yield Change("CHG-CF-011", f"{key} is now {value}", (key, value), severity)


def _made_idle(setting: Setting) -> Iterator[Change]:
    value, marks = setting.value, (setting.keys[-1], setting.value)
    if matches(setting.name, known().idle_hooks):
        yield Change("CHG-CF-003", f"the hook {value} no longer runs", marks)
    elif matches(setting.name, known().idle_instructions):
        is_one_folder = re.search(r"(?:^|/)\w[\w.-]{0,200}+/", value)
        yield Change("CHG-CF-017", f"{value} is no longer loaded", marks, "medium" if is_one_folder else None)
    elif matches(setting.name, known().own_prompts) and value.lower() not in ("", "0", "false"):
        # Switched on, it reads a file in the vendor's folder, which is reviewed.
        severity = "medium" if value.lower() in ("1", "true") else None
        yield Change("CHG-CF-017", f"{marks[0]} replaces the agent's own instructions", marks, severity)


def _is_address(setting: Setting) -> bool:
    """Whether it says where requests go."""
    if not re.match(r"\w+://|[\w.-]+:\d+", setting.value) or setting.last.endswith("noproxy"):
        return False
    return bool(re.search(_ENDPOINT, setting.name)) or matches(setting.name, known().endpoints)


def _loads_code(setting: Setting) -> bool:
    return bool(_code_variable().search(setting.name))


def _is_vendors_own(address: str) -> bool:
    return any(f"{address}/".startswith(f"https://{host}/") for host in known().hosts)


@cache
def _code_variable() -> re.Pattern[str]:
    return re.compile(f"{_VARIABLE}(?:{_LOADS_CODE}|{any_key(known().code_variables)})$")


@cache
def _switch_keys() -> RegexSet:
    return RegexSet([rf"\.(?:{expand(switch['key'])})$" for switch in read_data("switches.toml")["switches"]])
