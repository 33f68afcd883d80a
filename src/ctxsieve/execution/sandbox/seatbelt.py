"""Confinement on macOS, through `sandbox-exec`."""

from ctxsieve.execution.sandbox.boundary import Access, Boundary
from ctxsieve.execution.sandbox.profile import Network

PROGRAM = "/usr/bin/sandbox-exec"

# Services that look up users and folders, and log. The others include those that start programs.
_BASE = """(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read* pseudo-tty user-preference-read)
(allow ipc-posix-sem ipc-posix-shm)
(allow signal process-info* (target same-sandbox))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.logd"))
(allow file-write-data file-ioctl
  (regex #"^/dev/(null|zero|ptmx|dtracehelper|stdout|stderr|fd/[0-9]+)$"))"""
_OPEN_NETWORK = """(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration")
  (global-name "com.apple.SecurityServer")
  (global-name "com.apple.trustd.agent"))"""
_UNIX_SOCKETS = """(allow system-socket (socket-domain AF_UNIX))
(allow network-bind (local unix-socket))
(allow network-outbound (remote unix-socket))"""
_RULES = {
    Access.WRITE: "(allow file-read-data file-write* (subpath {0}))",
    Access.READ: "(allow file-read-data (subpath {0})) (deny file-write* (subpath {0}))",
    Access.NONE: "(deny file-read-data file-write* (subpath {0}))",
}
_PINNED = "(deny file-write-unlink (literal {0}))"


def options(boundary: Boundary, network: Network) -> list[str]:
    """The last rule that matches decides. Paths are parameters, and so are never read as rules."""
    rules = [_BASE, _OPEN_NETWORK * network.is_open, _UNIX_SOCKETS * network.unix_sockets]
    parameters = []
    forms = [(path, _RULES[access]) for path, access in boundary.paths.items()]
    for number, (path, form) in enumerate([*forms, *((each, _PINNED) for each in boundary.pinned)]):
        parameters += ["-D", f"P{number}={path}"]
        rules.append(form.format(f'(param "P{number}")'))
    return [*parameters, "-p", "\n".join(filter(None, rules))]
