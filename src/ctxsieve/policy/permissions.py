"""The one parser of the permission rules in hosts' settings, such as `Bash(git push *)`."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from ctxsieve.hosts.settings import SettingsFile, member, read_settings, strings

Verdict = Literal["deny", "ask", "allow"]

_VERDICTS: tuple[Verdict, ...] = ("deny", "ask", "allow")


class Permission(NamedTuple):
    source: SettingsFile
    verdict: Verdict
    text: str
    tool: str
    specifier: str
    """This is empty for a rule that covers every use of the tool."""

    def is_for(self, tool: str) -> bool:
        """Only a rule that restricts may name its tools with a wildcard."""
        if "*" in self.tool and self.verdict != "allow":
            return fnmatchcase(tool, self.tool)
        return self.tool == tool


def read_permissions(source: SettingsFile) -> Iterator[Permission]:
    table = read_settings(source.file, guarding="deny")
    for verdict in _VERDICTS:
        for text in map(str.strip, strings(member(table, "permissions", verdict))):
            tool, opening, rest = text.partition("(")
            if rest.endswith(")") or not opening:
                specifier = rest[:-1].strip()
                yield Permission(source, verdict, text, tool, "" if specifier == "*" else specifier)
