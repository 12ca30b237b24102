"""CI runners obey certain markers in a job's log, and what we print quotes other people's text."""

import os
import re
import stat
import sys

# GitHub and Gitea strip a line's indentation and look for `::name::`. Their older `##[name]`, Azure's
# `##vso[` and TeamCity's `##teamcity[` count anywhere in a line. Each match is the marker's first character.
_ANYWHERE = r"#(?=#(?i:vso|teamcity)?\[)"
_MARKER = rf"(?:^|(?<=\r))[^\S\r\n]*+:(?=:[\w-]++(?: [^\r\n]*?)?::)|{_ANYWHERE}"
_SET_BY_RUNNERS = ("CI", "GITHUB_ACTIONS", "TF_BUILD", "TEAMCITY_VERSION")


def defused(text: str) -> str:
    """With the first character of each marker spelt out, as an invisible one would be."""
    if "::" not in text and "##" not in text:
        return text
    return re.sub(_MARKER, lambda found: f"{found[0][:-1]}<U+{ord(found[0][-1]):04X}>", text, flags=re.M)


def defused_json(line: str) -> str:
    """It parses to the same value."""
    return re.sub(_ANYWHERE, r"\\u0023", line) if "##" in line else line


def output_may_be_a_log() -> bool:
    if not any(map(os.environ.get, _SET_BY_RUNNERS)):
        return False
    try:
        return not stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    except OSError:
        return True
