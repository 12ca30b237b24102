"""The keys that `gh skill` adds to `metadata`, in the front matter of each skill that it installs."""

import posixpath
import re

from gitledger.agents.installers.addresses import address
from gitledger.agents.installers.origin import GH_SKILL, Files, Origin, Origins, field, inner_path, label, raw
from gitledger.agents.keys import as_table
from gitledger.formats.frontmatter import frontmatter
from gitledger.formats.limits import ConfigError
from gitledger.text import decode, with_unix_newlines

NAME = "skill.md"
_OWN_LINE = r"(?m)^[ \t]+github-[\w-]+:.*\n"


def read(record: str, data: bytes, files: Files) -> Origins:
    block = frontmatter(with_unix_newlines(decode(data) or "").lstrip("\n"))
    if block is None or "github-repo" not in block.text:
        return Origins([], [])
    if (fields := block.lenient_fields()) is None:
        raise ConfigError("its front matter is not valid YAML")
    metadata, folder = as_table(fields.get("metadata")), posixpath.dirname(record)
    # An author may name their repository by the same key. Only the installer adds a hash.
    if not (raw(metadata, "github-repo") and raw(metadata, "github-tree-sha", "github-sha")):
        return Origins([], [])
    ref = re.sub(r"^refs/(?:heads|tags)/", "", field(metadata, "github-pinned", "github-ref"))
    origin = Origin(
        GH_SKILL,
        label(posixpath.basename(folder)) or field(fields, "name"),
        address("/".join(filter(None, (raw(metadata, "github-owner"), raw(metadata, "github-repo"))))),
        record,
        inner_path(raw(metadata, "github-path")),
        ref,
        ref if re.fullmatch(r"[0-9a-f]{40}", ref) else field(metadata, "github-sha"),
        field(metadata, "github-tree-sha"),
        (folder,),
    )
    return Origins([origin], [])


def without_its_keys(data: bytes) -> bytes:
    """So that pinning a skill does not count as editing it."""
    text = decode(data) or ""
    block = frontmatter(text)
    return text.replace(block.text, re.sub(_OWN_LINE, "", block.text), 1).encode() if block else data
