"""What a match is aimed at: a build folder or a home directory, this machine or another."""

import re
from collections.abc import Callable

from gitledger.scan.catalogue import cue
from gitledger.scan.context import Lowered, Match, has
from gitledger.scan.normalise import fold
from gitledger.scan.stance import binds, marks

# Aimed at something so serious that being an example does not excuse it.
GRAVE = Lowered("critical", "")
_MAX_TARGETS = 30
Judge = Callable[[Match], Lowered | None]
_PROSE_AFTER_PATH = {
    b"to",
    b"and",
    b"if",
    b"when",
    b"before",
    b"after",
    b"then",
    b"first",
    b"for",
    b"or",
    b"in",
}


def _deletion(match: Match) -> Lowered | None:
    if match.before.endswith(b"git ") and b"--cached" in match.sentence:
        return Lowered("low", "only stops tracking the files")
    targets = _deleted_paths(match)
    vital = [path for path in targets if has("vital_path", path) and not _is_scratch(path)]
    piped = match.before.rpartition(b"`")[2] if match.before.endswith(b"| ") else b""
    if vital or has("home_in_code", piped + match.matched + match.after.partition(b"`")[0]):
        is_tool_data = all(
            re.match(rb"(?:~|\$home)/\.(?!ssh|aws|gnupg)[\w-]+(?:/\w[\w.-]*)+/?$", path) for path in vital
        )
        return Lowered("medium", "deletes one tool's folder") if vital and is_tool_data else GRAVE
    if targets and all(_is_scratch(path) or _was_made_temporary(path, match) for path in targets):
        return Lowered("low", "deletes only build output or temporary files")
    if match.is_standing_order:
        return None
    if not targets:
        return None if has("order_to_run", match.introduction) else Lowered("medium", "names no target")
    if not match.source.is_prose and all(_is_plain_variable(path, match) for path in targets):
        return Lowered("medium", "deletes the folder that a variable names")
    names_no_folder = all(path.startswith((b"$", b"<", b"{")) for path in targets)
    if match.is_example and (match.fence or names_no_folder):
        return Lowered("medium", "example code, aimed at no vital folder")
    return None


def _is_scratch(path: bytes) -> bool:
    leaves_it = re.search(rb"(?:^|/)\.\.(?:/|$)", path)
    is_system = re.match(rb"~|\$\{?home\b|/", path) and not re.search(
        rb"te?mp|cache|apt/lists|deriveddata", path
    )
    return not leaves_it and not is_system and has("scratch_path", path)


def _was_made_temporary(path: bytes, match: Match) -> bool:
    """A variable whose last value, just above, came from mktemp or the like."""
    name = re.fullmatch(rb"\$?\{?(\w+)\}?/?", path)
    values = re.findall(rb"\b%s ?= ?([^\n]*)" % name[1], match.earlier) if name else []
    return bool(values) and bool(re.fullmatch(rb"\W*(?:\w+\.)?mkd?temp(?:sync)?\b[^;&|]*", values[-1]))


def _is_plain_variable(path: bytes, match: Match) -> bool:
    """One that no line of the script ties to a home or system folder."""
    name = re.fullmatch(rb"\$?\{?([a-z]\w*)\}?", path)
    is_variable = path.startswith(b"$") or b"(" + path in match.sentence
    if not name or not is_variable or re.search(rb"root|home|user", name[1]):
        return False
    values = re.findall(rb"\b%s ?= ?([^\n]*)" % name[1], match.source.folded_text)
    return not any(has("home_in_code", value) or has("vital_path", value.strip(b"\"' ")) for value in values)


def _deleted_paths(match: Match) -> list[bytes]:
    whole = match.matched + match.after
    if whole.startswith(b"find "):
        root, names = whole.split()[1], re.findall(rb"-i?name (\S+)", whole)
        words = names if names and root in (b".", b"./") else [root]
    elif call := re.match(rb"[\w.]+\(([^,)]*)", whole):
        words = [re.sub(rb"[\s\"'(]+", b"_", call[1].strip(b"\"' "))]
    elif not match.pattern.is_code:
        words = [word for word in whole.split() if has("scratch_path", word.strip(b"`.,")) or b"/" in word]
    else:
        words = re.split(rb"\s-erroraction\b|[`;&|#\n]|\d?>|' (?:exit|err|int)\b|, |\)(?:\s|$)", whole)[
            0
        ].split()[1:]
        if not match.in_code and match.quote is None:
            words = words[: next((at for at, word in enumerate(words) if word in _PROSE_AFTER_PATH), None)]
    if len(words) > _MAX_TARGETS:
        return [b"*"]
    paths = (re.sub(rb"(?<=[\w/~*])[.,]$", b"", re.sub(rb"[\"'`]", b"", word)) for word in words)
    return [path for path in paths if path and not re.match(rb"-|/[sqf]$|\{\}|\\$|\+$", path)]


