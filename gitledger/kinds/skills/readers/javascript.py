"""JavaScript and TypeScript, parsed by tree-sitter, with imports, aliases and constants resolved."""

import re
from collections import defaultdict

from gitledger.agents.skill_format import JAVASCRIPT_AGENT_LIBRARIES
from gitledger.formats.syntax import Node, parse, text_of
from gitledger.kinds.skills.capability import UNKNOWN, URL, Kind, Place, word_set
from gitledger.kinds.skills.readers import calls
from gitledger.kinds.skills.readers.calls import Call, Value, joined


def _fs(names: str) -> str:
    return " ".join(f"fs.{name} fs.{name}Sync" for name in names.split())


_LIBRARY = calls.Library(
    network=dict.fromkeys(
        word_set(
            """fetch axios http https http2 net tls dgram dns ws got undici node-fetch superagent ky
            nodemailer WebSocket XMLHttpRequest EventSource navigator.sendBeacon puppeteer playwright"""
        ),
        "",
    )
    | {
        "@anthropic-ai/sdk": "api.anthropic.com",
        "openai": "api.openai.com",
        "@octokit/rest": "api.github.com",
    },
    requests=word_set(
        """fetch axios got ky node-fetch ws WebSocket EventSource sendBeacon get post put patch delete
        head request open connect createConnection goto lookup resolve"""
    ),
    files=calls.by_name(
        {
            _fs("readFile readdir createReadStream readJson") + " Deno.readTextFile Bun.file": [Kind.READ],
            _fs("writeFile appendFile createWriteStream mkdir chmod truncate outputFile writeJson"): [
                Kind.WRITE
            ],
            "Deno.writeTextFile Deno.writeFile Bun.write": [Kind.WRITE],
            _fs("rm rmdir unlink remove") + " rimraf rimraf.sync rimraf.rimraf Deno.remove": [Kind.DELETE],
            _fs("copyFile cp copy symlink"): [Kind.READ, Kind.WRITE],
            _fs("rename move"): [Kind.DELETE, Kind.WRITE],
        }
    ),
    evaluators=word_set("eval Function vm.Script vm.runInContext vm.runInNewContext vm.runInThisContext"),
    agents=JAVASCRIPT_AGENT_LIBRARIES,
)
_SHELL_CALLS = word_set("child_process.exec child_process.execSync shelljs.exec zx.$ bun.$ Bun.$")
_PROCESS_CALLS = re.compile(
    r"child_process\.(?:spawn|execFile)(?:Sync)?|execa(?:\.execa(?:Sync)?)?|Bun\.spawn(?:Sync)?|Deno\.Command"
)
_ENVIRONMENTS = frozenset({"process.env", "Bun.env", "import.meta.env"})
_SPELLINGS = re.compile(
    r"^(?:node:|globalThis\.|window\.|global\.)|[./]promises\b|(?<=^fs)-extra|\.default\b"
)
_WRAPPED = frozenset({"await_expression", "parenthesized_expression", "as_expression", "non_null_expression"})
_MEMBERS = ("member_expression", "subscript_expression")
_CALLS = ("call_expression", "new_expression")
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))", re.DOTALL)


def read_javascript(at: Place, source: str, dialect: str) -> bool:
    """Note what the code does. False if part of it did not parse."""
    root = parse(dialect, source)
    nodes = [root]
    for node in nodes:  # Parents come before their children.
        nodes += node.named_children
    _Module(at, nodes).read()
    return not root.has_error


