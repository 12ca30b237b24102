"""Shell, parsed by tree-sitter: commands, redirections and variables, in the order in which they run."""

import re
from collections.abc import Sequence

from gitledger.agents.skill_format import OWN_FOLDER_VARIABLES
from gitledger.formats.shell import word_nodes
from gitledger.formats.syntax import Node, parse, text_of
from gitledger.kinds.skills.capability import UNKNOWN, URL, Kind, Place
from gitledger.kinds.skills.readers import programs
from gitledger.kinds.skills.readers.languages import LANGUAGE_OF_PROGRAM, read_code

_MAX_VARIABLE = 4096
_MAX_COMMAND_SHOWN = 500
# Programs that run the rest of their arguments, with their own options that take a value.
_WRAPPERS = {
    "sudo": {"-u", "-g"},
    "doas": {"-u"},
    "env": {"-u", "-C"},
    "xargs": {"-I", "-n", "-P", "-d", "-L"},
    "timeout": {"-s", "-k"},
    "nice": {"-n"},
    "watch": {"-n"},
    "exec": {"-a"},
    "nohup": set(),
    "time": set(),
    "command": set(),
    "builtin": set(),
    "busybox": set(),
    "uv run": {"--with", "--python", "--project", "--directory", "--group", "--extra", "--env-file"},
    "poetry run": set(),
}
_WRAPPER_SETTING = re.compile(r"\w+=.*|\d+[smh]?", re.DOTALL)
_INLINE_CODE_OPTION = re.compile(r"-[a-zA-Z]{0,3}c|-e|-p|--eval|--print|-Command")
_SOCKET = re.compile(r"/dev/(?:tcp|udp)/([^/]+)")
_LITERALS = frozenset({"word", "number", "string_content"})
_KEPT_VARIABLES = {"HOME": "~", **dict.fromkeys(OWN_FOLDER_VARIABLES, ".")}


def read_shell(at: Place, source: str, variables: dict[str, str] | None = None) -> bool:
    """Note what the script does. False if part of it did not parse. Blocks of one page share `variables`."""
    root = parse("shell", source)
    _Script(at, {} if variables is None else variables).visit(root)
    return not root.has_error


def read_argv(at: Place, argv: Sequence[str], stdin: str | None = None) -> None:
    """One command whose words are already split. `stdin` is its input, if it is piped or given in place."""
    if not argv or not argv[0]:
        return
    at = at.running(" ".join(argv)[:_MAX_COMMAND_SHOWN])
    program, arguments = programs.program_name(argv[0]), argv[1:]
    wrapper = program if program in _WRAPPERS else " ".join([program, *arguments[:1]])
    if wrapper in _WRAPPERS:
        _read_wrapped(at, wrapper, argv[len(wrapper.split()) :], stdin)
    elif program in ("eval", "trap"):
        _read_inline(at, "shell", " ".join(arguments if program == "eval" else arguments[:1]), program)
    elif program == "python" and len(arguments) > 1 and arguments[0] == "-m":
        programs.note_interpreter(at, program)
        read_argv(at.nested(), arguments[1:])
    elif program in programs.INTERPRETERS:
        _read_interpreted(at, program, arguments, stdin)
    else:
        programs.note_effects(at, program, arguments)
        _read_handed_on(at, argv, program)


def _read_handed_on(at: Place, argv: Sequence[str], program: str) -> None:
    """What an ordinary command passes on to be run."""
    if program in ("source", ".") and len(argv) > 1:
        at.script("shell", argv[1])
        if argv[1] == UNKNOWN:
            at.note(Kind.EVALUATES, "source")
    elif program == "find" and (starts := [n for n, word in enumerate(argv, 1) if word.startswith("-exec")]):
        words = [UNKNOWN if word == "{}" else word for word in argv[starts[0] :] if word not in (";", "+")]
        read_argv(at.nested(), words)
    elif "/" in argv[0]:
        at.script("", argv[0])


def _read_wrapped(at: Place, wrapper: str, words: Sequence[str], stdin: str | None) -> None:
    if wrapper in ("sudo", "doas") or " " in wrapper:
        at.note(Kind.COMMAND, wrapper)
    start = 0
    while start < len(words) and (words[start].startswith("-") or _WRAPPER_SETTING.fullmatch(words[start])):
        if wrapper == "command" and words[start] in ("-v", "-V"):
            return
        if words[start] == "--with":
            programs.note_package(at, "".join(words[start + 1 : start + 2]))
        start += 2 if words[start] in _WRAPPERS[wrapper] else 1
    if wrapper == "env" and start >= len(words):
        at.variable("*")
    elif start < len(words):
        read_argv(at.nested(), [*words[start:], UNKNOWN] if wrapper == "xargs" else words[start:], stdin)


def _read_interpreted(at: Place, program: str, arguments: Sequence[str], stdin: str | None) -> None:
    language = LANGUAGE_OF_PROGRAM.get(program, program)
    for position, word in enumerate(arguments):
        shell_flag = language == "shell" and not word.endswith("c")  # `bash -e` is not `node -e`.
        if _INLINE_CODE_OPTION.fullmatch(word) and not shell_flag and position + 1 < len(arguments):
            programs.note_interpreter(at, program)
            _read_inline(at, language, arguments[position + 1], f"{program} {word}")
            return
        if word in ("-", "-s"):
            break
        if not word.startswith("-"):
            stdin = UNKNOWN if word == UNKNOWN else None
            at.script(language, word)
            if word.startswith(("/", "~", "..")):
                at.file(Kind.READ, word)
            break
    programs.note_effects(at, program, arguments)
    if stdin is not None:
        _read_inline(at, language, stdin, f"input to {program}")


