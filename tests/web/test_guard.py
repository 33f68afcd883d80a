"""The guard as a function, with a stub resolver. Nothing here opens a connection."""

import asyncio
import socket

import pytest

from ctxsieve.base.errors import UserError
from ctxsieve.web.guard import checked_addresses, refusal

NEVER = [
    *("169.254.169.254", "0.0.0.0", "0.1.2.3", "224.0.0.1", "255.255.255.255", "100.100.100.200"),
    *("::", "fe80::1%eth0", "ff02::1", "fd00:ec2::254"),
    *("::ffff:169.254.169.254", "64:ff9b::a9fe:a9fe", "2002:a9fe:a9fe::"),
]
PRIVATE = [
    "127.0.0.1",
    "10.0.0.1",
    "192.168.1.1",
    "100.64.0.1",
    "::1",
    "fc00::1",
    "::ffff:10.0.0.1",
]
PUBLIC = ["93.184.216.34", "2606:2800:220:1::1"]


def check(host, answers, *, strict=False, proxied=False):
    async def resolver(_):
        if not answers:
            raise socket.gaierror("unknown name")
        return answers

    return asyncio.run(checked_addresses(host, resolver, strict=strict, proxied=proxied))


@pytest.mark.parametrize(("strict", "refused"), [(False, NEVER), (True, NEVER + PRIVATE)])
def test_which_addresses_are_refused(strict, refused):
    assert [each for each in NEVER + PRIVATE + PUBLIC if refusal(each, strict=strict)] == refused


@pytest.mark.parametrize("proxied", [False, True])
def test_one_bad_answer_refuses_the_name(proxied):
    assert check("a.test", PUBLIC, proxied=proxied) == PUBLIC
    with pytest.raises(UserError, match="link-local"):
        check("a.test", [*PUBLIC, NEVER[0]], proxied=proxied)


def test_only_a_proxy_may_be_left_to_resolve_a_name():
    assert check("a.test", [], proxied=True) == []
    for options in ({}, {"proxied": True, "strict": True}):
        with pytest.raises(UserError, match=r"cannot resolve a\.test"):
            check("a.test", [], **options)
    with pytest.raises(UserError, match="metadata"):
        check("Metadata.Google.Internal.", [], proxied=True)