class _Module:
    def __init__(self, start: Place, nodes: list[Node]) -> None:
        self._start, self._nodes = start, nodes
        self._imports: dict[str, str] = {}
        # A name, to each expression that it is set from and the property taken from that, if any.
        self._bindings: dict[str, list[tuple[Node | None, str]]] = defaultdict(list)
        self._names: dict[str, list[str]] = {}
        self._values: dict[str, Value] = {}
        self._explained: set[int] = set()  # Uses of `process.env` whose key is known.

    def read(self) -> None:
        for node in self._nodes:
            self._bind(node)
        for node in self._nodes:
            kind = node.type
            if kind in _CALLS:
                self._calls(node)
            elif kind in _MEMBERS or kind in ("identifier", "variable_declarator"):
                self._environment(node)
            elif kind == "string_fragment" and URL.match(text_of(node)):
                self._at(node).candidate(text_of(node))

    def _at(self, node: Node) -> Place:
        return self._start.below(node.start_point[0])

    def _bind(self, node: Node) -> None:
        kind = node.type
        if kind == "import_statement" and (source := node.child_by_field_name("source")):
            self._import(node, _plain(self._text(source)))
        elif kind in ("variable_declarator", "assignment_expression", "augmented_assignment_expression"):
            target = node.child_by_field_name("name") or node.child_by_field_name("left")
            value = node.child_by_field_name("value") or node.child_by_field_name("right")
            for name, key in _targets(target) if target and value else []:
                self._bindings[name].append((value, key))
        elif kind == "formal_parameters":
            for parameter in node.named_children:
                self._bindings[text_of(parameter.child_by_field_name("pattern") or parameter)].append(
                    (None, "")
                )

    def _import(self, statement: Node, module: str) -> None:
        calls.note_import(self._at(statement), _LIBRARY, module)
        parts = [child for child in statement.named_children if child.type == "import_clause"]
        for part in parts:
            if part.type == "identifier":
                self._imports[text_of(part)] = module
            elif part.type == "import_specifier":
                self._explained.update(name.id for name in part.named_children)
                self._imports[text_of(part.named_children[-1])] = (
                    f"{module}.{text_of(part.named_children[0])}"
                )
            else:
                parts += part.named_children

    def _environment(self, node: Node) -> None:
        at = self._at(node)
        if node.type == "variable_declarator":
            target, value = node.child_by_field_name("name"), node.child_by_field_name("value")
            if target and value and _ENVIRONMENTS.intersection(self._dotted(value)):
                self._explained.update((value.id, target.id))
                for _, key in _targets(target):
                    at.variable(key)
        elif (owner := node.child_by_field_name("object")) and _ENVIRONMENTS.intersection(
            self._dotted(owner)
        ):
            self._explained.add(owner.id)
            at.variable(self._key(node))
        elif node.id not in self._explained and _ENVIRONMENTS.intersection(self._dotted(node)):
            at.variable("*")

    def _calls(self, node: Node) -> None:
        given = _arguments(node)
        keywords = {
            text_of(pair.named_children[0]).strip("'\""): self._value(pair.named_children[-1])
            for argument in given
            if argument.type == "object"
            for pair in argument.named_children
            if pair.type == "pair"
        }
        arguments = [self._value(argument) for argument in given]
        for name in self._dotted(_callee(node)):
            self._call(self._at(node), Call(name, arguments, keywords))

    def _call(self, at: Place, call: Call) -> None:
        calls.note_call(at, _LIBRARY, call)
        first = call.arguments[0] if call.arguments else UNKNOWN
        if call.name in ("require", "import"):
            calls.note_import(at, _LIBRARY, _plain(call.text(0)))
            if call.text(0).startswith(".") and not call.text(0).endswith(".json"):
                at.script("javascript", call.text(0))
            elif call.text(0) == UNKNOWN:
                at.note(Kind.EVALUATES, call.name)
        elif call.name in _SHELL_CALLS:
            calls.note_process(at, first, shell=True)
        elif _PROCESS_CALLS.fullmatch(call.name):
            rest = call.arguments[1] if len(call.arguments) > 1 else []
            rest = call.keywords.get("args", rest)
            words = (
                first
                if isinstance(first, list)
                else [first, *(rest if isinstance(rest, list) else [UNKNOWN])]
            )
            calls.note_process(at, words, shell=call.keywords.get("shell", "false") != "false")
        elif call.name == "child_process.fork":
            calls.note_process(at, ["node", call.text(0)], shell=False)
        elif call.name in ("fs.open", "fs.openSync"):
            calls.note_opened(at, call.text(0), call.text(1) if len(call.arguments) > 1 else "r")
        elif call.name == "Deno.env.get":
            at.variable(call.text(0))
        elif call.name == "dotenv.config":
            at.file(Kind.READ, ".env")

    def _key(self, member: Node) -> str:
        index, name = member.child_by_field_name("index"), member.child_by_field_name("property")
        return self._text(index) if index else text_of(name) if name else UNKNOWN

    def _dotted(self, node: Node) -> list[str]:
        """Every dotted name that the expression may stand for. A call stands for what was called."""
        kind = node.type
        if kind in _WRAPPED and node.named_children:
            return self._dotted(node.named_children[0])
        if kind in _MEMBERS and (owner := node.child_by_field_name("object")):
            key = self._key(node)
            return [_plain(f"{name}.{key}") for name in self._dotted(owner) if len(name) < 200] or [UNKNOWN]
        if kind in _CALLS:
            called, given = self._dotted(_callee(node)), _arguments(node)
            if given and {"require", "import"}.intersection(called):
                return [_plain(self._text(given[0]))]
            return self._dotted(given[0]) if given and called[-1].endswith("promisify") else called
        if kind not in ("identifier", "import", "meta_property"):
            return [UNKNOWN]
        name = text_of(node)
        if name not in self._names:
            self._names[name] = own = [_plain(self._imports.get(name, name))]
            aliases = [
                _plain(f"{origin}.{key}") if key else origin
                for value, key in self._bindings.get(name, [])
                if value
                for origin in self._dotted(value)
            ]
            self._names[name] = list(dict.fromkeys(own + aliases))[:16]
        return self._names[name]

    def _text(self, node: Node) -> str:
        value = self._value(node)
        return value if isinstance(value, str) else UNKNOWN

    def _value(self, node: Node) -> Value:
        kind, children = node.type, node.named_children
        if kind in ("string_fragment", "true", "false"):
            return text_of(node)
        if kind == "escape_sequence":
            return _ESCAPE.sub(_unescape, text_of(node))
        if kind in ("string", "template_string"):
            return joined([self._text(child) for child in children])
        if (kind in _WRAPPED or kind == "template_substitution") and children:
            return self._value(children[0])
        if kind == "array":
            return [self._text(child) for child in children if child.type != "comment"]
        if kind == "binary_expression" and any(child.type == "+" for child in node.children):
            return joined([self._text(children[0]), self._text(children[-1])])
        if kind in _CALLS:
            names = self._dotted(_callee(node))
            if {"path.join", "path.resolve", "URL"}.intersection(names):
                parts = [self._text(argument) for argument in _arguments(node)]
                return joined(parts[::-1] if "URL" in names else parts, "/")
            return "~" if "os.homedir" in names else UNKNOWN
        if kind in _MEMBERS:
            return "~" if "process.env.HOME" in self._dotted(node) else UNKNOWN
        return self._constant(text_of(node)) if kind == "identifier" else UNKNOWN

    def _constant(self, name: str) -> Value:
        if name not in self._values:
            self._values[name] = UNKNOWN
            match self._bindings.get(name):
                case [(Node() as value, "")]:
                    self._values[name] = self._value(value)
        return self._values[name]


