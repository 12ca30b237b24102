"""The rules of docs/architecture.md: who may import what, who may print, and who knows a vendor."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from gitledger.cli.commands import MODULES

ROOT = Path(__file__).parents[1]
ORDER = [
    *("version", "errors", "text", "files", "paths", "dates", "system"),
    *("ledger", "gate", "formats", "agents", "scan", "git", "reader", "changes", "kinds", "audit"),
    *("live", "forges", "pulls", "site", "actions", "api", "cli", "__init__", "__main__"),
]
INPUT_AND_OUTPUT = {"os", "pathlib", "shutil", "socket", "sqlite3", "subprocess", "tempfile"}
# Each of these libraries has one home.
HOMES = {
    "git": ("pygit2",),
    "formats": ("markdown_it", "pyromark", "yaml", "tree_sitter"),
    "system": ("fcntl", "filelock", "msvcrt", "multiprocessing", "termios", "tty"),
    "reader": ("openai",),
    "cli": ("typer",),
}
VENDORS = re.compile(
    r"\.(claude|cursor|gemini|codex|windsurf|roo|kiro)\b|CLAUDE\.md|GEMINI\.md|mcpServers|mcp_servers"
    r"|context_servers|PreToolUse|SessionStart|allowed-tools",
    re.IGNORECASE,
)
TREES = {
    ".".join(file.relative_to(ROOT / "gitledger").with_suffix("").parts): ast.parse(file.read_text("utf-8"))
    for file in sorted((ROOT / "gitledger").rglob("*.py"))
}


def _ours(name):
    """The file that `gitledger.NAME` stands for."""
    return next((one for one in (name, f"{name}.__init__") if one in TREES), None)


def _imports(module):
    """Ours as the keys of `TREES`, and libraries with a leading dot. Those inside functions count too."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            sources = [(alias.name, "") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, module
            sources = [(node.module, alias.name) for alias in node.names]
        else:
            continue
        for source, name in sources:
            package, _, inner = source.partition(".")
            if package != "gitledger":
                yield f".{package}"
            else:
                yield _ours(f"{inner}.{name}".strip(".")) or _ours(inner) or "__init__"


IMPORTS = {module: set(_imports(module)) for module in TREES}


def _part(module):
    return module.partition(".")[0]


def _importing(unwanted, *within):
    return {
        module: found
        for module, imported in IMPORTS.items()
        if module.startswith(within or "")
        and (found := sorted(one for one in imported if unwanted(module, one)))
    }


def _strings(module):
    """Docstrings may give examples, so they are left out."""
    nodes = list(ast.walk(TREES[module]))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = [node for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
    return [node.value for node in constants if isinstance(node.value, str)]


def test_a_package_imports_only_those_above_it():
    def from_below(module, one):
        return one[0] != "." and ORDER.index(_part(one)) > ORDER.index(_part(module))

    assert _importing(from_below) == {}


def test_the_trusted_core_does_no_input_or_output():
    outside = {*(f".{name}" for name in INPUT_AND_OUTPUT), "files", "system"}
    assert _importing(lambda _, one: one in outside, "ledger.", "gate.") == {}


def test_front_ends_reach_git_only_through_actions():
    front_ends = ("cli.commands.", "api")
    assert _importing(lambda _, one: _part(one) == "git" or one == "actions.writing", *front_ends) == {}


@pytest.mark.parametrize("home", HOMES)
def test_a_library_has_one_home(home):
    libraries = tuple(f".{name}" for name in HOMES[home])
    assert _importing(lambda module, one: one.startswith(libraries) and _part(module) != home) == {}
    assert _importing(lambda _, one: one.startswith(libraries), home)


def _reached_from(module):
    """With the `__init__` of each package on the way, which Python runs too."""
    found = [module]
    for one in found:
        packages = (_ours(".".join(one.split(".")[:depth])) for depth in range(1, one.count(".") + 1))
        found += {name for name in (*IMPORTS[one], *packages) if name in TREES} - set(found)
    return found


def test_only_tools_and_run_can_start_a_server():
    starters = {"live.mcp_client", "live.mcp_transports"}
    using_the_sdk = _importing(lambda _, one: one in (".mcp", ".mcp_types"))
    assert {one for one in using_the_sdk if not one.startswith("cli.mcp")} == starters
    # So no hook, gate, forge job, MCP tool or public function can, by any chain of imports.
    assert {module for module in TREES if starters.intersection(_reached_from(module))} == {
        *starters,
        *("live.asking", "live.difference"),
        *(f"{part}.{name}" for part in ("actions", "cli.commands", "cli.views") for name in ("tools", "run")),
    }


def test_nothing_that_runs_by_itself_calls_tools_or_run():
    """Our MCP server, the hook scripts and the CI jobs reach commands by name, not by import."""
    for module in (one for one in TREES if one.startswith("cli.mcp")):
        calls = [node.args for node in ast.walk(TREES[module]) if isinstance(node, ast.Call)]
        lists = [node.elts for node in ast.walk(TREES[module]) if isinstance(node, ast.List | ast.Tuple)]
        words = {getattr(one, "value", None) for items in (*calls, *lists) for one in items[:1]}
        assert not words & {"tools", "run"}, module
    folders = ("hooks", "gitledger/forges/templates", "gitledger/agents/vendors", ".github/actions/check")
    scripts = [ROOT / ".pre-commit-hooks.yaml", *(file for one in folders for file in (ROOT / one).iterdir())]
    assert [
        file.name for file in scripts if re.search(r'chg[ ",]+(tools|run)\b', file.read_text("utf-8"))
    ] == []


def test_only_the_command_line_prints():
    printing = [
        module
        for module, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Name | ast.Attribute)
        and ast.unparse(node) in ("print", "sys.stdout", "sys.stderr")
        and _part(module) != "cli"
    ]
    assert printing == []


def test_no_modules_import_each_other():
    # Languages nest: a shell script may hold Python, which may run a shell.
    readers = "kinds.skills.readers."
    graph = {
        module: {one for one in imported if not (module.startswith(readers) and one.startswith(readers))}
        for module, imported in IMPORTS.items()
        if not module.endswith("__init__")  # A kind's definition imports its work when it is called.
    }
    assert len(list(TopologicalSorter(graph).static_order())) >= len(graph)


def test_importing_a_module_changes_nothing_in_another():
    for module, tree in TREES.items():
        imported = {one.asname or one.name for node in tree.body for one in getattr(node, "names", ())}
        for node in tree.body:
            changed = (
                [node.value.func] if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) else []
            )
            changed += getattr(node, "targets", [])
            owners = {re.split(r"[.\[]", ast.unparse(one))[0] for one in changed}
            assert not owners & imported, f"{module}, line {node.lineno}"


def test_only_agents_knows_a_vendor():
    # The demo edits one agent's file as an example.
    others = [one for one in TREES if _part(one) != "agents" and one != "cli.commands.demo"]
    assert {one: found for one in others if (found := list(filter(VENDORS.search, _strings(one))))} == {}


def test_only_one_module_spells_index_keys():
    key = re.compile(r"(kind|on|id|from|replaces|plan|submits_plan|subject):")
    assert {module for module in TREES if any(map(key.fullmatch, _strings(module)))} == {"gate.records"}


def test_a_command_is_in_the_module_of_its_name():
    misplaced = {name: module for name, module in MODULES.items() if module != name.replace("-", "_")}
    assert misplaced == {"import": "import_export", "export": "import_export"}  # `import` is a keyword.
