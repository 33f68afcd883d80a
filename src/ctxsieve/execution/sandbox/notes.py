"""Tells the reader when a run may have failed on the boundary, and not on a fault of its own."""

import os
import re
import shlex
import sys
from collections import deque
from collections.abc import Iterator

from ctxsieve.execution.sandbox import srt
from ctxsieve.execution.sandbox.boundary import Access
from ctxsieve.execution.sandbox.confinement import Sandbox
from ctxsieve.execution.sandbox.placeholders import checkout_around
from ctxsieve.text.budget import clip
from ctxsieve.text.long import LongText

START = (
    "On Linux it needs unprivileged user namespaces, which Ubuntu grants by an AppArmor profile."
)

_INCOMPLETE = (
    "[Sandbox: Git's checkout is INCOMPLETE, as it may not change these files here. To finish, run "
    "outside the sandbox `git checkout HEAD -- FILE` for each, or delete one that HEAD lacks: {}]"
)
_SCANNED_BYTES = 1 << 18  # So much is scanned at each end of the output.
_BRIEF_BYTES = 3000  # A longer success is more likely to quote an error than to have met one.
_PATHS_BYTES = 120
# These patterns find error messages in output that has been put in lower case.
_NOT_STARTED = rb"\A(?:\[stderr\]\n)?(?:bwrap|sandbox-exec): "
_READ_ONLY = rb"read-only file system|\berofs|resource busy|\bebusy"
_DENIED = rb"permission denied|\beacces\b|access to the path .{0,300} is denied"
_NOT_PERMITTED = rb"operation not permitted|\beperm\b"
_NOT_REGULAR = rb"can only add regular files|unsupported file type"
_OCCUPIED = rb"file exists|\beexist|is a directory|\beisdir"
_OFFLINE = (
    rb"network is unreachable|enetunreach|connection refused|econnrefused|eai_again"
    rb"|\benotfound|name resolution|(?:resolve|resolving) (?:host|proxy|')|no such host"
    rb"|(?:failed to|could ?n.t|cannot|unable to) connect|name or service not known"
    rb"|nodename nor servname|tunnel (?:connection )?failed|blocked by network allowlist"
)
_LEFT_BY_GIT = re.compile(
    rb"(?m)^(?:error|warning|fatal): (?:unable to (?:unlink(?: old)?|create file)"
    rb"|cannot create directory at) '?(.+?)'?: [A-Z]"
)
_USES_NETWORK = re.compile(r"://|\b(?:curl|wget|nc|ping|dig|ssh)\b")


def note(
    sandbox: Sandbox, code: str, output: bytes | LongText, *, failed: bool, complained: bool
) -> str:
    """Returns a line on the limits that `output` shows signs of, or nothing.

    A script may go on after an error and end well, so one that `complained` on stderr counts too,
    and so does a brief one, which may have sent that to stdout.
    """
    output = b"".join(deque(LongText.of(output), maxlen=2))  # Of a long text, this is the end.
    sample = output[:_SCANNED_BYTES] + output[max(_SCANNED_BYTES, len(output) - _SCANNED_BYTES) :]
    errors = sample.lower() if failed or complained or len(output) < _BRIEF_BYTES else b""
    if failed and re.match(_NOT_STARTED, errors):
        return f"[Sandbox: it could not start this, and nothing was run. {START}]"
    if unchanged := _left_by_git(sandbox, sample):
        return _INCOMPLETE.format(shlex.join(unchanged))
    is_silent = failed and not output.strip()  # `curl -s` fails without a word.
    limits = list(_limits_met(sandbox, errors, is_silent and bool(_USES_NETWORK.search(code))))
    names = (path.rpartition("/")[2] for path in sandbox.placeholders.paths)
    listed = list(dict.fromkeys(name for name in names if os.fsencode(name) in sample))
    # A name or two are more likely a mention than a listing.
    if len(listed) > 2 or (listed and re.search(_OCCUPIED, errors)):
        limits.append(f"its empty placeholders are not in the project: {' '.join(listed)}")
    return f"[Sandbox ({sandbox.profile.origin}): {'; '.join(limits)}.]" if limits else ""


def note_on_running(sandbox: Sandbox) -> str:
    """Warns that a running job's ports are closed, before the reader spends a call on them."""
    if sandbox.profile.network.is_open or shares_ports(sandbox):
        return ""
    return f"[Sandbox: {_ports(sandbox)}.]"


def shares_ports(sandbox: Sandbox) -> bool:
    """On Linux each run has a loopback of its own. On macOS it has the machine's, or none."""
    return sys.platform == "darwin" and sandbox.network.local_binding


def _ports(sandbox: Sandbox) -> str:
    if sys.platform == "linux":
        return "other calls cannot connect to this job, so test a server in its own call"
    if sandbox.network.is_open or sandbox.network.local_binding:
        return "local ports are open"
    return "ports open only if the user sets sandbox.network.allowLocalBinding for Claude Code"


def _left_by_git(sandbox: Sandbox, output: bytes) -> list[str]:
    """Returns the guarded files that Git has failed to update. It exits with 0 all the same."""
    top = checkout_around(sandbox.workdir)
    names = dict.fromkeys(map(os.fsdecode, _LEFT_BY_GIT.findall(output)))
    return [name for name in names if sandbox.boundary.access(f"{top}/{name}") is not Access.WRITE]


def _limits_met(sandbox: Sandbox, errors: bytes, seems_offline: bool) -> Iterator[str]:
    """Yields the limits that would explain the error messages."""
    # macOS reports every limit as "not permitted", and Linux a blocked socket.
    is_barred = re.search(_NOT_PERMITTED, errors)
    is_denied = is_barred or re.search(_DENIED, errors)
    if is_denied or re.search(_READ_ONLY, errors):
        folders = clip(", ".join(sandbox.boundary.writable), _PATHS_BYTES)
        others = f"and {folders} are writable, without settings, hooks and denied paths"
        yield f"only $TMPDIR {others if folders else 'is writable'}"
    if is_denied:
        yield "denied paths, credentials and ctxsieve's store cannot be read"
    if re.search(_NOT_REGULAR, errors):
        yield "a denied file looks changed to Git, but is not: add other files by name"
    if is_barred:
        yield "Unix sockets are blocked"
    if not sandbox.network.is_open and (seems_offline or re.search(_OFFLINE, errors)):
        yield from (network(sandbox), _ports(sandbox))
    elif is_barred and sys.platform == "darwin":
        yield _ports(sandbox)
    if b"no such process" in errors:
        yield "other calls' processes are out of reach, but for a job's Stop command"


def network(sandbox: Sandbox) -> str:
    settings = sandbox.profile.network
    if settings.is_open:
        return "the network is open"
    if sandbox.srt:
        return f"the network is limited to {clip(', '.join(settings.allowed), _PATHS_BYTES)}"
    if settings.allowed:
        return (
            f"code has no network, even to allowed domains, until the user installs {srt.PACKAGE}"
        )
    return "code has no network"