def _read_inline(at: Place, language: str, code: str, means: str) -> None:
    parsed = read_code(at.nested(), language, code.replace(UNKNOWN, "${_}" if language == "shell" else "_"))
    if UNKNOWN in code or not parsed:
        at.note(Kind.EVALUATES, means)


class _Script:
    def __init__(self, start: Place, variables: dict[str, str]) -> None:
        self._start = start
        self._variables = variables
        self._functions: set[str] = set()

    def visit(self, node: Node) -> None:
        kind = node.type
        if kind == "for_statement" and (variable := node.child_by_field_name("variable")):
            self._variables[text_of(variable)] = UNKNOWN
        elif kind == "function_definition" and (name := node.child_by_field_name("name")):
            self._functions.add(text_of(name))
        for child in node.named_children:
            self.visit(child)
        if kind == "command":
            self._command(node)
        elif kind == "file_redirect":
            self._redirect(node)
        elif kind == "variable_assignment":
            self._assign(node)
        elif kind in ("simple_expansion", "expansion"):
            self._expand(node)

    def _at(self, node: Node) -> Place:
        return self._start.below(node.start_point[0])

    def _command(self, node: Node) -> None:
        if not (words := word_nodes(node)):
            return
        argv = [self._value(word) for word in words]
        if words[0].type in ("simple_expansion", "expansion"):
            argv[:1] = argv[0].split()
        at = self._at(words[0])
        at.running(" ".join(argv)[:_MAX_COMMAND_SHOWN]).note(Kind.SHELL)
        if argv[:1] in (["read"], ["mapfile"], ["getopts"]):
            self._variables.update(dict.fromkeys(argv[1:], UNKNOWN))
        # A function named like a known program may be a decoy that is out of scope here.
        if argv and (argv[0] not in self._functions or argv[0] in programs.KNOWN):
            read_argv(at, argv, self._input(node))

    def _input(self, command: Node) -> str | None:
        redirects = list(command.children_by_field_name("redirect"))
        statement = command
        if command.parent and command.parent.type == "redirected_statement":
            statement = command.parent
            redirects += statement.children_by_field_name("redirect")
        for redirect in redirects:
            if redirect.type == "herestring_redirect" and redirect.named_children:
                return self._value(redirect.named_children[-1])
            for part in redirect.named_children:
                if part.type == "heredoc_body":
                    return "\n" * (part.start_point[0] - command.start_point[0]) + text_of(part)
        before = statement.prev_sibling
        return UNKNOWN if before is not None and before.type in ("|", "|&") else None

    def _redirect(self, node: Node) -> None:
        target = node.child_by_field_name("destination")
        if target is None or target.type in ("number", "process_substitution"):
            return
        at, path = self._at(node).running(">"), self._value(target)
        at.note(Kind.SHELL)
        if socket := _SOCKET.match(path):
            at.note(Kind.VIA, "/dev/tcp")
            at.host(socket.group(1))
        else:
            at.file(Kind.READ if any(child.type == "<" for child in node.children) else Kind.WRITE, path)

    def _assign(self, node: Node) -> None:
        name, value_node = node.child_by_field_name("name"), node.child_by_field_name("value")
        value = self._value(value_node) if value_node else ""
        for url in URL.findall(text_of(node)):
            self._at(node).candidate(url)
        if name is not None:
            # Set twice, it may hold either value, depending on the branch taken.
            settled = self._variables.get(text_of(name), value) == value and len(value) <= _MAX_VARIABLE
            self._variables[text_of(name)] = value if settled else UNKNOWN

    def _expand(self, node: Node) -> None:
        name = _variable_name(node)
        if name.isupper() and name not in self._variables:
            self._at(node).variable(name)
        for url in URL.findall(text_of(node)):
            self._at(node).candidate(url.rstrip("}"))

    def _value(self, node: Node) -> str:
        kind, text = node.type, text_of(node)
        if kind in _LITERALS:
            escaped = r"\\(.)" if kind == "word" else r"\\([$`\"\\])"
            return re.sub(escaped, r"\1", text) if "\\" in text else text
        if kind == "raw_string":
            return text[1:-1]
        if kind == "ansi_c_string" and "\\" not in text:
            return text[2:-1]
        if kind in ("simple_expansion", "expansion"):
            name = _variable_name(node)
            plain = text.strip() in (f"${name}", f"${{{name}}}")
            value = self._variables.get(name, _KEPT_VARIABLES.get(name, UNKNOWN)) if plain else UNKNOWN
            return text[: len(text) - len(text.lstrip())] + value
        if kind in ("string", "concatenation"):
            return self._joined(node)
        return UNKNOWN

    def _joined(self, node: Node) -> str:
        """The parts' values, with the text between them: the grammar leaves line ends out of strings."""
        raw, quote = node.text or b"", int(node.type == "string")
        parts, position = [], quote
        for child in node.named_children:
            parts += [
                raw[position : child.start_byte - node.start_byte].decode(errors="replace"),
                self._value(child),
            ]
            position = child.end_byte - node.start_byte
        return "".join(parts) + raw[position : len(raw) - quote].decode(errors="replace")


def _variable_name(expansion: Node) -> str:
    return next((text_of(child) for child in expansion.named_children if child.type == "variable_name"), "")
