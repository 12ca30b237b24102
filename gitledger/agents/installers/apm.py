"""`apm.yml`, which asks for packages, and `apm.lock.yaml`, which says what the program `apm` installed."""

import hashlib
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from gitledger.agents.installers.addresses import DEFAULT_HOST, address
from gitledger.agents.installers.origin import (
    APM,
    Files,
    Origin,
    Origins,
    field,
    inner_path,
    label,
    raw,
    table_in,
    unknown_version,
    within_limit,
)
from gitledger.agents.keys import as_list, as_table
from gitledger.paths import folders_above

MANIFEST, LOCKS = "apm.yml", ("apm.lock.yaml", "apm.lock")
_VERSIONS = ("1", "2", "3")


def read_lock(record: str, data: bytes, files: Files) -> Origins:
    lock, base = table_in(LOCKS[0], data), posixpath.dirname(record)
    listed = lock.get("dependencies")
    within_limit(entries := as_list(listed) or list(as_table(listed).values()))
    found = [_locked(record, base, as_table(entry), files) for entry in entries]
    return Origins(found, unknown_version(record, lock.get("lockfile_version", "1"), _VERSIONS))


def read_manifest(record: str, data: bytes, files: Files) -> Origins:
    manifest = table_in(MANIFEST, data)
    groups = (as_table(manifest.get(key)) for key in ("dependencies", "devDependencies"))
    wanted = [entry for group in groups for entry in as_list(group.get("apm"))]
    wanted += [as_table(rule).get("with") for rule in as_list(manifest.get("replace"))]
    return Origins([one for entry in wanted for one in _asked(record, entry, manifest)], [])


def hashes_of(data: bytes) -> set[str]:
    """Newer releases hash text with LF endings, and older ones hash it as it lay on the disk."""
    unix = data.replace(b"\r\n", b"\n")
    return {hashlib.sha256(one).hexdigest() for one in {data, unix, unix.replace(b"\n", b"\r\n")}}


def _locked(record: str, base: str, entry: dict[Any, Any], files: Files) -> Origin:
    def here(path: object) -> str:
        return posixpath.normpath(posixpath.join(base, str(path).replace("\\", "/")))

    deployed = {one for one in map(here, as_list(entry.get("deployed_files"))) if files.below(one)}
    hashes = {
        here(path): str(value).removeprefix("sha256:").lower()
        for path, value in as_table(entry.get("deployed_file_hashes")).items()
    }
    places = deployed.union(filter(files.below, hashes))
    url, path = _locked_address(entry, base), inner_path(raw(entry, "virtual_path"))
    if used := as_table(as_table(entry.get("replacement")).get("source")):
        url, path, _ = _from_table(used, base)
    return Origin(
        APM,
        _name(url, path),
        url,
        record,
        path,
        field(entry, "resolved_tag", "resolved_ref") or field(entry, "version") * ("resolved_url" in entry),
        field(entry, "resolved_commit"),
        field(entry, "resolved_hash", "content_hash"),
        tuple(sorted(one for one in places if places.isdisjoint(folders_above([one]) - {""}))),
        hashes,
    )


def _locked_address(entry: dict[Any, Any], base: str) -> str:
    repository = raw(entry, "repo_url")
    if entry.get("source") == "local":
        return address(raw(entry, "local_path"), base)
    if download := raw(entry, "resolved_url"):
        return address(re.sub(r"/v1/packages/(.+)/versions/.*", r"/\1", download))
    if not repository or (re.match(r"[^/]*[.:@]", repository) and not entry.get("host")):
        return address(repository)
    host = ":".join(filter(None, (raw(entry, "host") or DEFAULT_HOST, raw(entry, "port"))))
    parts = filter(None, (host, raw(entry, "registry_prefix"), repository))
    return address(("http://" if entry.get("is_insecure") else "https://") + "/".join(parts))


def _asked(record: str, entry: Any, manifest: dict[Any, Any]) -> Iterator[Origin]:
    base, table = posixpath.dirname(record), as_table(entry)
    registries = as_table(manifest.get("registries"))
    if table.get("git") == "parent":  # Another folder of the repository that this package is in.
        return
    if "marketplace" in table:
        url, path, ref = (
            address(f"marketplace:{table['marketplace']}"),
            field(table, "name"),
            raw(table, "version"),
        )
    elif "id" in table or "registry" in table:
        url = _in_registry(raw(table, "id"), raw(table, "registry") or raw(registries, "default"), registries)
        path, ref = inner_path(raw(table, "path")), raw(table, "version")
    elif table:
        url, path, ref = _from_table(table, base)
    else:
        url, path, ref = _from_text(str(entry), base)
        if "default" in registries and re.match(r"[\w-]+/", str(entry)):
            url = _in_registry(url.partition("/")[2], raw(registries, "default"), registries)
    commit = ref if re.fullmatch(r"[0-9a-fA-F]{40}", ref) else ""
    yield Origin(APM, _name(url, path), url, record, path, label(ref), commit)


def _in_registry(package: str, name: str, registries: dict[Any, Any]) -> str:
    url = raw(as_table(registries.get(name)), "url") or raw(registries, name)
    return address(f"{url}/{package}" if url else f"apm:{package}")


def _from_table(table: dict[Any, Any], base: str) -> tuple[str, str, str]:
    if "git" not in table:
        return address(raw(table, "path"), base), "", ""
    url, path, ref = _from_text(raw(table, "git"), base)
    return url, inner_path(raw(table, "path")) or path, raw(table, "ref") or ref


def _from_text(text: str, base: str) -> tuple[str, str, str]:
    """`[HOST/]OWNER/REPO[/PATH][#REF][@ALIAS]`, a URL or a local path."""
    place, _, ref = text.strip().rpartition("#") if "#" in text.rpartition("@")[2] else (text.strip(), "", "")
    if named := re.fullmatch(r"([\w./-]+)(?:#([^@]*))?@([\w.^~*-]+)", text.strip()):
        if "/" not in named[1]:
            return address(f"marketplace:{named[3]}"), label(named[1]), named[2] or ""
        place, ref = named[1], named[2] or ""
    url = address(place, base)
    # Elsewhere groups nest, so only the server knows where a repository's name ends.
    if url.startswith(f"{DEFAULT_HOST}/"):
        depth = url.count("/") - 2
        path = "/".join(place.rstrip("/").split("/")[-depth:]) if depth > 0 else ""  # In its own letter case.
        return address("/".join(url.split("/")[:3])), inner_path(path), ref
    return url, "", ref


def _name(url: str, path: str) -> str:
    return (path or url).rpartition("/")[2]
