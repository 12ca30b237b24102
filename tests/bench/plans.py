"""How long a plan takes as the graph grows, and what risk plans get on real layouts.

Run as `python -m tests.bench.plans`. Times are CPU time from the files' bytes to the rendered plan.
"""

import gzip
import json
import os
import random
import time
from collections import Counter, defaultdict
from pathlib import Path

from gitledger.kinds.plans.agents.source import AgentFiles
from gitledger.kinds.plans.documents import Value
from gitledger.kinds.plans.explore import source_for
from gitledger.kinds.plans.generate import generate
from gitledger.kinds.plans.graph import Kind
from gitledger.kinds.plans.render import plan_markdown
from gitledger.kinds.plans.request import document_from_flags, read_request
from gitledger.kinds.plans.risk import LEVELS

SIZES = (2_500, 20_000)
PROSE = "Read the request, gather what it needs, do the work in small steps and report what was done.\n" * 8


def spec_files(nodes):
    """Half the nodes are capabilities, and one policy governs them all, so a change reaches each."""
    pick = random.Random(1).randrange
    capabilities, entities, modules = nodes // 2, nodes // 5, nodes // 50
    policies = nodes // 10
    invariants = nodes - capabilities - entities - modules - policies

    def section(name, count, lines):
        specs = (f"  - name: {name}_{n}\n    description: Number {n}\n{lines(n)}" for n in range(count))
        return f"system/{name}.yaml", f"{name}:\n{''.join(specs)}".encode()

    def some(name, numbers):
        return f"[{', '.join(f'{name}_{number}' for number in numbers)}]"

    def capability(n):
        return (
            f"    module: modules_{n % modules}\n"
            f"    entities: {some('entities', [pick(entities), pick(entities)])}\n"
            f"    invariants: {some('invariants', [pick(invariants)])}\n"
        )

    def policy(n):
        governed = [pick(capabilities) for _ in range(5)] if n else range(capabilities)
        return f"    capabilities: {some('capabilities', governed)}\n"

    def module(n):
        return (
            f"    entities: {some('entities', range(n, entities, modules))}\n"
            f"    allowedDependencies: {some('modules', [pick(n)] if n else [])}\n"
        )

    return dict(
        [
            section("capabilities", capabilities, capability),
            section("entities", entities, lambda n: f"    module: modules_{n % modules}\n"),
            section("invariants", invariants, lambda n: f"    entity: entities_{pick(entities)}\n"),
            section("policies", policies, policy),
            section("modules", modules, module),
        ]
    )


def agent_files(nodes):
    """Skills, subagents and commands of 0.9 KB that each name two skills; CLAUDE.md names all skills."""
    pick = random.Random(1).randrange
    count = nodes // 5
    servers = {f"server-{n}": {"url": f"https://host-{n}.example.com/mcp"} for n in range(count // 2)}
    files = {
        "CLAUDE.md": "".join(f"- capabilities_{n}\n" for n in range(count)),
        ".mcp.json": json.dumps({"mcpServers": servers}),
    }
    for n in range(count):
        body = f"Use capabilities_{pick(count)}, then capabilities_{pick(count)}.\n{PROSE}"
        tools = f"tools: Read, mcp__server-{pick(count // 2)}__query\n"
        files[f".claude/skills/capabilities_{n}/SKILL.md"] = f"---\nname: capabilities_{n}\n---\n{body}"
        files[f".claude/agents/agent-{n}.md"] = f"---\nname: agent-{n}\n{tools}---\n{body}"
        files[f".claude/commands/command-{n}.md"] = body
    return {path: text.encode() for path, text in files.items()}


def real_layouts(data):
    """Each project's agent files, taking for each path the first text that the sample has."""
    layouts = defaultdict(dict)
    with gzip.open(data / "edits/real.jsonl.gz", "rt", encoding="utf-8") as lines:
        edits = [*lines, *(data / "edits/real-config.jsonl").read_text("utf-8").split("\n")]
    for edit in map(json.loads, filter(str.strip, edits)):
        if edit["after"]:
            layouts[edit["repo"]].setdefault(edit["path"], edit["after"].encode())
    return layouts


def modifying(name):
    return read_request(Value(document_from_flags("Bench", "Bench", {"modify": [name]}, False)))


def risks_of_modifying_each(files):
    source = AgentFiles(files)
    paths = [node.path for node in source.graph.nodes.values() if node.kind is Kind.CAPABILITY]
    return Counter(generate(modifying(path), source, "now")["risk"] for path in paths)


def time_one_plan(files):
    request = modifying("capabilities_1")
    start = time.process_time()
    source = source_for(request, files)
    plan = generate(request, source, "now")
    plan_markdown(plan)
    return time.process_time() - start, len(source.graph.nodes), plan["riskItems"]


def main():
    print("source        nodes  items reached  CPU seconds (best of 3)  microseconds a node")
    for label, make in (("specs", spec_files), ("agent files", agent_files)):
        for size in SIZES:
            files = make(size)
            seconds, nodes, items = min(time_one_plan(files) for _ in range(3))
            print(f"{label:12} {nodes:6,} {items:14,} {seconds:24.2f} {seconds / nodes * 1e6:20.0f}")
    if data := os.environ.get("CHG_TEST_DATA"):
        print("\nrisk of modifying each capability of a real layout")
        for project, files in sorted(real_layouts(Path(data)).items()):
            if risks := risks_of_modifying_each(files):
                print(f"{project:32}", "  ".join(f"{level} {risks[level]:3}" for level in LEVELS[:3]))


if __name__ == "__main__":
    main()
