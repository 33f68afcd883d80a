"""Downloads from a loopback site. Names come from a stub resolver."""

import asyncio
import gzip
import itertools
import socket
import socketserver
import ssl
import subprocess
import threading
import time

import httpx2
import pytest

from ctxsieve.base.errors import UserError
from ctxsieve.base.settings import load_settings
from ctxsieve.web import download as downloading
from ctxsieve.web import guard


@pytest.fixture
def get(tmp_path):
    def run(url, seconds=30, **variables):
        async def resolver(host):
            return {"second.test": ["127.0.0.2"]}.get(host, ["127.0.0.1"])

        settings = load_settings({"HOME": str(tmp_path)} | variables)
        return asyncio.run(downloading.download(url, settings, resolver=resolver, seconds=seconds))

    return run


def test_connects_to_the_checked_address_under_the_name(get, site):
    site.add("/old", status=301, Location="new?a=1")
    site.add("/new?a=1", b"here")
    origin = f"docs.test:{site.server_port}"
    fetched = get(f"http://me:word@{origin}/old")
    assert (fetched.url, fetched.body) == (f"http://{origin}/new?a=1", b"here")
    assert [headers["Host"] for _, headers in site.requests] == [origin, origin]
    assert all(headers["Authorization"] for _, headers in site.requests)


def test_a_certificate_must_fit_the_name(get, site, tmp_path, monkeypatch):
    pem = tmp_path / "site.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=t -addext"
    arguments = ["subjectAltName=DNS:docs.test", "-keyout", pem, "-out", pem]
    subprocess.run([*request.split(), *arguments], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    site.socket = context.wrap_socket(site.socket, server_side=True)
    monkeypatch.setattr(downloading, "_trust", lambda: ssl.create_default_context(cafile=pem))
    site.add("/", b"safe")
    assert get(f"https://docs.test:{site.server_port}/").body == b"safe"
    with pytest.raises(UserError, match="mismatch"):
        get(f"https://other.test:{site.server_port}/")


def test_each_redirect_is_guarded(get, site, monkeypatch):
    # A loopback address plays the forbidden one, so that even a broken guard reaches nothing.
    monkeypatch.setitem(guard._NEVER, "forbidden", ("127.0.0.2",))
    onward = f"http://second.test:{site.server_port}/"
    with pytest.raises(UserError, match=r"second\.test .* is forbidden"):
        get(site.add("/a", status=302, Location=onward))
    with pytest.raises(UserError, match="only http"):
        get(site.add("/b", status=302, Location="file:///nothing"))


def test_strict_mode_refuses_loopback(get, site):
    with pytest.raises(UserError, match="CTX_FETCH_STRICT"):
        get(site.add("/", b"x"), CTX_FETCH_STRICT="1")
    assert not site.requests


@pytest.mark.parametrize(
    "url", ["file:///x", "docs.test/x", "http://", "http://[", "http://a:99999"]
)
def test_bad_addresses(get, url):
    with pytest.raises(UserError):
        get(url)


def test_limits_hold_while_streaming(get, site):
    megabyte = bytes(1 << 20)
    drip = (time.sleep(0.05) or b"x" for _ in itertools.count())
    bomb = itertools.repeat(gzip.compress(megabyte), 200)
    for url, seconds, cause in [
        (site.add("/endless", itertools.repeat(megabyte)), 30, "limit of 50 MiB"),
        (site.add("/bomb", bomb, Content_Encoding="gzip"), 30, "limit of 50 MiB"),
        (site.add("/drip", drip), 0.3, "timed out after 0.3 s"),
        (site.add("/loop", status=302, Location="/loop"), 30, "more than 5 redirects"),
    ]:
        with pytest.raises(UserError, match=cause):
            get(url, seconds)


def test_proxy_variables_are_honoured(get, site):
    site.add("http://docs.test/page", b"by proxy")
    assert get("http://docs.test/page", HTTP_PROXY=site.url).body == b"by proxy"
    variables = {"https_proxy": "proxy.test:3128", "NO_PROXY": "localhost, .inner.test"}
    urls = ("https://a.test", "https://a.inner.test:8443", "http://a.test")
    proxies = [downloading.proxy_for(httpx2.URL(url), variables) for url in urls]
    assert proxies == ["http://proxy.test:3128", None, None]


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_socks_proxy_is_honoured(get, site, scheme):
    asked = []

    class Socks(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(99)
            self.request.sendall(b"\5\0")
            asked.append(self.request.recv(99))
            self.request.sendall(b"\5\0\0\1" + bytes(6))
            with socket.create_connection(site.server_address) as onward:
                onward.sendall(self.request.recv(9999))
                self.request.sendall(onward.makefile("rb").read())

    site.add("/page", b"by socks")
    with socketserver.TCPServer(("127.0.0.1", 0), Socks) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        address = f"{scheme}://127.0.0.1:{proxy.server_address[1]}"
        assert get("http://docs.test/page", ALL_PROXY=address).body == b"by socks"
    assert b"docs.test" in asked[0]


def test_a_proxy_that_cannot_be_used_is_a_clear_error(get):
    with pytest.raises(UserError, match="proxy"):
        get("http://docs.test/page", ALL_PROXY="socks4://127.0.0.1:1")