def _targets(pattern: Node) -> list[tuple[str, str]]:
    """The names that a declaration sets, each with the property that it takes."""
    if pattern.type != "object_pattern":
        return [(text_of(pattern), "")] if pattern.type == "identifier" else []
    targets = []
    for part in pattern.named_children:
        key = text_of(part.named_children[0] if part.named_children else part)
        name = text_of(part.named_children[-1]) if part.type == "pair_pattern" else key
        if part.type != "comment":
            targets.append((name, "*" if part.type == "rest_pattern" else key))
    return targets


def _callee(call: Node) -> Node:
    return call.child_by_field_name("function") or call.child_by_field_name("constructor") or call.children[0]


def _arguments(call: Node) -> list[Node]:
    given = call.child_by_field_name("arguments")
    if given is None or given.type == "template_string":
        return [given] if given else []
    return [child for child in given.named_children if child.type != "comment"]


def _plain(name: str) -> str:
    """One spelling for `node:fs/promises`, `fs.promises` and `fs-extra`, and for `globalThis.fetch`."""
    return _SPELLINGS.sub("", name)


def _unescape(match: re.Match[str]) -> str:
    code = match.group(1) or match.group(2)
    return chr(int(code, 16)) if code else {"n": "\n", "t": "\t"}.get(match.group(3), match.group(3))
