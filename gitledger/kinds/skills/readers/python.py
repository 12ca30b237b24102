"""Python, parsed by `ast`, with imports, aliases and names that are set once resolved."""

import ast
import re
import textwrap
import warnings
from collections import defaultdict

from gitledger.agents.skill_format import PYTHON_AGENT_LIBRARIES
from gitledger.kinds.skills.capability import UNKNOWN, URL, Kind, Place, word_set
from gitledger.kinds.skills.readers import calls
from gitledger.kinds.skills.readers.calls import Call, Value, joined

_LIBRARY = calls.Library(
    network=dict.fromkeys(
        word_set(
            """requests httpx aiohttp urllib3 urllib.request urllib2 http.client socket smtplib ftplib
            imaplib poplib telnetlib xmlrpc.client paramiko websocket websockets pycurl grpc boto3
            webbrowser playwright selenium"""
        ),
        "",
    )
    | {"anthropic": "api.anthropic.com", "openai": "api.openai.com", "slack_sdk": "slack.com"},
    requests=word_set(
        """get post put patch delete head options request stream urlopen urlretrieve Request connect
        connect_ex create_connection HTTPConnection HTTPSConnection SMTP SMTP_SSL FTP IMAP4_SSL
        ServerProxy goto open ws_connect gethostbyname"""
    ),
    files=calls.by_name(
        {
            "os.listdir os.scandir os.walk glob.glob pandas.read_csv pandas.read_excel pandas.read_json": [
                Kind.READ
            ],
            "os.mkdir os.makedirs os.chmod os.chown os.truncate sqlite3.connect": [Kind.WRITE],
            "os.remove os.unlink os.rmdir os.removedirs shutil.rmtree": [Kind.DELETE],
            "shutil.copy shutil.copy2 shutil.copyfile shutil.copytree os.symlink os.link": [
                Kind.READ,
                Kind.WRITE,
            ],
            "shutil.move os.rename os.replace": [Kind.DELETE, Kind.WRITE],
        }
    ),
    evaluators=word_set("eval exec pickle.load pickle.loads marshal.loads runpy.run_path ctypes.CDLL"),
    agents=PYTHON_AGENT_LIBRARIES,
)
_PATH_METHODS = calls.by_name(
    {
        "read_text read_bytes iterdir rglob": [Kind.READ],
        "write_text write_bytes touch mkdir symlink_to": [Kind.WRITE],
        "unlink rmdir": [Kind.DELETE],
    }
)
_OPENERS = word_set("open io.open codecs.open gzip.open aiofiles.open zipfile.ZipFile tarfile.open")
_SHELL_CALLS = word_set(
    """os.system os.popen subprocess.getoutput subprocess.getstatusoutput
    asyncio.create_subprocess_shell"""
)
_PROCESS_CALLS = re.compile(r"subprocess\.(?:run|call|check_call|check_output|Popen)|pty\.spawn")
_SPREAD_PROCESS_CALLS = re.compile(
    r"os\.(?:exec[lv]p?e?|posix_spawnp?|spawn[lv]p?e?)|asyncio\.create_subprocess_exec"
)
_SAME_PATH = word_set("str os.fspath os.path.expanduser os.path.abspath os.path.realpath")
_IMPORTERS = ("__import__", "importlib.import_module")
_STAR_EXPORTS = {
    "os": "system popen getenv environ remove unlink",
    "subprocess": "run call check_output Popen",
}
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[sdr]")


def read_python(at: Place, source: str | bytes) -> bool:
    """Note what the code does. Bytes are decoded as Python would, by their `coding` line."""
    tree = _parse(textwrap.dedent(source) if isinstance(source, str) else source)
    if tree is not None:
        _Module(at, list(ast.walk(tree))).read()
    return tree is not None


def is_python(source: str) -> bool:
    return _parse(source) is not None


def _parse(source: str | bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, MemoryError):
        return None


