"""From a repository's files to a plan, or to the impact of a name, a path or an edit."""

import gc
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from gitledger.errors import BadInput
from gitledger.kinds.memory import DECISIONS_FILE
from gitledger.kinds.plans.agents.source import AgentFiles
from gitledger.kinds.plans.documents import parse_document
from gitledger.kinds.plans.generate import FIELD_OF_KIND, Plan, generate
from gitledger.kinds.plans.graph import Kind, Node
from gitledger.kinds.plans.impact import System, count_items
from gitledger.kinds.plans.request import Request, read_request
from gitledger.kinds.plans.risk import risk_level
from gitledger.kinds.plans.specs import Specs, has_specs, is_spec_file

Impact = dict[str, Any]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A graph is many objects and no garbage: looking for some would take a third of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_collector_paused()
def source_for(request: Request, files: Mapping[str, bytes]) -> System:
    """The specs where there are any, unless the request changes only what the agent's files alone have."""
    if not has_specs(files):
        return AgentFiles(files)
    specs = Specs(files)
    names = [change.capability for change in request.changes if change.action != "add"]
    if not names or any(map(specs.targets, names)):
        return specs
    agent_files = AgentFiles(files)
    return agent_files if any(map(agent_files.targets, names)) else specs


def compute(request: Mapping[str, str], files: Mapping[str, bytes], created_at: str) -> Plan:
    """`request` is `{name, text}`: a YAML or JSON document as its author wrote it."""
    asked = read_request(parse_document(request["name"], request["text"].encode(errors="surrogateescape")))
    return generate(asked, source_for(asked, files), created_at)


def compute_again(draft_entry: Mapping[str, Any], files: Mapping[str, bytes]) -> Plan:
    return compute(draft_entry["request"], files, draft_entry["plan"]["createdAt"])


@_collector_paused()
def impact_of(name: str, files: Mapping[str, bytes], path: str | None = None) -> Impact:
    """`path` is the same argument read as a path from the top of the repository."""
    hints = []
    for build in (Specs, AgentFiles) if has_specs(files) else (AgentFiles,):
        source = build(files)
        starts = source.targets(name) if path in (None, name) or path not in files else []
        starts = starts or source.at_path(path or name) or source.graph.named(name)
        if starts := starts or _below(source, path or name):
            return describe_walks([(source, starts)])
        hints.append(source.graph.nearest_name(name))
    meant = next(filter(None, hints), None)
    fix = (
        f"did you mean `git chg impact {meant}`?"
        if meant
        else "name a skill, command, subagent, spec or file"
    )
    raise BadInput("unknown-name", f"nothing in this repository is called '{name}'", fix)


@_collector_paused()
def impact_of_edit(before: Mapping[str, bytes], after: Mapping[str, bytes], paths: Collection[str]) -> Impact:
    """What changing `paths` reaches. Of a file that defines many things, only those that differ count."""
    specs = [path for path in paths if is_spec_file(path)] if has_specs(before) or has_specs(after) else []
    walks: list[tuple[System, list[Node]]] = []
    for build, its_paths in ((Specs, specs), (AgentFiles, [path for path in paths if path not in specs])):
        if its_paths:
            new = build(after)
            only_prose = all(
                path in after and path.endswith(".md") and path != DECISIONS_FILE for path in its_paths
            )
            old = new if only_prose else build(before)
            changed = _differing(new, old, its_paths)
            gone = [
                node for node in _differing(old, new, its_paths) if not new.graph.get(node.kind, node.name)
            ]
            walks += [(new, changed), (old, gone)]
    return describe_walks(walks, paths)


def _differing(source: System, other: System, paths: Iterable[str]) -> list[Node]:
    nodes = dict.fromkeys(
        node for path in paths if path in source.graph.files for node in source.at_path(path)
    )
    twins = {node: other.graph.get(node.kind, node.name) for node in nodes}
    return [
        node
        for node, twin in twins.items()
        if not twin or not node.definition or twin.definition != node.definition
    ]


def _below(source: System, folder: str) -> list[Node]:
    prefix = "" if folder == "." else folder.rstrip("/") + "/"
    return source.graph.defined_below(prefix) if folder else []


def describe_walks(walks: list[tuple[System, list[Node]]], edited: Collection[str] = ()) -> Impact:
    """An edited file's own safety gates are not listed: the scan tells of those that the edit touches."""
    items: dict[str, dict[str, Any]] = {key: {} for key in FIELD_OF_KIND.values()}
    counted = 0
    questions: list[str] = []
    for source, starts in walks:
        reached = source.reach(starts)
        counted += count_items(reached)
        for item in (*reached, *(extra for start in starts for extra in source.also_listed(start))):
            is_own_gate = item.node.kind is Kind.INVARIANT and item.node.part and item.node.path in edited
            if item.steps and item.node.kind in FIELD_OF_KIND and source.is_listed(item) and not is_own_gate:
                listed = item.as_item(item.steps == 1)
                items[FIELD_OF_KIND[item.node.kind]].setdefault(item.node.name, listed)
        nodes = {None, *(item.node for item in reached)} if starts else set()
        questions += [doubt.question for doubt in source.graph.doubts if doubt.about in nodes]
    return {
        "targets": [node.id for _, starts in walks for node in starts],
        "graphSource": walks[0][0].name if walks else AgentFiles.name,
        "risk": risk_level(counted, breaking=False, removal=False),
        "riskItems": counted,
        **{key: [listed[name] for name in sorted(listed)] for key, listed in items.items()},
        "openQuestions": list(dict.fromkeys(questions)),
    }
