"""The capability scan of one skill."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from gitledger.formats.frontmatter import frontmatter
from gitledger.kinds.skills import content, spec
from gitledger.kinds.skills.capability import UNKNOWN, Defect, Evidence, Item, Kind, Notebook, Place
from gitledger.kinds.skills.content import Files
from gitledger.kinds.skills.declared import Declarations
from gitledger.kinds.skills.folder import read_folder, skill_folder
from gitledger.kinds.skills.readers.files import MAX_PARSED_FILE, read_files
from gitledger.scan.secrets import mask_secrets
from gitledger.text import loosely_decoded, visible

# Raise it whenever a reader finds something new: `verify` holds an attestation of this version to this scan.
# What a vendor's definition adds does not count: no attestation fails for leaving that out.
SCAN_VERSION = "git-chg-scan/2"
# Release 0.1.0's, which reads fewer of an agent's settings, and notes `gh pr` for `gh pr merge`.
FIRST_SCAN_VERSION = "git-chg-scan/1"


@dataclass(frozen=True)
class Scan:
    name: str
    version: str
    content_hash: str
    digest: str
    fields: dict[Any, Any]
    evidence: dict[Item, list[Evidence]]
    findings: list[Defect]
    links: list[str]
    hidden_characters: int
    declarations: Declarations

    @cached_property
    def undeclared(self) -> list[Item]:
        return [item for item, uses in self.evidence.items() if not self.declarations.cover(item, uses)]


def scan_skill(
    files: Files, folder: str | None = None, *, as_first_scan: bool = False, names_actions: bool = True
) -> Scan:
    """`folder` is the name that the skill should have. Whatever the files hold, this returns."""
    book = Notebook(as_first_scan=as_first_scan, names_actions=names_actions)
    main = content.skill_file(files) or "SKILL.md"
    text = _main_text(Place(book, main), files)
    fields = spec.read_frontmatter(Place(book, main), text, folder) if text is not None else {}
    read_files(book, files, main)
    _note_possible_hosts(book)
    block = frontmatter(text or "")
    return Scan(
        *_name_and_version(fields, folder),
        content_hash=content.content_hash(files),
        digest=content.digest(files),
        fields=fields,
        evidence=_masked(book),
        findings=sorted(set(book.findings), key=lambda finding: (finding.severity, *finding[2:])),
        links=sorted(visible(link)[:200] for link in book.links),
        hidden_characters=book.hidden_characters,
        declarations=Declarations(fields, main, block.end_line if block else 0),
    )


def scan_folder(named: Path) -> Scan:
    folder = skill_folder(named)
    return scan_skill(read_folder(folder), folder.resolve().name)


def name_and_version(files: Files, folder: str | None) -> tuple[str, str]:
    """As a scan gives them, at a small part of its cost."""
    at = Place(Notebook(), content.skill_file(files) or "SKILL.md")
    return _name_and_version(spec.read_frontmatter(at, _main_text(at, files) or "", folder), folder)


def _name_and_version(fields: dict[Any, Any], folder: str | None) -> tuple[str, str]:
    metadata = fields["metadata"] if isinstance(fields.get("metadata"), dict) else {}
    version = fields.get("version", metadata.get("version"))
    return short_text(fields.get("name")) or short_text(folder), short_text(version)


def short_text(value: object, limit: int = 100) -> str:
    return visible(mask_secrets(str(value)[:2000]))[:limit] if isinstance(value, str | int | float) else ""


def _note_possible_hosts(book: Notebook) -> None:
    unknown = [
        uses for item, uses in book.items.items() if item.kind == Kind.DOMAIN and UNKNOWN in item.value
    ]
    in_page = all(request.in_page for uses in unknown for request in uses)
    for host, use in book.candidates.items() if unknown else ():
        Place(book, use.path, use.line, in_page=in_page).note(Kind.DOMAIN, host)


def _main_text(at: Place, files: Files) -> str | None:
    file = files.get(content.follow_links(files, at.path) or "/")
    text = loosely_decoded(file.data) if file and len(file.data) <= MAX_PARSED_FILE else None
    if text is None:
        at.find(
            "unreadable-skill",
            "error",
            f"it must be text of at most {MAX_PARSED_FILE:,} bytes, in the folder",
        )
    elif at.path != "SKILL.md":
        at.find("spec-file-name", "warning", "the file must be named SKILL.md, in capitals")
    return text


def _masked(book: Notebook) -> dict[Item, list[Evidence]]:
    """In order, and with no secret that a URL or a grant spelt out."""
    evidence: dict[Item, list[Evidence]] = {}
    for item in sorted(book.items, key=Item.order):
        value = mask_secrets(item.value) if len(item.value) > 15 and item.kind != Kind.OPAQUE else item.value
        evidence.setdefault(Item(item.kind, value), []).extend(sorted(book.items[item]))
    return evidence
