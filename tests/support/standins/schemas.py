"""GitHub's published schemas, which .ci/install-tools puts outside the checkout."""

import json
import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from jsonschema import Draft7Validator

_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
_FOLDER = Path(os.environ.get("CHG_TOOLS") or _CACHE / "git-chg-tools") / "schemas"
_REST, _GRAPHQL = _FOLDER / "api.github.com.json", _FOLDER / "schema.graphql"
ARE_INSTALLED = _REST.exists() and _GRAPHQL.exists() and bool(find_spec("graphql"))


def check_rest(method, template, query, sent, status, body):
    operation = _rest()["paths"][template][method.lower()]
    parameters = {one["name"]: one for one in map(_resolved, operation.get("parameters", ()))}
    assert set(query) - {"page"} <= set(parameters), query
    if sent is not None:
        _validator(method, template, "request").validate(sent)
    if status < 300:
        assert str(status) in operation["responses"], status
        if body is not None:
            _validator(method, template, str(status)).validate(body)


def run_graphql(query, variables, root):
    """The reply that this query gets from that data, with the errors of either."""
    import graphql

    return graphql.graphql_sync(_graphql(), query, root, variable_values=variables).formatted


@cache
def _rest():
    return json.loads(_REST.read_bytes())


@cache
def _graphql():
    import graphql

    return graphql.build_schema(_GRAPHQL.read_text("utf-8"), assume_valid=True, no_location=True)


@cache
def _validator(method, template, part):
    operation = _rest()["paths"][template][method.lower()]
    message = _resolved(operation["requestBody"] if part == "request" else operation["responses"][part])
    schema = _closed(message["content"]["application/json"]["schema"], is_whole=part == "request")
    return Draft7Validator(schema)


def _resolved(node):
    while "$ref" in node:
        _, _, section, name = node["$ref"].split("/")
        node = _rest()["components"][section][name]
    return node


def _closed(schema, is_whole):
    """As JSON Schema, and refusing any field that is not declared. Unless `is_whole`, any may be left out."""
    schema = _resolved(schema)
    for part in map(_resolved, schema.get("allOf", ())):
        schema = schema | {"properties": schema.get("properties", {}) | part.get("properties", {})}
    closed = {name: schema[name] for name in ("type", "enum", *(["required"] * is_whole)) if name in schema}
    if "properties" in schema:
        closed["properties"] = {name: _closed(one, is_whole) for name, one in schema["properties"].items()}
        closed["additionalProperties"] = False
    if "items" in schema:
        closed["items"] = _closed(schema["items"], is_whole)
    if choices := schema.get("oneOf") or schema.get("anyOf"):
        closed["anyOf"] = [_closed(one, is_whole) for one in choices]
    return {"anyOf": [closed, {"type": "null"}]} if schema.get("nullable") else closed
