"""The words after a subcommand that say what is done, so that `gh pr merge` never passes for `gh pr view`."""

import re
from collections.abc import Sequence
from itertools import takewhile

from gitledger.kinds.skills.capability import UNKNOWN, word_set

SUBCOMMAND = re.compile(r"[a-z][a-z0-9-]{0,30}")
# In these programs, a verb follows nearly every subcommand.
_NOUN_THEN_VERB = word_set("gh glab aws")
# In these, groups nest, and a name may follow the verb.
_NESTED = word_set("az gcloud")
_VERB = re.compile(
    r"(?:show|list|get|describe|create|update|set|add|remove|delete|purge|deploy|start|stop|restart|run|ssh"
    r"|login|import|export|upload|download|cp|rm)(?:-.*)?"
)
# In these, only some subcommands have verbs.
_GROUPS = {
    "git": word_set("remote stash submodule worktree"),
    "docker": word_set("compose container image network system volume"),
    "podman": word_set("compose container image network system volume"),
    "kubectl": word_set("auth config rollout"),
    "helm": word_set("plugin repo"),
    "terraform": word_set("state workspace"),
}
_SELECTING_OPTIONS = word_set("-R --repo --profile --region --context -n --namespace -f --file")
# An option that makes another act of a command, and its other spellings.
_DECISIVE_OPTIONS = {
    "git push": {"--force": r"-[a-z]*f[a-z]*|--force.*|--mirror|\+.+", "--delete": r"-d|--delete|:.+"},
    "git reset": {"--hard": "--hard"},
    "gh pr merge": {"--admin": "--admin"},
    "gh pr review": {"--approve": "-a|--approve"},
}


def action_of(program: str, subcommand: str, arguments: Sequence[str]) -> list[str]:
    """`arguments` are those that follow the subcommand."""
    if program in ("gh", "glab") and subcommand == "api":
        return _method(arguments)
    words = _verb(program, subcommand, arguments)
    options = _DECISIVE_OPTIONS.get(" ".join([program, subcommand, *words]), {})
    return words + [
        name for name, form in options.items() if any(re.fullmatch(form, one) for one in arguments)
    ]


def _verb(program: str, subcommand: str, arguments: Sequence[str]) -> list[str]:
    while arguments and (option := arguments[0].partition("="))[0] in _SELECTING_OPTIONS:
        arguments = arguments[1 if option[1] else 2 :]
    words = list(takewhile(SUBCOMMAND.fullmatch, arguments[:4]))
    if program in _NESTED:
        return words[: next((at for at, word in enumerate([subcommand, *words]) if _VERB.fullmatch(word)), 4)]
    return words[:1] if program in _NOUN_THEN_VERB or subcommand in _GROUPS.get(program, ()) else []


def _method(arguments: Sequence[str]) -> list[str]:
    """A request with fields is a POST unless it says otherwise. A GET is left unsaid."""
    text = " ".join(word for word in arguments if " " not in word)
    if named := re.search(r"(?:^| )(?:-X|--method)[ =]?(\S+)", text):
        method = named[1].upper() if named[1].isalpha() else UNKNOWN
    else:
        method = "POST" if re.search(r"(?:^| )(?:-[fF]|--(?:raw-)?field|--input)", text) else "GET"
    return [] if method == "GET" else [method]
