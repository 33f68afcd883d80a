"""Decides which addresses may be fetched."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from ctxsieve.base.errors import UserError

Resolver = Callable[[str], Awaitable[list[str]]]

_METADATA_NAMES = ("metadata", "metadata.google.internal", "metadata.goog", "instance-data")
_NEVER = {
    "link-local": ("169.254.0.0/16", "fe80::/10"),
    "multicast or reserved": ("224.0.0.0/3", "ff00::/8"),
    "unspecified": ("0.0.0.0/8", "::/128"),
    # These are the addresses at Alibaba, Azure, Oracle, AWS and Google.
    "cloud metadata": (
        *("100.100.100.200", "168.63.129.16", "192.0.0.192"),
        *("fd00:ec2::/32", "fd20:ce::254"),
    ),
}
_CARRY_IPV4 = ("::ffff:0:0/96", "64:ff9b::/96", "::/96")
_PROXIED_LOOKUP_SECONDS = 2  # Behind a proxy there is often no name server to answer.


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


async def checked_addresses(
    host: str, resolver: Resolver, *, strict: bool, proxied: bool
) -> list[str]:
    """Returns the host's addresses if all are allowed, or none if only the proxy can find it."""
    if host.lower().rstrip(".") in _METADATA_NAMES:
        raise UserError(f"refused: {host} is a cloud metadata service")
    try:
        async with asyncio.timeout(_PROXIED_LOOKUP_SECONDS if proxied else None):
            addresses = await resolver(host)
    except (OSError, UnicodeError) as error:
        if proxied and not strict:
            return []
        raise UserError(f"cannot resolve {host}: {error}") from error
    for address in addresses:
        if kind := refusal(address, strict=strict):
            subject = host if host == address else f"{host} ({address})"
            raise UserError(f"refused: the address of {subject} is {kind}")
    return addresses


def refusal(address: str, *, strict: bool) -> str | None:
    """Returns what is wrong with an IP address, if anything."""
    ip = _unwrapped(ip_address(address))
    for kind, networks in _NEVER.items():
        if any(ip in ip_network(network) for network in networks):
            return kind
    if strict and not ip.is_global:
        return "private or loopback, and CTX_FETCH_STRICT is on"
    return None


def _unwrapped(ip: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """Returns the IPv4 address that an IPv6 one stands for."""
    if isinstance(ip, IPv4Address) or ip.is_loopback:
        return ip
    if any(ip in ip_network(network) for network in _CARRY_IPV4):
        return IPv4Address(ip.packed[-4:])
    return ip.sixtofour or ip
