"""All that is particular to one host, as plain data. `records.py` fills it in for each.

A file's name is relative to the host's folder, unless it starts with `~` (the home folder), `./`
(the project), `{config}` or `{apps}` (where this system keeps the settings of programs).
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ctxsieve.hosts.dialects import Dialect


class Host(NamedTuple):
    id: str
    name: str
    folder: str
    variable: str = ""
    """If this variable is set, it names a folder that takes the place of `folder`."""
    executable: str = ""
    """It is given only if it differs from `id`."""
    tested: bool = True
    """Whether the tests run the real client."""
    in_project: Mapping[str, Any] = {}
    """These fields differ in an install for one project. Without any, there is no such install."""

    syntax: str = "JSON5"
    """The host reads this in its `.json` files. Others read `JSON` or `JSON with comments`."""
    server_file: str = "mcp.json"
    former_server_file: str = ""
    """Older versions of the host read this file, so it is kept up to date where it exists."""
    server_key: str = "mcpServers"
    server_fields: Mapping[str, Any] = {}
    """The server's entry holds these besides its command and environment."""
    variables_key: str = "env"
    joins_arguments: bool = False
    """Whether the entry's `command` is a list that holds the arguments too."""
    twin: str = ""
    """This other host reads the same entry."""
    starts_in_project: bool = True
    """If not, the folder that the server is started in says nothing about the project."""
    server_variables: Mapping[str, str] = {}
    can_cancel: bool = True
    """Whether its user can stop a call of ours. If not, every call needs a time limit."""

    hooks_file: str = ""
    layout: str = "nested"
    """This names the shape of `hooks_file`, or the JavaScript shim that it holds."""
    manifest: str = ""
    """The host wants this file beside the shim."""
    grants: tuple[str, ...] = ()
    """The shim runs only if these keys of `server_file` are true."""
    needs_trust: bool = False
    """Whether the host runs a hook only once the user has marked it as trusted."""
    dialect: Dialect = Dialect()
    events: Mapping[str, str] = {}
    """We register a hook for each of these events, with its matcher."""
    listens: tuple[str, ...] = ("start", "tool")
    """At these kinds of event, a hook can add to what the model reads."""
    condenses: tuple[str, ...] = ()
    names_readers: bool = False
    """Whether its hooks can tell a subagent from the main agent, and hear of each compaction."""
    shell_tool: str = "Bash"
    instructions: str = ""
    """This file carries the guidance, where the model may not hear a hook."""

    elsewhere: tuple[str, ...] = ()
    """The host reads settings, servers or hooks from these files too. Earlier ones overrule."""
    hook_patterns: tuple[str, ...] = ()
    """The user's own hooks may also be in the files that match these patterns."""

    @property
    def program(self) -> str:
        return self.executable or self.id

    @property
    def is_claude(self) -> bool:
        """Only Claude Code has layers of settings, plugins, and a shell that takes our trap."""
        return self.id == "claude-code"

    def for_project(self) -> "Host":
        return self._replace(variable="", former_server_file="", in_project={}, **self.in_project)
