"""Marketplaces of plugins: those that an agent's settings add, and the plugins that one lists."""

import posixpath
import re
from typing import Any

from gitledger.agents.installers.addresses import UNCLEAR, address, is_own
from gitledger.agents.installers.origin import (
    MARKETPLACE,
    PLUGIN,
    Files,
    Origin,
    Origins,
    field,
    inner_path,
    label,
    raw,
    table_in,
)
from gitledger.agents.keys import as_list, as_table

SETTINGS = (
    ".claude/settings*.json",
    ".github/copilot/settings*.json",
    ".codex/config.toml",
    ".vscode/settings.json",
)
CATALOGUES = (".agents/plugins/marketplace.json", ".plugin/marketplace.json")  # Besides each vendor's own.
_MARKETPLACES = ("extraKnownMarketplaces", "additionalMarketplaces", "marketplaces")


def read_settings(record: str, data: bytes, files: Files) -> Origins:
    settings, base = table_in(record, data), _top_of(record)
    markets, found = dict[str, Origin](), list[Origin]()
    for key in _MARKETPLACES:
        for name, entry in as_table(settings.get(key)).items():
            markets[name] = _origin(MARKETPLACE, name, entry, record, base)
            # Its list of plugins may be written out in the settings.
            found += [markets[name], *_listed(as_table(as_table(entry).get("source")), record, base)]
    for item in as_list(settings.get("chat.plugins.marketplaces")):
        url, _, ref = str(item).partition("#")
        found.append(Origin(MARKETPLACE, address(url, base), address(url, base), record, ref=label(ref)))
    switches = as_table(settings.get("enabledPlugins")) | as_table(settings.get("plugins"))
    for key, switch in switches.items():
        name, at, where = str(key).rpartition("@")
        if at and as_table(switch).get("enabled", switch) not in (False, None):
            unlisted = Origin(PLUGIN, "", address(f"marketplace:{where}"), record)
            found.append(markets.get(where, unlisted)._replace(installer=PLUGIN, name=label(name)))
    return Origins([one for one in found if not is_own(one.url)], [])


def read_catalogue(record: str, data: bytes, files: Files) -> Origins:
    found = _listed(table_in(record, data), record, _top_of(record))
    return Origins([one for one in found if not is_own(one.url)], [])


def _listed(catalogue: dict[Any, Any], record: str, base: str) -> list[Origin]:
    entries = (one for one in map(as_table, as_list(catalogue.get("plugins"))) if "source" in one)
    return [_origin(PLUGIN, raw(entry, "name"), entry, record, base) for entry in entries]


def _origin(installer: str, name: str, entry: Any, record: str, base: str) -> Origin:
    """`source` is a table with a `source` of its own that gives its kind, or else the place itself."""
    table = as_table(entry)
    if isinstance(table.get("source"), dict):
        table = table["source"]
        url, path = _address(table, base)
    else:
        place, path = raw(table, "source"), ""
        is_remote = table.get("source_type") == "git" or ":" in place or place.startswith(("/", "~"))
        url = address(place if is_remote else f"./{place}", base)
    ref = field(table, "ref") or (field(table, "version") if "package" in table else "")
    return Origin(installer, label(name), url, record, path, ref, field(table, "sha"), field(table, "sha256"))


def _address(source: dict[Any, Any], base: str) -> tuple[str, str]:
    """Only the key that the kind uses counts, so that another cannot stand in front of it."""
    kind, path = raw(source, "source", "type"), raw(source, "path")
    if kind in ("npm", "pip"):
        package, registry = raw(source, "package"), raw(source, "registry")
        named = address(f"{kind}:{package}")
        return address(f"{registry}/{package}") if registry and named[0] != UNCLEAR else named, ""
    if kind in ("directory", "file", "local", "settings"):
        return address(path if re.match(r"[/~]|[A-Za-z]:", path) else f"./{path}", base), ""
    if kind in ("github", "git", "git-subdir", "url", "archive"):
        return address(raw(source, "repo" if kind == "github" else "url"), base), inner_path(path)
    return f"{UNCLEAR}{label(kind)}", ""


def _top_of(record: str) -> str:
    """Paths in such a file start from the folder that holds the vendor's."""
    return posixpath.dirname(re.sub(r"(^|/)(\.[^/]+)/(?:[^./][^/]*/)?[^/]+$", r"\1\2", record))
