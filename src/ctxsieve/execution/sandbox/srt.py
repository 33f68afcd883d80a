"""Confinement through Anthropic's sandbox-runtime, whose proxy lets listed domains through."""

import glob
import json
import os
import re
import sys

from ctxsieve.execution.sandbox.boundary import Access, Boundary
from ctxsieve.execution.sandbox.profile import Network

PROGRAM = "srt"
PACKAGE = "@anthropic-ai/sandbox-runtime"

_DOMAIN = re.compile(r"(?:(?:\*\.)?[\w-]+(?:\.[\w-]+)+|localhost|\[[\da-fA-F:]+\])(?::\d+)?")
"""srt refuses to start with a broader pattern, such as `*.com`."""


def settings_file(boundary: Boundary, network: Network) -> bytes:
    having = boundary.having
    writable = having(Access.WRITE)
    unwritable = having(Access.READ, inside=Access.WRITE)
    reopened = having(Access.READ, inside=Access.NONE) + having(Access.WRITE, inside=Access.NONE)
    return json.dumps(
        {
            "network": {
                "allowedDomains": list(filter(_DOMAIN.fullmatch, network.allowed)),
                "deniedDomains": list(network.denied),
                "allowAllUnixSockets": network.unix_sockets,
                "allowUnixSockets": network.socket_paths,
                "allowLocalBinding": network.local_binding,
                "allowMachLookup": network.services,
            },
            "allowPty": True,
            "filesystem": {
                "denyRead": list(map(glob.escape, having(Access.NONE))),
                "allowRead": list(map(glob.escape, reopened)),
                "allowWrite": writable,
                "denyWrite": unwritable + having(Access.NONE, inside=Access.WRITE),
            },
        }
    ).encode()


def sealing(boundary: Boundary, setpriv: str | None) -> list[str]:
    """Words to put before a command. On Linux, srt leaves a hidden folder empty but open."""
    if sys.platform != "linux" or not (folders := boundary.sealed()):
        return []
    script = 'until [ "$1" = -- ]; do chmod 0 "$1" 2>/dev/null; shift; done; shift; exec "$@"'
    words = ["/bin/sh", "-c", script, "sh", *folders, "--"]
    if setpriv and os.geteuid() == 0:  # Root may enter any folder.
        words += [setpriv, "--bounding-set=-all", "--"]
    return words
