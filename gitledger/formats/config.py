"""A config file, read in the format that its name gives. Values are plain dicts, lists and scalars."""

import re

from gitledger.formats.json import parse_jsonc
from gitledger.formats.limits import (
    MAX_DEPTH,
    Config,
    ConfigError,
    check_bounds,
    past_limit,
    within_size,
)
from gitledger.formats.yaml import parse_yaml

_FORMATS = {"json": "json", "jsonc": "json", "hook": "json", "toml": "toml", "yaml": "yaml", "yml": "yaml"}
_TOML_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+"""
_DEEP_TOML_KEY = rf"(?m)(?:^|[{{,])[ \t\[]*+(?:{_TOML_KEY_PART}){{{MAX_DEPTH}}}"


def config_format(path: str) -> str | None:
    """`json`, `toml` or `yaml`, by the file's name; None for a file that is no config."""
    name = path.rpartition("/")[2].lower()
    return "yaml" if name == ".roomodes" else _FORMATS.get(name.rpartition(".")[2]) if "." in name else None


def parse_config(path: str, text: str) -> Config:
    """Raises ConfigError. JSON may have comments and trailing commas; an empty file holds None."""
    kind = config_format(path)
    if kind is None:
        raise ConfigError(f"{path} is not named as a JSON, TOML or YAML file")
    if kind == "yaml":
        return parse_yaml(text)
    text = within_size(text)
    try:
        config = parse_jsonc(text) if kind == "json" else _parse_toml(text)
    except RecursionError:
        raise past_limit(f"nested more than {MAX_DEPTH} deep") from None
    check_bounds(config.data)
    return config


def _parse_toml(text: str) -> Config:
    import tomllib

    # tomllib takes quadratic time over the parts of one dotted key.
    if re.search(_DEEP_TOML_KEY, text):
        raise past_limit(f"nested more than {MAX_DEPTH} deep")
    try:
        return Config(tomllib.loads(text))
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise ConfigError(f"not valid TOML: {error}", int(line.group(1)) if line else None) from None
