"""Programs that write git's hooks over again from a config of their own, and so displace ours."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from gitledger.errors import ChgError
from gitledger.files import read_text

_LEFTHOOK_STEMS = ("lefthook", ".lefthook", ".config/lefthook")
_LEFTHOOK_SUFFIXES = (".yml", ".yaml", ".toml", ".json", ".jsonc")
_MOST_CONFIGS = 20


def call_pattern(script: str) -> str:
    """A line of shell that runs this hook of ours."""
    return rf"(?m)^[^#\n]*\bgit[ -]chg hook {script}(?![\w-])"


def is_lefthooks(hook: bytes) -> bool:
    return b"call_lefthook" in hook


def lefthook_wants(top: Path, name: str) -> bool:
    """Whether lefthook will take this hook over when it next runs."""
    return any(name in config for config in _lefthook_configs(top))


def lefthook_calls_us(top: Path, name: str, script: str) -> bool:
    """A job that is not given git's list of refs would pass every push."""
    sections = [config.get(name) for config in _lefthook_configs(top)]
    return not any(isinstance(one, dict) and one.get("skip") is True for one in sections) and any(
        re.search(call_pattern(script), str(job.get("run")))
        and job.get("skip") is not True
        and (script == "pre-commit" or job.get("use_stdin") is True)
        for job in _tables(sections)
    )


def lefthook_advice(top: Path, hooks: dict[str, str]) -> str:
    """Lefthook skips a job that has no files, as when records are only deleted, so ours is given one."""
    main = next(_lefthook_files(top, ""), top / "lefthook.yml")
    local = next(_lefthook_files(top, "-local"), main.with_name(f"{main.stem}-local.yml"))
    lines = []
    for name, script in hooks.items():
        arguments, stdin = ("", "") if script == "pre-commit" else (" {1}", ", use_stdin: true")
        run = f"git chg hook {script}{arguments} # {{files}}"
        job = f'run: "{run}", files: "echo {main.relative_to(top).as_posix()}"{stdin}'
        lines.append(f"`{name}: {{commands: {{git-chg: {{{job}}}}}}}`")
    return f"add {' and '.join(lines)} to {local.relative_to(top).as_posix()}"


def uses_simple_git_hooks(top: Path) -> bool:
    with suppress(ChgError):
        return '"simple-git-hooks"' in read_text(top / "package.json")
    return False


def _lefthook_files(top: Path, ending: str) -> Iterator[Path]:
    files = (top / f"{stem}{ending}{suffix}" for stem in _LEFTHOOK_STEMS for suffix in _LEFTHOOK_SUFFIXES)
    return filter(Path.is_file, files)


def _lefthook_configs(top: Path) -> Iterator[dict[str, Any]]:
    files = [file for ending in ("", "-local") if (file := next(_lefthook_files(top, ending), None))]
    for file in files:  # It grows by what each extends.
        from gitledger.formats.config import parse_config
        from gitledger.formats.limits import ConfigError

        try:
            config = parse_config(file.name, read_text(file)).data
        except (ChgError, ConfigError):
            continue
        if isinstance(config, dict):
            yield config
            if isinstance(extends := config.get("extends"), list) and len(files) < _MOST_CONFIGS:
                files += filter(Path.is_file, (top / str(name) for name in extends[:_MOST_CONFIGS]))


def _tables(value: object) -> Iterator[dict[str, Any]]:
    """Jobs are named under `commands`, listed under `jobs`, and nested in groups."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        yield from _tables(inner)
