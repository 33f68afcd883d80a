"""What a host's settings ask of a sandbox, in one form for all hosts."""

from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.policy.paths import PathRule


class Network(NamedTuple):
    is_open: bool = False
    allowed: tuple[str, ...] = ()
    """Each is a name, `*.` and a name, or `*`, and may end in `:` and a port."""
    denied: tuple[str, ...] = ()
    unix_sockets: bool = False
    """Whether all of them can be used. The fields below count only on macOS, as in the host."""
    socket_paths: tuple[str, ...] = ()
    local_binding: bool = False
    services: tuple[str, ...] = ()
    """Names of Mach services, which may end in `*`."""

    def allows(self, host: str, port: int) -> bool:
        def is_listed(domains: tuple[str, ...]) -> bool:
            name = f"[{host}]" if ":" in host else host.lower().rstrip(".")
            patterns = (domain.lower().removesuffix(f":{port}") for domain in domains)
            return any(
                each in ("*", name) or (each.startswith("*.") and name.endswith(each[1:]))
                for each in patterns
            )

        return self.is_open or (is_listed(self.allowed) and not is_listed(self.denied))


class Needs(NamedTuple):
    variables: tuple[str, ...] = ()
    """They name folders, and are pointed into the temporary one."""
    shared_folders: tuple[str, ...] = ()
    """All users of the machine can write to these fixed places."""


class Profile(NamedTuple):
    origin: str
    """This names the setting that asks for a sandbox, and its file."""
    writes_project: bool = True
    added: tuple[Path, ...] = ()
    """The agent works in these folders too, so their settings are guarded as the project's are."""
    writable: tuple[Path, ...] = ()
    unwritable: tuple[PathRule, ...] = ()
    unreadable: tuple[PathRule, ...] = ()
    readable: tuple[Path, ...] = ()
    """Exceptions within what is `unreadable`."""
    guarded: tuple[str, ...] = ()
    """These further names in the project may be neither changed nor made."""
    secrets: tuple[str, ...] = ()
    """Variables to leave out of the environment."""
    network: Network = Network()

    def unavailable(self, why: str) -> UserError:
        return UserError(
            f"Nothing was run: {self.origin} asks for a sandbox, but {why}, "
            'or have the user set ctxsieve\'s `sandbox` to "off".'
        )
