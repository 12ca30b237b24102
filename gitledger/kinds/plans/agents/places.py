"""The data that an MCP server reaches."""

import re

from gitledger.agents.keys import strings
from gitledger.agents.programs import Server

# The user, the password and the query of an address are left out: they may be secret, and name no data.
_ADDRESS = re.compile(r"\b([a-z][a-z0-9+]{1,20})://(?:[^\s/]*@)?([^\s/?#\"']*)([^\s?#\"']*)")
_FOLDER = re.compile(r"(?:/|~/|\.\.?/|\$\{\w+\}/)[^\s]*")
_PROGRAM = re.compile(r".*\.(?:[cm]?[jt]s|py|sh|rb|jar|exe)")
_PLACE_VARIABLE = re.compile("DATABASE|_URL|_URI|_DSN|_DIR|_BUCKET")


def data_reached(server: Server) -> list[str]:
    """The hosts, databases and folders that a server's own settings name."""
    places = []
    for text in strings({key: value for key, value in server.table.items() if key != "headers"}):
        for scheme, host, rest in _ADDRESS.findall(text):
            places.append(host if scheme.startswith(("http", "ws")) else f"{scheme}://{host}{rest}")
    places += [arg for arg in server.argv[1:] if _FOLDER.fullmatch(arg) and not _PROGRAM.fullmatch(arg)]
    variables = server.variables
    for name, value in variables.items() if isinstance(variables, dict) else ():
        if _PLACE_VARIABLE.search(str(name)) and not _ADDRESS.search(str(value)):
            places.append(f"${name}")
    return list(dict.fromkeys(filter(None, places)))
