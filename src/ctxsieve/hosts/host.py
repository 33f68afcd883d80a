"""All that is particular to one host, as plain data. `records.py` fills it in for each.

A file's name is relative to the host's folder, unless it starts with `~` (the home folder), `./`
(the project), `{config}` or `{apps}` (where this system keeps the settings of programs).
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple


class Switch(NamedTuple):
    """A setting of the host's that can keep our server or hooks from running."""

    files: tuple[str, ...] | None
    """The first of them that has the setting decides. None stands for Claude Code's layers."""
    key: str
    """Its parts are joined by dots, and `{project}` is the project's path."""
    blocks: Callable[[Any], bool]


class Host(NamedTuple):
    id: str
    name: str
    folder: str
    variable: str = ""
    """Names a folder that takes the place of `folder`."""
    program: str = ""
    tested: bool = False
    """Whether the tests run the real client."""
    in_project: Mapping[str, Any] = {}
    """The fields that differ in an install for one project. Empty if the host has none."""

    syntax: str = "JSON5"
    """What its `.json` files may hold, as far as is known: also `JSON` or `JSON with comments`."""
    server_file: str = "mcp.json"
    former_server_file: str = ""
    """What older versions of the host read. It is kept up to date where it exists."""
    server_key: str = "mcpServers"
    server_fields: Mapping[str, Any] = {}
    """What the server's entry holds besides its command and environment."""
    variables_key: str = "env"
    joins_arguments: bool = False
    """Whether the entry's `command` is a list that holds the arguments too."""
    twin: str = ""
    """Another host that reads the same entry."""
    starts_in_project: bool = True
    """If not, the folder that the server is started in says nothing about the project."""
    workspace: str = ""
    """The variable in which such a host can be made to name the project."""
    can_cancel: bool = True
    """Whether its user can stop a call of ours. If not, every call needs a time limit."""

    hooks_file: str = ""
    layout: str = "nested"
    """The shape of `hooks_file`, or the name of the shim that it holds."""
    manifest: str = ""
    """A file that the host wants beside the shim."""
    grants: tuple[str, ...] = ()
    """Keys of `server_file` that must be true for the shim to run."""
    dialect: str = "standard"
    """A module of `dialects`, and after a dot the name in it, unless that is `DIALECT`."""
    project_variable: str = ""
    """Tells hooks the folder that the conversation began in, which the agent may have left."""
    events: Mapping[str, str] = {}
    """The hooks to register, each with its matcher."""
    listens: tuple[str, ...] = ("start", "prompt", "tool")
    """The moments at which a hook can add to what the model reads."""
    condenses: tuple[str, ...] = ()
    names_readers: bool = False
    """Whether its hooks can tell a subagent from the main agent, and hear of each compaction."""
    shell_tool: str = "Bash"
    trap_variable: str = ""
    """Names a script that each of the host's shells runs first, where we can set a trap."""
    instructions: str = ""
    """The file that carries the guidance where a hook may not be heard."""

    other_hooks: tuple[str, ...] = ()
    """Patterns for the files in which the user's own hooks may be."""
    has_plugins: bool = False
    """Whether hooks also come from Claude Code's layers of settings and from its plugins."""
    switches: tuple[Switch, ...] = ()
    trust_file: str = ""
    """Where the host notes that the user trusts a hook, if it runs no others."""
    elsewhere: tuple[str, ...] = ()
    """Further files in which context-mode may be registered."""

    def for_project(self) -> "Host":
        return self._replace(variable="", former_server_file="", in_project={}, **self.in_project)
