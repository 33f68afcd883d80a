"""Confinement on Linux."""

import errno
import os
import platform
import socket
import struct
from pathlib import Path

from ctxsieve.base.errors import UserError
from ctxsieve.execution.sandbox.boundary import Access, Boundary
from ctxsieve.execution.sandbox.profile import Network

# For each processor: how the kernel's audit names it, and the number of socket().
_PROCESSORS = {"x86_64": (0xC000003E, 41), "aarch64": (0xC00000B7, 198)}
_IO_URING_SETUP = 425
_FIRST_X32_CALL = 0x40000000


def options(boundary: Boundary, network: Network, cwd: Path) -> list[str]:
    words = ["--unshare-all", "--unshare-user", "--cap-drop", "ALL"]
    if network.is_open:
        words.append("--share-net")
    words += ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    # A mount point cannot be renamed even when a later mount lies over it. Left on top, it would
    # also stop files from being renamed into it and out of it.
    for folder in boundary.pinned:
        words += ["--ro-bind-try", folder, folder]
    emptied, sealed = [], set(boundary.sealed())
    for path, access in boundary.paths.items():
        if access is not Access.NONE:
            words += ["--bind-try" if access is Access.WRITE else "--ro-bind-try", path, path]
        elif os.path.isdir(path):
            words += ["--perms", "0000" if path in sealed else "0111", "--tmpfs", path]
            emptied += ["--remount-ro", path]
        else:
            words += ["--ro-bind", os.devnull, path]  # Devices do not open on such a mount.
    return [*words, *emptied, "--chdir", str(cwd)]


def socket_filter() -> int:
    """Returns a pipe with a seccomp program that refuses the sockets which no namespace confines.

    Through a Unix socket, Docker or the desktop's session bus would run anything for the asking.
    """
    if platform.machine() not in _PROCESSORS:
        raise UserError(
            f"the sandbox cannot block Unix sockets on {platform.machine()}: "
            "set sandbox.network.allowAllUnixSockets in the host's settings"
        )
    processor, socket_call = _PROCESSORS[platform.machine()]
    load, if_equal, if_at_least, give = 0x20, 0x15, 0x35, 0x06
    allow, fail = 0x7FFF0000, 0x00050000
    # Each step has the number of steps to skip if its test holds, and if it does not.
    steps = [
        (load, 0, 0, 4),  # Load the processor's name.
        (if_equal, 0, 9, processor),
        (load, 0, 0, 0),  # Load the number of the call.
        (if_at_least, 7, 0, _FIRST_X32_CALL),
        (if_equal, 6, 0, _IO_URING_SETUP),  # It can make sockets too.
        (if_equal, 0, 3, socket_call),
        (load, 0, 0, 16),  # Load the first argument.
        (if_equal, 2, 0, socket.AF_UNIX),
        (if_equal, 1, 0, socket.AF_VSOCK),
        (give, 0, 0, allow),
        (give, 0, 0, fail | errno.EPERM),
        (give, 0, 0, fail | errno.ENOSYS),
    ]
    reading, writing = os.pipe()
    with open(writing, "wb") as pipe:
        pipe.writelines(struct.pack("=HBBI", *step) for step in steps)
    return reading