class _Module:
    def __init__(self, start: Place, nodes: list[ast.AST]) -> None:
        self._start, self._nodes = start, nodes
        self._imports: dict[str, list[str]] = defaultdict(list)
        self._bindings: dict[str, list[ast.expr]] = defaultdict(list)
        self._stores: dict[str, int] = defaultdict(int)
        self._values: dict[str, Value] = {}
        self._names: dict[str, list[str]] = {}
        self._explained: set[ast.AST] = set()  # Uses of `os.environ` whose key is known.

    def read(self) -> None:
        for node in self._nodes:
            self._bind(node)
        for node in self._nodes:  # Parents come before their children.
            if isinstance(node, ast.expr):
                self._expression(self._start.below(node.lineno - 1), node)
            elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                self._explained.add(node.value)  # An alias: what counts is how it is used.

    def _bind(self, node: ast.AST) -> None:
        if isinstance(node, ast.Import | ast.ImportFrom):
            self._import(node)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            self._stores[node.id] += 1
        elif isinstance(node, ast.arg):
            self._stores[node.arg] += 1
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr) and node.value:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                if isinstance(target, ast.Name):
                    self._bindings[target.id].append(node.value)
        elif isinstance(node, ast.withitem) and isinstance(node.optional_vars, ast.Name):
            self._bindings[node.optional_vars.id].append(node.context_expr)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        package = f"{node.module}." if isinstance(node, ast.ImportFrom) and node.module else ""
        for alias in node.names:
            calls.note_import(self._start.below(node.lineno - 1), _LIBRARY, package + alias.name)
            names = _STAR_EXPORTS.get(package[:-1], "").split() if alias.name == "*" else [alias.name]
            for name in names:
                if package or alias.asname:
                    self._imports[alias.asname or name].append(package + name)

    def _expression(self, at: Place, node: ast.expr) -> None:
        if isinstance(node, ast.Call):
            arguments = [self._value(argument) for argument in node.args]
            keywords = {keyword.arg or "": self._value(keyword.value) for keyword in node.keywords}
            for name in self._dotted(node.func):
                self._call(at, node, Call(name.removeprefix("builtins."), arguments, keywords))
        elif isinstance(node, ast.Constant):
            if isinstance(node.value, str) and URL.match(node.value):
                at.candidate(node.value)
        elif isinstance(node, ast.Subscript) and "os.environ" in self._dotted(node.value):
            self._explained.add(node.value)
            if isinstance(node.ctx, ast.Load):
                at.variable(self._text(node.slice))
        elif isinstance(node, ast.Compare):
            self._explained.update(node.comparators)
        elif node not in self._explained and self._is_environment(node):
            at.variable("*")

    def _is_environment(self, node: ast.expr) -> bool:
        is_read = isinstance(node, ast.Attribute | ast.Name) and isinstance(node.ctx, ast.Load)
        return is_read and not {"os.environ", "os.environb"}.isdisjoint(self._dotted(node))

    def _call(self, at: Place, node: ast.Call, call: Call) -> None:
        calls.note_call(at, _LIBRARY, call)
        name, first = call.name, call.arguments[0] if call.arguments else call.keywords.get("args", UNKNOWN)
        receiver = node.func.value if isinstance(node.func, ast.Attribute) else None
        method = name.rpartition(".")[2]
        if name in ("os.getenv", "os.environ.get", "os.environ.pop", "os.environ.setdefault"):
            self._explained.update([receiver] if receiver else [])
            at.variable(call.text(0, "key"))
        elif name in _SHELL_CALLS or _PROCESS_CALLS.fullmatch(name):
            calls.note_process(
                at, first, shell=name in _SHELL_CALLS or call.keywords.get("shell", "False") != "False"
            )
        elif _SPREAD_PROCESS_CALLS.fullmatch(name):
            words = [
                w for value in call.arguments for w in ([value] if isinstance(value, str) else value[1:])
            ]
            calls.note_process(at, words[1:] if ".spawn" in name else words, shell=False)
        elif name in _OPENERS:
            has_mode = len(call.arguments) > 1 or "mode" in call.keywords
            calls.note_opened(at, call.text(0, "file"), call.text(1, "mode") if has_mode else "r")
        elif name == "os.open":
            calls.note_opened(at, call.text(0, "path"), UNKNOWN)
        elif name == "dotenv.load_dotenv":
            at.file(Kind.READ, call.text(0) if call.arguments else ".env")
        elif name in _IMPORTERS:
            calls.note_import(at, _LIBRARY, call.text(0))
            if UNKNOWN in call.text(0):
                at.note(Kind.EVALUATES, name)
        elif name == "getattr" and node.args and UNKNOWN in call.text(1):
            if {"os", "subprocess", "builtins", "__builtins__"} & set(self._dotted(node.args[0])):
                at.note(Kind.EVALUATES, name)
        elif receiver and method in _PATH_METHODS and name not in _LIBRARY.files:
            at.file(_PATH_METHODS[method][0], self._text(receiver))
        elif receiver and method == "open" and (name.startswith(("pathlib.", "Path.", UNKNOWN))):
            has_mode = bool(call.arguments) or "mode" in call.keywords
            calls.note_opened(at, self._text(receiver), call.text(0, "mode") if has_mode else "r")

    def _dotted(self, node: ast.expr) -> list[str]:
        """Every dotted name that the expression may stand for. A call stands for what was called."""
        if isinstance(node, ast.Attribute):
            return [f"{name}.{node.attr}" for name in self._dotted(node.value) if len(name) < 200] or [
                UNKNOWN
            ]
        if isinstance(node, ast.Await):
            return self._dotted(node.value)
        if isinstance(node, ast.Call):
            called = self._dotted(node.func)
            if node.args and called[0] in _IMPORTERS:
                return [self._text(node.args[0])]
            if len(node.args) > 1 and called[0] == "getattr":
                return [f"{name}.{self._text(node.args[1])}" for name in self._dotted(node.args[0])]
            return called
        if not isinstance(node, ast.Name):
            return [UNKNOWN]
        if node.id not in self._names:
            self._names[node.id] = own = self._imports.get(node.id) or [node.id]
            aliases = [name for value in self._bindings.get(node.id, []) for name in self._dotted(value)]
            self._names[node.id] = list(dict.fromkeys(own + aliases))[:16]
        return self._names[node.id]

    def _text(self, node: ast.expr) -> str:
        value = self._value(node)
        return value if isinstance(value, str) else UNKNOWN

    def _value(self, node: ast.expr) -> Value:
        if isinstance(node, ast.Constant):
            known = isinstance(node.value, str | bool)
            return str(node.value) if known else UNKNOWN
        if isinstance(node, ast.List | ast.Tuple):
            return [self._text(element) for element in node.elts]
        if isinstance(node, ast.JoinedStr):
            return joined([self._text(part) for part in node.values])
        if isinstance(node, ast.FormattedValue):
            return self._text(node.value)
        if isinstance(node, ast.BinOp):
            return self._operation(node)
        if isinstance(node, ast.Call):
            return self._result(node)
        if isinstance(node, ast.Attribute):
            return "python" if "sys.executable" in self._dotted(node) else UNKNOWN
        if not isinstance(node, ast.Name):
            return UNKNOWN
        if node.id not in self._values:
            self._values[node.id] = UNKNOWN
            if self._stores[node.id] == 1 and self._bindings.get(node.id):
                self._values[node.id] = self._value(self._bindings[node.id][0])
        return self._values[node.id]

    def _operation(self, node: ast.BinOp) -> Value:
        left, right = self._value(node.left), self._value(node.right)
        if isinstance(left, list):
            return (left + (right if isinstance(right, list) else [UNKNOWN]))[:1000]
        if isinstance(node.op, ast.Mod):
            return _PLACEHOLDER.sub(UNKNOWN, left)
        if isinstance(node.op, ast.Add | ast.Div) and isinstance(right, str):
            return joined([left, right], "/" if isinstance(node.op, ast.Div) else "")
        return UNKNOWN

    def _result(self, node: ast.Call) -> Value:
        name = self._dotted(node.func)[0].removeprefix("pathlib.")
        if name == "Path.home":
            return "~"
        if name in ("Path", "os.path.join") or name in _SAME_PATH:
            return joined([self._text(argument) for argument in node.args], "/") or "."
        if name == "shlex.split" and node.args:
            return self._text(node.args[0]).split()
        if name == "urllib.request.Request" and node.args:
            return self._text(node.args[0])
        if not isinstance(node.func, ast.Attribute):
            return UNKNOWN
        method = node.func.attr
        if method not in (
            "expanduser",
            "resolve",
            "absolute",
            "strip",
            "rstrip",
            "format",
            "split",
            "joinpath",
        ):
            return UNKNOWN
        receiver = self._text(node.func.value)
        if method == "joinpath":
            return joined([receiver, *map(self._text, node.args)], "/")
        if method == "split":
            return UNKNOWN if node.args else receiver.split()
        return _PLACEHOLDER.sub(UNKNOWN, receiver) if method == "format" else receiver
