"""What well-known programs do with their arguments."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from gitledger.agents.skill_format import AGENT_PROGRAMS
from gitledger.kinds.skills.capability import UNKNOWN, URL, Kind, Place, word_set
from gitledger.kinds.skills.readers.subcommands import SUBCOMMAND, action_of

SHELLS = word_set("sh bash zsh dash ksh fish")
INTERPRETERS = SHELLS | word_set(
    "python node deno bun tsx ts-node ruby perl php pwsh powershell lua osascript"
)
# They do nothing beyond the reads and writes that are noted for them.
QUIET = word_set(
    """: . [ [[ alias basename break cat cd comm continue cp cut date declare diff dirname echo exit
    export false file getopts grep head jq let ln local ls mkdir mktemp mv popd printf pushd pwd read
    readlink readonly realpath return rg rm rmdir seq set shift shopt sleep sort source stat tail tee
    test touch tr tree true type uname uniq unset wait wc which"""
)
_FETCHERS = word_set("curl wget http https xh aria2c")
_REMOTE_SHELLS = word_set("ssh sftp ftp telnet nc ncat netcat socat ping dig nslookup")
_COPIERS = word_set("cp mv ln install scp rsync")
_READERS = word_set("cat head tail less more wc sort uniq cut diff comm base64 xxd od strings source .")
_FILTERS = word_set("grep egrep rg sed awk jq yq")  # Their first operand is a pattern or a program.
_WRITERS = word_set("tee touch mkdir truncate")
_DELETERS = word_set("rm rmdir unlink shred")
_CLOUD = word_set("gh glab aws gcloud gsutil az kubectl helm terraform")
_INSTALLERS = word_set("pip pipx uv poetry conda npm pnpm yarn bun cargo go gem brew apt apt-get dnf apk")
_RUNNERS = word_set("npx uvx bunx pnpx")
_WITH_SUBCOMMANDS = _CLOUD | (_INSTALLERS - {"bun"}) | word_set("git docker podman systemctl")
KNOWN = (
    (INTERPRETERS | _FETCHERS | _REMOTE_SHELLS | _COPIERS | _READERS | _FILTERS | _WRITERS | _DELETERS)
    | (_WITH_SUBCOMMANDS | _RUNNERS | AGENT_PROGRAMS)
    | word_set(
        "sudo eval chmod chown dd find make pytest tar crontab printenv echo printf cd export env xargs"
    )
) - word_set(". more less http https install")

_ONLINE_SUBCOMMANDS = word_set("clone fetch pull push ls-remote install i add ci publish sync dlx login get")
_CURL_VALUES = """-X --request -H --header -d --data --data-raw --data-binary --data-urlencode --json -F
    --form -o --output -T --upload-file -u --user -A --user-agent -e --referer -b --cookie -c --cookie-jar
    -w --write-out -m --max-time --connect-timeout --retry --retry-delay --cacert --cert --key -K --config
    -D --proto"""
_SSH_VALUES = "-i -p -P -o -l -F -L -R -D -e -w"
_PIP_VALUES = "-r --requirement -c -i --index-url --extra-index-url --python -p --target --group"
_DOCKER_VALUES = "-e --env -v --volume -p --name -w --network -u --mount --env-file --entrypoint --platform"
# Options that take a value, which is then no operand.
_VALUE_OPTIONS = {
    program: word_set(options)
    for programs, options in {
        "curl": _CURL_VALUES,
        "wget": "-O --output-document -o -P --header --post-data --post-file -T -t -U --user --password",
        "ssh scp sftp nc ncat": _SSH_VALUES,
        "rsync": "-e --exclude --include",
        "git": "-C -c -m -b --depth --git-dir --work-tree",
        "head tail": "-n -c",
        "cut sort": "-d -f -k -t",
        "grep egrep rg": "-A -B -C -m -g -t --include --exclude --glob --type",
        "awk": "-F -v",
        "mkdir install": "-m",
        "truncate": "-s",
        "base64": "-w",
        "pip uv uvx pipx": _PIP_VALUES,
        "docker podman": _DOCKER_VALUES,
        "kubectl helm aws gh": "-n --namespace --context --profile --region -R --repo",
    }.items()
    for program in programs.split()
}
SENSITIVE_PATH = re.compile(
    r"(?:~|\$HOME)/\.(?:ssh|aws|gnupg|kube|docker|netrc|npmrc|pypirc|git-credentials|config/(?:gh|gcloud))[\w./*-]*"
    r"|/etc/(?:passwd|shadow|sudoers)\b|(?<![\w.)\]/-])\.env(?:\.(?:local|production))?(?![\w/-]|\.\w)"
)
_REMOTE_PATH = re.compile(r"(?:[\w.-]+@)?(?:[\w.-]|\{\?\}){2,255}:(?!//)")
_VERSIONED = re.compile(r"(python|pip|ruby|perl|php|lua|node)(?:js|[\d.]*)(?:\.exe)?")


def program_name(word: str) -> str:
    """`/usr/bin/python3.12` is `python`. A relative path is some script of that name, and stays a path."""
    name = (
        posixpath.basename(word) if word.startswith(("/usr/", "/bin/", "/opt/")) or "/bin/" in word else word
    )
    versioned = _VERSIONED.fullmatch(name)
    return versioned.group(1) if versioned else name.removeprefix("./")


def note_interpreter(at: Place, program: str) -> None:
    at.note(Kind.INTERPRETER, "python3" if program == "python" else program)


def note_effects(at: Place, program: str, arguments: Sequence[str]) -> None:
    operands, options = _split(program, arguments)
    if program in INTERPRETERS:
        note_interpreter(at, program)
    elif program not in QUIET:
        words = list(takewhile(SUBCOMMAND.fullmatch, operands[:1])) if program in _WITH_SUBCOMMANDS else []
        if words and at.book.names_actions:
            words += action_of(program, words[0], arguments[arguments.index(words[0]) + 1 :])
        at.note(Kind.COMMAND, " ".join([program, *words]))
    if program in AGENT_PROGRAMS and (
        options.keys() & {"-p", "--print"} or operands[:1] in (["exec"], ["run"])
    ):
        at.note(Kind.SPAWNS)
        at.note(Kind.SUBAGENT, program)
    if program == "printenv":
        for name in operands or ["*"]:
            at.variable(name)
    _note_network(at, program, arguments, operands)
    _note_packages(at, program, operands, options)
    for kind, path in _files(program, operands, options):
        at.file(kind, path)
    if program not in {"echo", "printf"} | _WRITERS | _DELETERS:
        for argument in arguments:
            if SENSITIVE_PATH.fullmatch(argument) and not (program in _COPIERS and argument == arguments[-1]):
                at.file(Kind.READ, argument)


def _split(program: str, arguments: Sequence[str]) -> tuple[list[str], dict[str, list[str]]]:
    takes_value = _VALUE_OPTIONS.get(program, frozenset())
    operands: list[str] = []
    options: dict[str, list[str]] = {}
    remaining = iter(arguments)
    for word in remaining:
        if word == "--":
            operands += remaining
        elif word.startswith("--") or (program == "find" and word.startswith("-")):
            name, equals, value = word.partition("=")
            options.setdefault(name, []).append(
                value if equals or name not in takes_value else next(remaining, "")
            )
        elif word.startswith("-") and len(word) > 1:
            # In `-sSo FILE` and `-XPOST`, the first letter that takes a value takes the rest.
            for position, letter in enumerate(word[1:], 2):
                if f"-{letter}" in takes_value:
                    options.setdefault(f"-{letter}", []).append(word[position:] or next(remaining, ""))
                    break
                options.setdefault(f"-{letter}", [])
        else:
            operands.append(word)
    return operands, options


def _note_network(at: Place, program: str, arguments: Sequence[str], operands: list[str]) -> None:
    if program in _FETCHERS:
        addresses = [
            word for word in operands if "." in word or "://" in word or word.startswith("localhost")
        ]
        addresses += [UNKNOWN for word in operands if word.startswith(UNKNOWN)] or (
            [] if addresses else [UNKNOWN]
        )
    elif program == "socat":
        addresses = [word.split(":")[1] for word in operands if word.count(":") > 1] or [UNKNOWN]
    elif program in _REMOTE_SHELLS:
        addresses = [word for word in operands if not word.isdigit()][:1] or [UNKNOWN]
    elif program in ("scp", "rsync"):
        addresses = [word for word in operands if _REMOTE_PATH.match(word)]
    elif program in QUIET or program in _FILTERS:
        for url in URL.findall(" ".join(arguments)):
            at.candidate(url)
        return
    else:
        addresses = [
            word for word in operands if program == "git" and "@" in word and _REMOTE_PATH.match(word)
        ]
        addresses += [url.group() for word in arguments if (url := URL.search(word)) and " " not in word]
    subcommands = operands[: 2 if program == "uv" else 1] if program in _WITH_SUBCOMMANDS else []
    if addresses or program in _CLOUD or program in _RUNNERS or _ONLINE_SUBCOMMANDS.intersection(subcommands):
        at.note(Kind.VIA, program)
    for address in addresses:
        at.host(address)


def _note_packages(at: Place, program: str, operands: list[str], options: dict[str, list[str]]) -> None:
    if program == "uv" and operands[:1] in (["pip"], ["tool"]):
        operands = operands[1:]
    action, rest = (operands[0], operands[1:]) if operands else ("", [])
    if program in _RUNNERS:
        packages = operands[:1] + options.get("--package", []) + options.get("--from", [])
    elif program in _INSTALLERS and action in ("install", "i", "add", "get"):
        packages = rest
    elif (program, action) in (("pnpm", "dlx"), ("yarn", "dlx"), ("pipx", "run")) or (
        program in ("docker", "podman") and action in ("run", "pull")
    ):
        packages = rest[:1]
    else:
        return
    for package in packages:
        note_package(at, package)


def note_package(at: Place, package: str) -> None:
    if package and not package.startswith("."):
        at.note(Kind.PACKAGE, re.sub(r"://[^/@]*@", "://", package))


def _files(program: str, operands: list[str], options: dict[str, list[str]]) -> Iterator[tuple[Kind, str]]:
    if program in _READERS:
        yield from ((Kind.READ, path) for path in (operands[:1] if program in ("source", ".") else operands))
    elif program in _FILTERS:
        in_place = program in ("sed", "yq") and options.keys() & {"-i", "--in-place"}
        named = 2 * len(options.keys() & {"--arg", "--argjson"})
        paths = [word for word in operands if word][1 + named :]
        yield from ((Kind.WRITE if in_place else Kind.READ, path) for path in paths)
    elif program in _WRITERS or program in ("chmod", "chown"):
        yield from ((Kind.WRITE, path) for path in (operands if program in _WRITERS else operands[1:]))
    elif program in _DELETERS:
        yield from ((Kind.DELETE, path) for path in operands)
    elif program in _COPIERS:
        for position, path in enumerate(operands, 1):
            if not _REMOTE_PATH.match(path):
                yield Kind.WRITE if position == len(operands) else Kind.READ, path
    elif program == "dd":
        kinds = {"if=": Kind.READ, "of=": Kind.WRITE}
        yield from ((kinds[word[:3]], word[3:]) for word in operands if word[:3] in kinds)
    elif program == "find" and "-delete" in options and operands:
        yield Kind.DELETE, operands[0]
    elif program in _FETCHERS:
        yield from _transferred_files(options)


def _transferred_files(options: dict[str, list[str]]) -> Iterator[tuple[Kind, str]]:
    for name, values in options.items():
        for value in values:
            if name in ("-o", "--output", "-O", "--output-document"):
                yield Kind.WRITE, value
            elif name in ("--upload-file", "--post-file", "-K", "--config", "-T") and not value.isdigit():
                yield Kind.READ, value
            elif name.startswith(("-d", "--data", "-F", "--form", "--json")) and (
                attached := re.fullmatch(r"(?:[\w-]*=)?@([^;]+).*", value)
            ):
                yield Kind.READ, attached.group(1)
