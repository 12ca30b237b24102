"""A package imports only from those above it, and the trusted ones touch nothing outside themselves."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "gitledger"
ORDER = [
    *("version", "errors", "text", "files", "dates"),
    *("ledger", "gate", "formats", "agents", "scan", "git", "changes", "kinds", "audit", "site", "actions"),
    *("api", "cli", "__init__", "__main__"),
]
INPUT_AND_OUTPUT = {
    "os",
    "pathlib",
    "shutil",
    "socket",
    "sqlite3",
    "subprocess",
    "tempfile",
    "gitledger.files",
}


def _imports(part):
    files = [PACKAGE / f"{part}.py"] if (PACKAGE / f"{part}.py").exists() else (PACKAGE / part).rglob("*.py")
    for file in files:
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, file
                yield node.module
                if node.module == "gitledger":
                    yield from (f"gitledger.{alias.name}" for alias in node.names if alias.name in ORDER)


PARTS = sorted({file.relative_to(PACKAGE).parts[0].removesuffix(".py") for file in PACKAGE.rglob("*.py")})


@pytest.mark.parametrize("part", PARTS)
def test_imports_go_one_way(part):
    imported = set(_imports(part))
    ours = {name.split(".")[1] for name in imported if name.startswith("gitledger.")}
    assert ours <= set(ORDER[: ORDER.index(part) + 1])
    assert any(name.startswith("pygit2") for name in imported) == (part == "git")
    if part in ("ledger", "gate"):
        assert not imported & INPUT_AND_OUTPUT
