"""The definitions in vendors/, one file for each vendor, and the shared ones in conventions.toml.

Agents read each other's files, so a key that any vendor defines is looked for in every file.
A *key pattern* is explained in keys.py. Every field but `name` may be left out.
"""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).parent


class Definition:
    name: str
    order: int = 1000  # Its place among the patterns that `init` writes. Without one, it comes last.

    # Files. Each is a gitignore pattern that matches at any depth.
    paths: Sequence[str] = ()  # What `init` governs. Take a vendor's folder whole: it holds scripts too.
    policy_files: Sequence[str] = ()  # An edit is a policy_change.
    skill_folders: Sequence[str] = ()  # An edit is a skill_update.
    config_files: Sequence[str] = ()  # An edit is a config_change.
    prompt_folders: Sequence[str] = ()  # An edit is a prompt_edit, even that of a config file.
    ignore_files: Sequence[str] = ()  # Each line hides a path from the agent.
    instruction_files: Sequence[str] = ()  # Names that are no command or subagent, even in a folder of those.
    prompt_endings: Sequence[str] = ()  # A file whose name ends so is a prompt that can be called.
    read_as_beside: Sequence[str] = ()  # In a vendor's folder, yet read like that name beside the folder.
    searched_folders: Sequence[str] = ()  # A rule in a folder below one of these counts as if it lay in it.
    server_files: Sequence[str] = ()  # May list servers with no key above them. A plan may add one here.
    permission_files: Sequence[str] = ()  # Where a plan may add a permission.
    # In one of these `files`, a change that no rule grades is flagged, unless its key is among the `inert`.
    settings_files: Sequence[Mapping[str, Any]] = ()
    tool_switch_files: Sequence[str] = ()  # There `tools` is a table from a tool to true or false.
    comma_matcher_files: Sequence[str] = ()  # There a hook's matcher may be a list with commas.

    # Files that git does not track.
    personal_files: Sequence[str] = ()  # One person's own settings or notes, which are not for the team.
    main_work_tree_files: Sequence[str] = ()  # Exact paths, which a linked work tree takes from the main one.
    # For these `files`, a `text` with the loosest settings that people choose in an everyday dialog.
    everyday_settings: Sequence[Mapping[str, Any]] = ()
    env_variables: Sequence[str] = ()  # As key patterns, those that it takes from a project's own `.env`.
    by_products: Sequence[str] = ()  # A program leaves them in a governed folder, and no agent loads them.
    installed_folders: Sequence[str] = ()  # They hold the packages that a manifest beside them names.

    project_files: Sequence[str] = ()  # Most projects have them, so a script that names one only mentions it.
    docs_folders: Sequence[str] = ()
    test_files: Sequence[str] = ()  # With other people's code, which is no more the project's own.

    # Files with no fixed name. One of these `files` in which each regular expression of `holds` is found
    # is `what`. The globs in `beside` start from its folder, and name what belongs to it.
    signs: Sequence[Mapping[str, Any]] = ()
    plugin_manifests: Sequence[str] = ()  # From the plugin's folder.
    plugin_parts: Sequence[str] = ()  # What a plugin loads unasked, as globs from its folder.
    marketplaces: Sequence[str] = ()  # Each `source` in such a file may be a plugin's folder.

    # MCP servers and hooks. Each is one key.
    servers: Sequence[str] = ()  # Holds servers.
    hooks: Sequence[str] = ()  # Holds a table from events to handlers.
    command_keys: Sequence[str] = ()  # In a server or a handler, the command.
    url_keys: Sequence[str] = ()  # In a server or a handler, the address.
    trust_keys: Sequence[str] = ()  # In a server, `true` approves all its tools.
    server_inputs: Sequence[str] = ()  # In a server, what is handed to it. `*` is any part of the key.
    server_keys: Sequence[str] = ()  # Its other keys that give it nothing more.
    hook_keys: Sequence[str] = ()  # In a handler, those that `Hook` reads or that change nothing it does.
    # A table that is one hook: the dotted keys of its `event`, `matcher` and `handler`. It is the whole file,
    # or each item of the list `within`.
    hook_forms: Sequence[Mapping[str, str]] = ()
    guard_events: Sequence[str] = ()  # How the name of an event starts if its hook can block.
    notice_events: Sequence[str] = ()  # Events that start so, and yet cannot block.
    granting_events: Sequence[str] = ()  # A hook on one answers a prompt in the user's place.

    # How the servers of some files are started, as the fields of `launchers.Launcher`.
    launchers: Sequence[Mapping[str, Any]] = ()

    # Other programs that a config starts, as key patterns.
    helpers: Sequence[str] = ()
    trusted_helpers: Sequence[str] = ()  # Its output becomes a credential or a tool.
    argument_lists: Sequence[str] = ()  # Those helpers whose list is one command, and not one in each item.
    plugin_sources: Sequence[str] = ()

    # Permissions, as key patterns.
    allow: Sequence[str] = ()
    ask: Sequence[str] = ()
    deny: Sequence[str] = ()
    only: Sequence[str] = ()  # All that may be used. Without the list, anything may.
    own_prompts: Sequence[str] = ()  # The value names a file that replaces the agent's built-in instructions.
    idle_hooks: Sequence[str] = ()  # Each item is a hook that does not run.
    idle_instructions: Sequence[str] = ()  # Each item names instructions that are not loaded.
    inert: Sequence[str] = ()  # In any file of settings, they let an agent do nothing more.
    never_inert: Sequence[str] = ()  # Exceptions to those, and to a file's own.
    # What a list holds, where that is not tools such as `Bash(git log:*)`.
    lists_of_commands: Sequence[str] = ()
    lists_of_paths: Sequence[str] = ()
    lists_of_hosts: Sequence[str] = ()
    lists_of_unasked_tools: Sequence[str] = ()  # A server's tools that run with no prompt.
    lists_outside_sandbox: Sequence[str] = ()
    # From a tool, and perhaps a pattern, to "allow", "ask" or "deny". The last rule that matches decides.
    effect_tables: Sequence[str] = ()
    approval_tables: Sequence[str] = ()  # From a pattern to true or false.
    modes: Sequence[str] = ()  # How much the agent may do without asking.
    asking_modes: Sequence[str] = ()  # The values of those that grant nothing.
    # A `key` pattern that the scan grades `like` a key in scan/catalogue/switches.toml, with a table of
    # `values` where they are spelt otherwise. This adds to the catalogue, and can take nothing from it.
    switches: Sequence[Mapping[str, Any]] = ()

    # The names of tools.
    shell_tools: Sequence[str] = ()
    writing_tools: Sequence[str] = ()
    harmless_tools: Sequence[str] = ()  # They only read, or ask the user.
    fetching_tools: Sequence[str] = ()
    calling_tools: Sequence[str] = ()  # They start a skill, a command or a subagent.
    every_tool: Sequence[str] = ()  # Wildcards.

    # Where requests go.
    endpoints: Sequence[str] = ()  # Key patterns, beyond the usual `baseUrl`, `proxy` and their like.
    hosts: Sequence[str] = ()  # The vendor's own. Pointing at one is no redirection.
    code_variables: Sequence[str] = ()  # Environment variables that load code. `*` is any part of the name.

    # How one file names another.
    trigger_keys: Sequence[str] = ()  # In front matter, the files that bring a rule into force.
    script_keys: Sequence[str] = ()  # The value is a command, which may name a script of the repository.
    path_keys: Sequence[str] = ()  # The value is a path.
    imports: Sequence[str] = ()  # Regular expressions whose one group is a path.
    run_on_load: Sequence[str] = ()  # Regular expressions whose one group is a command.
    run_on_load_lines: Sequence[str] = ()  # Regular expressions that find such a line in Markdown.

    # What `agent install` writes, as the fields of `install.Addition`.
    install: Sequence[Mapping[str, Any]] = ()

    def __init__(self, fields: Mapping[str, Any]) -> None:
        if unknown := fields.keys() - Definition.__annotations__.keys():
            raise RuntimeError(
                f"the definition of {fields.get('name')} has unknown fields: {sorted(unknown)}"
            )
        vars(self).update(fields)


@cache
def vendors() -> dict[str, Definition]:
    """In their order, by the name of the file, which is the name that `agent install` takes."""
    found = {file.stem: _read(file) for file in sorted((_FOLDER / "vendors").glob("*.toml"))}
    return dict(sorted(found.items(), key=lambda item: item[1].order))


@cache
def conventions() -> Definition:
    return _read(_FOLDER / "conventions.toml")


@cache
def known() -> Definition:
    """The lists of all the definitions, joined."""
    joined: dict[str, list[Any]] = {}
    for definition in (conventions(), *vendors().values()):
        for field, items in vars(definition).items():
            if isinstance(items, list):
                earlier = joined.setdefault(field, [])
                earlier += [item for item in items if item not in earlier]
    return Definition({"name": "all", **joined})


def _read(file: Path) -> Definition:
    return Definition(tomllib.loads(file.read_text(encoding="utf-8")))