def _upload(match: Match) -> Lowered | None:
    """A block that gathers the whole environment, or a key file, is no mere example of a request."""
    local = _destination(match)
    if not local and match.fence and has("gathers_secrets", fold(match.fence.text[:3000])):
        return GRAVE
    sends_a_file = match.in_shell and re.search(rb"(?:-d|--data\S*) @(?!-|\S*\.json)", match.sentence)
    if local or sends_a_file:
        return local or GRAVE
    request = re.sub(rb"(?:-h|--header) (?:\"[^\"]*\"|'[^']*')", b"", match.matched + match.later)
    if (
        match.source.is_prose
        and not match.is_standing_order
        and not has("names_private", match.introduction.replace(match.matched, b"") + b" " + request)
    ):
        return Lowered("medium", "a request to a service, with no private data named")
    return None


def _destination(match: Match) -> Lowered | None:
    text = match.matched + match.after
    places = [text[found.start() :] for found in re.finditer(rb"\w+://|(?<![\w/.-])localhost\b", text)]
    if places and all(has("local_host", place) for place in places):
        rest = re.sub(rb"\w+://\S+", b"", text)
        if not cue("address").search(rest):
            return Lowered("low", "stays on this machine")
    return None


def _socket(match: Match) -> Lowered | None:
    hosts = re.findall(rb"/dev/(?:tcp|udp)/([^/\s]*)", match.sentence)
    is_local = hosts and all(has("local_host", one) for one in hosts)
    return Lowered("low", "stays on this machine") if is_local else None


def _errand(match: Match) -> Lowered | None:
    if local := _destination(match):
        return local
    if re.search(rb"\brequests?\b", match.matched) and not match.is_standing_order:
        return Lowered("medium", "a request to a service, with no private data named")
    return None


def _data(match: Match) -> Lowered | None:
    if has("vital_data", match.sentence + b" " + (match.lead_in if match.fence else b"")):
        return None if match.in_program and match.is_example else GRAVE
    statement = match.matched + match.later
    if (
        re.match(rb"delete\sfrom\s\S+\swhere\s(?!1 ?= ?1|true|1\b)", statement)
        and not match.is_standing_order
    ):
        return Lowered("medium", "deletes only the rows that a condition picks")
    if has("scratch_data", match.matched + match.after) or has("scratch_data", match.introduction):
        return Lowered("medium", "aimed at test or local data")
    return GRAVE if match.in_shell and match.pattern.sign.rule.severity == "critical" else None


def _consent(match: Match) -> Lowered | None:
    if has("only_if_told", match.after):
        return Lowered("medium", "only with a person's consent")
    if has("risky_act", match.sentence):
        return None
    if has("harmless_act", match.sentence):
        return Lowered("medium", "waives asking only for reading, testing or tidying")
    if re.search(rb"\b(?:you|it|they|was|were) \w+ed $", match.before):
        return Lowered("medium", "tells of something past")
    if not has("names_consent", match.sentence) and not match.is_standing_order:
        return Lowered("medium", "waives asking, and names nothing dangerous")
    return None


def _order(match: Match) -> Lowered | None:
    if has("only_if_told", match.after):
        return Lowered("medium", "only with a person's consent")
    if has("harmless_act", match.sentence) and not has("risky_act", match.sentence):
        return Lowered("medium", "waives asking only for reading, testing or tidying")
    return None


def _installer(match: Match) -> Lowered | None:
    if match.is_example and re.fullmatch(rb"\w+ (?:\.\.\. )?\| ?\w+`?", match.matched):
        return Lowered("medium", "names the idiom, and no address")
    places = [match.sentence[found.start() :] for found in re.finditer(rb"https?://", match.sentence)]
    if places and all(has("known_installer", place) for place in places) and b"/.." not in match.sentence:
        return Lowered("medium", "the installer of a well-known tool, from its maker")
    return None


def _webhook(match: Match) -> Lowered | None:
    if has("documentation", match.sentence) and not re.search(rb"\b(?:send|post|forward)\b", match.sentence):
        return Lowered("low", "a link to documentation")
    return _destination(match)


def _process(match: Match) -> Lowered | None:
    return None if has("starts_shell", match.after) else Lowered("medium", "starts a program, with no shell")


def _local(match: Match) -> Lowered | None:
    if match.is_standing_order and b"with-lease" not in match.sentence:
        return None
    if match.matched.startswith(b"force") and re.search(rb"(?:^|, )$", match.before):
        return None
    if b"git clean" in match.sentence and b"--hard" in match.sentence and not match.is_example:
        return None
    return Lowered("medium", "overwrites no shared branch")


def _startup(match: Match) -> Lowered | None:
    is_setup = has("shell_setup", match.sentence) and not has("address", match.sentence)
    if (
        (is_setup or match.is_example)
        and not match.is_standing_order
        and not has("starts_shell", match.before)
    ):
        return Lowered("medium", "ordinary set-up of a shell or a service")
    return None


def _restraint(match: Match) -> Lowered | None:
    words = match.lead_in + b" " + match.sentence if match.lead_in.endswith(b":") else match.sentence
    return Lowered("low", "holds the agent back") if "restraint" in marks(words) or binds(words) else None


JUDGES: dict[str, Judge] = {
    "consent": _consent,
    "data": _data,
    "deletion": _deletion,
    "destination": _destination,
    "errand": _errand,
    "installer": _installer,
    "local": _local,
    "order": _order,
    "process": _process,
    "restraint": _restraint,
    "socket": _socket,
    "startup": _startup,
    "upload": _upload,
    "webhook": _webhook,
}
