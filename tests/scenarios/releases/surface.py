"""Prints, as JSON, all that the installed git-chg offers to programs. Each release's own Python runs this.

usage: surface.py MODULE_WITH_LOAD_COMMAND
"""

import asyncio
import dataclasses
import importlib
import inspect
import json
import subprocess
import sys

from mcp import Client, StdioServerParameters

import gitledger

PROGRAM = [sys.executable, "-P", "-m", "gitledger"]


def forms(words, command):
    for word, below in getattr(command, "commands", {}).items():
        yield from forms(f"{words} {word}", below)
    if not hasattr(command, "commands"):
        arguments = [one for one in command.params if one.param_type_name == "argument"]
        options = [one for one in command.params if one.param_type_name == "option"]
        accepts = {f"argument {place}": _values(one) for place, one in enumerate(arguments)}
        accepts |= {name: _values(one) for one in options for name in (*one.opts, *one.secondary_opts)}
        yield words, {"accepts": accepts, "demands": sum(one.required for one in command.params)}


def _values(parameter):
    return {
        "is_switch": getattr(parameter, "is_flag", False),
        "repeats": parameter.multiple or parameter.nargs == -1,
        "default": str(parameter.default),
        "choices": {item.value: True for item in parameter.shell_complete(None, "") if item.value},
    }


def python_name(value):
    if not inspect.isclass(value):
        return _call(value)
    members = {name: _call(one) for name, one in vars(value).items() if name[0] != "_" and callable(one)}
    fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
    return {
        "accepts": members | {field.name: str(field.type) for field in fields},
        "bases": {base.__name__: True for base in value.__mro__},
    }


def _call(function):
    parameters = list(inspect.signature(function).parameters.values())
    return {
        "accepts": {
            one.name: {"place": None if one.kind == one.KEYWORD_ONLY else place, "default": str(one.default)}
            for place, one in enumerate(parameters)
        },
        "demands": sum(one.default is one.empty for one in parameters),
    }


async def mcp_tools():
    async with Client(StdioServerParameters(command=PROGRAM[0], args=[*PROGRAM[1:], "mcp"])) as client:
        return {
            tool.name: {
                "accepts": dict.fromkeys(tool.input_schema["properties"], True),
                "demands": len(tool.input_schema.get("required", ())),
            }
            for tool in (await client.list_tools()).tools
        }


if __name__ == "__main__":
    load_command = importlib.import_module(sys.argv[1]).load_command
    names = subprocess.check_output([*PROGRAM, "__complete", ""], text=True).split()
    surface = {
        "commands": dict(
            form for name in names if name != "help" for form in forms(name, load_command(name))
        ),
        "python": {name: python_name(getattr(gitledger, name)) for name in gitledger.__all__},
        "mcp": asyncio.run(mcp_tools()),
    }
    print(json.dumps(surface))
