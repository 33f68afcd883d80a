"""Confinement on macOS, through `sandbox-exec`."""

import os
import unicodedata

from ctxsieve.execution.sandbox.boundary import Access, Boundary
from ctxsieve.execution.sandbox.profile import Network

PROGRAM = "/usr/bin/sandbox-exec"

# mktemp, xcrun and Foundation ask the system for the user's temporary and cache folders, whatever
# TMPDIR says. This variable moves them into subfolders. The folders themselves must stay closed,
# because xcrun's cache there decides which program `git` is outside the sandbox.
VARIABLES = {"DIRHELPER_USER_DIR_SUFFIX": "ctxsieve"}
_TEMPORARY_FOLDER, _CACHE_FOLDER = 65537, 65538  # confstr knows them by these numbers.

# The services look up users, folders and preferences, and log. Others could start programs.
# A terminal opens only if this sandbox has made it. bash 3.2 puts here-documents in /var/tmp.
_BASE = """(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read* pseudo-tty user-preference-read)
(allow ipc-posix-sem ipc-posix-shm)
(allow sysctl-write (sysctl-name "kern.grade_cputype" "kern.tcsm_enable"))
(allow signal process-info* (target same-sandbox))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.cfprefsd.daemon")
  (global-name "com.apple.cfprefsd.agent")
  (global-name "com.apple.PowerManagement.control")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.logd"))
(allow file-write-data file-ioctl
  (regex #"^/dev/(null|zero|ptmx|tty|dtracehelper|stdout|stderr|fd/[0-9]+)$"))
(allow file-write* file-ioctl
  (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
(allow file-write* (literal "/private/var/tmp") (regex #"^/private/var/tmp/sh-thd[^/]*$"))
(allow system-socket (socket-domain AF_UNIX))"""
# F_MAKECOMPRESSED and F_TRANSFEREXTENTS change a file through a read-only descriptor.
_LAST = "(deny system-fcntl (fcntl-command 80 110))"
_OPEN_NETWORK = """(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration")
  (global-name "com.apple.SecurityServer")
  (global-name "com.apple.trustd.agent"))"""
# "localhost" does not match Java's ::ffff:127.0.0.1, so a socket may be bound to any address.
_LOOPBACK = """(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))"""
_SOCKETS = """(allow network-bind (local unix-socket (subpath {0})))
(allow network-outbound (remote unix-socket (subpath {0})))"""
_RULES = {
    Access.WRITE: "(allow file-read-data file-write* (subpath {0}))",
    Access.READ: "(allow file-read-data (subpath {0})) (deny file-write* (subpath {0}))",
    Access.NONE: "(deny file-read-data file-write* (subpath {0}))",
}
_PINNED = "(deny file-write-unlink (literal {0}))"
_SERVICE = "(allow mach-lookup (global-name {0}))"
_SERVICES = "(allow mach-lookup (global-name-prefix {0}))"


def user_folders() -> list[str]:
    """Returns the temporary folder and the cache folder that `VARIABLES` lead to."""
    folders = (os.confstr(number) or "/tmp" for number in (_TEMPORARY_FOLDER, _CACHE_FOLDER))
    return [os.path.join(os.path.realpath(each), *VARIABLES.values()) for each in folders]


def options(boundary: Boundary, network: Network) -> list[str]:
    """The last rule that matches decides. Paths are parameters, and so are never read as rules."""
    rules = [_BASE]
    if network.is_open:
        rules.append(_OPEN_NETWORK)
    elif network.local_binding:
        rules.append(_LOOPBACK)
    paths = boundary.paths.items()
    forms = [
        *((name, _RULES[access]) for path, access in paths for name in _spellings(path)),
        *((path, _PINNED) for path in boundary.pinned),
        *((path, _SOCKETS) for path in (["/"] if network.unix_sockets else network.socket_paths)),
        *((name.rstrip("*"), _SERVICES if "*" in name else _SERVICE) for name in network.services),
    ]
    parameters = []
    for number, (value, form) in enumerate(forms):
        parameters += ["-D", f"P{number}={value}"]
        rules.append(form.format(f'(param "P{number}")'))
    return [*parameters, "-p", "\n".join([*rules, _LAST])]


def _spellings(path: str) -> list[str]:
    """An accent can be written in one piece or two, and the disk may have it either way."""
    return sorted({path, unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path)})
