"""What a fetched skill must be before it is proposed, and where it goes."""

import re
from collections import Counter

from gitledger.agents.definitions import known, vendors
from gitledger.errors import BadInput, Refused
from gitledger.git.attributes import NAME as ATTRIBUTES
from gitledger.git.attributes import changed_effects
from gitledger.git.view import View
from gitledger.kinds.skills import lfs
from gitledger.kinds.skills.attest import need_no_errors
from gitledger.kinds.skills.content import SUBMODULE, is_skill_file
from gitledger.kinds.skills.scanner import Scan, scan_skill
from gitledger.kinds.skills.upstream import Copy
from gitledger.ledger.schema import is_safe_path
from gitledger.scan.secrets import find_secrets
from gitledger.text import some_of

_FOLDER_NAME = re.compile(r"\w[\w.-]{0,63}")
_SHARED_VENDOR = "agent-skills"
_BY_HAND = "copy the files that you need by hand, and run `git chg propose -m WHY`"


def checked(copy: Copy) -> Scan:
    """Refuses a skill that could not be taken whole, or whose checkout would start a program."""
    files, origin = copy.files, copy.origin
    if find_secrets(str(origin)):
        raise Refused("secret", "the source holds a likely secret", "let git's credential helper supply it")
    attributes = {path: file.data for path, file in files.items() if path.lower().endswith(ATTRIBUTES)}
    effects = changed_effects({}, attributes, files) if attributes else set()
    faults = {
        "names that git does not check out": [path for path in files if not is_safe_path(path)],
        "submodules, which are not fetched": [path for path, file in files.items() if file.mode == SUBMODULE],
        "files in Git LFS, which are not fetched": [path for path in files if lfs.pointed_at(files[path])],
        "attributes that would run a filter on": sorted({one[0] for one in effects if one[1] == "filter"}),
    }
    for fault, paths in faults.items():
        if paths:
            raise Refused("unusable-skill", f"{origin} has {fault}: {some_of(paths)}", _BY_HAND)
    scan = scan_skill(files, None)
    need_no_errors([(scan, origin.path or ".")], "nothing was proposed", "tell its publisher")
    return scan


def folder_name(copy: Copy, scan: Scan) -> str:
    name = next((one for one in (scan.name, copy.folder_name) if _FOLDER_NAME.fullmatch(one)), None)
    if name is None:
        raise BadInput("bad-path", "the skill's name cannot be that of a folder", "choose one with --to DIR")
    return name


def is_folder_of_skills(path: str) -> bool:
    return f"/{path}/".endswith(("/skills/", *(f"/{one}" for one in known().skill_folders)))


def skills_folder(view: View) -> str:
    """Where most skills are kept already; or else where the agent that is used here looks for them."""
    mains = (path.split("/") for path in sorted(view.state.markers) if is_skill_file(path))
    used = Counter("/".join(parts[:-2]) + "/" for parts in mains)
    if kept := [folder for folder in (*known().skill_folders, "skills/") if used[folder]]:
        return max(kept, key=used.__getitem__)
    names = " ".join(view.tree.names()).lower()
    present = (one for key, one in vendors().items() if one.skill_folders and re.search(rf"\b{key}\b", names))
    return next(present, vendors()[_SHARED_VENDOR]).skill_folders[0]
