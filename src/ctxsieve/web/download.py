"""GET with the guard on every hop, and with size and time capped while the body streams."""

import asyncio
import io
import re
import ssl
import urllib.request
from collections.abc import Callable, Mapping
from contextlib import suppress
from email.message import Message
from functools import cache
from typing import NamedTuple

import httpx2
import socksio

from ctxsieve import __version__
from ctxsieve.base.errors import UserError
from ctxsieve.base.settings import Settings
from ctxsieve.web import guard

MAX_BODY_BYTES = 50 << 20
MAX_REDIRECTS = 5
MAX_SECONDS = 30

_ERROR_BODY_BYTES = 1 << 18
_CONNECT_SECONDS = 10  # This leaves time to try a host's other addresses.
_HEADERS = {
    "User-Agent": f"ctxsieve/{__version__}",
    "Accept": "text/markdown, text/html;q=0.9, */*;q=0.9",
}


class Download(NamedTuple):
    url: str
    """The redirects led to this address."""
    status: int
    reason: str
    content_type: str
    body: bytes
    file_name: str = ""
    """The server suggests this name for saving it."""


async def download(
    url: str,
    settings: Settings,
    check_redirect: Callable[[str], None] = lambda url: None,
    resolver: guard.Resolver = guard.resolve,
    seconds: float = MAX_SECONDS,
) -> Download:
    try:
        target = httpx2.URL(url.strip())
        async with asyncio.timeout(seconds):
            for _ in range(MAX_REDIRECTS + 1):
                result = await _hop(target, settings, resolver)
                if isinstance(result, Download):
                    return result
                check_redirect(str(target := result))
    except TimeoutError as error:
        raise UserError(f"timed out after {seconds:g} s") from error
    except (httpx2.HTTPError, httpx2.InvalidURL, socksio.SOCKSError, ValueError) as error:
        raise UserError(f"{type(error).__name__}: {error}") from error
    raise UserError(f"more than {MAX_REDIRECTS} redirects")


def proxy_for(url: httpx2.URL, environ: Mapping[str, str]) -> str | None:
    def variable(kind: str) -> str:
        return environ.get(f"{kind}_proxy") or environ.get(f"{kind.upper()}_PROXY", "")

    proxy = variable(url.scheme) or variable("all")
    exempt = urllib.request.proxy_bypass_environment  # type: ignore[attr-defined]
    if not proxy or exempt(url.netloc.decode(), {"no": variable("no")}):
        return None
    proxy = re.sub("^socks://", "socks5://", proxy)  # GNOME's settings spell it so.
    return proxy if "://" in proxy else f"http://{proxy}"


async def _hop(
    url: httpx2.URL, settings: Settings, resolver: guard.Resolver
) -> Download | httpx2.URL:
    """Returns the answer to one request, or where it redirects to."""
    if url.scheme not in ("http", "https") or not url.host:
        raise UserError("refused: only http:// and https:// addresses are fetched")
    if (url.port or 0) > 65_535:
        raise UserError(f"there is no port {url.port}")
    host = url.raw_host.decode()
    proxy = proxy_for(url, settings.environ)
    addresses = await guard.checked_addresses(
        host, resolver, strict=settings.fetch_strict, proxied=bool(proxy)
    )
    # Connecting by address leaves no second lookup that could answer differently.
    *first, last = [url] if proxy else [url.copy_with(host=address) for address in addresses]
    # A client for each hop, as a pool would reuse a connection verified for another name.
    uses_tls = url.scheme == "https" or bool(proxy)  # Loading the certificates takes 18 ms.
    trust = await asyncio.to_thread(_trust) if uses_tls else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    async with httpx2.AsyncClient(
        headers=_HEADERS | {"Host": url.netloc.decode()},
        proxy=proxy,
        verify=trust,
        timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
        trust_env=False,
    ) as client:
        for route in first:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                return await _get(client, route, url)
        return await _get(client, last, url)


async def _get(
    client: httpx2.AsyncClient, route: httpx2.URL, url: httpx2.URL
) -> Download | httpx2.URL:
    naming = {} if route is url else {"sni_hostname": url.raw_host.decode()}
    async with client.stream("GET", route, extensions=naming) as response:
        if response.has_redirect_location:
            return url.join(response.headers["Location"])
        body = io.BytesIO()
        async for chunk in response.aiter_bytes():
            body.write(chunk)
            if body.tell() > _ERROR_BODY_BYTES and not response.is_success:
                break
            if body.tell() > MAX_BODY_BYTES:
                raise UserError(f"the body is over the limit of {MAX_BODY_BYTES >> 20} MiB")
        address = str(url.copy_with(userinfo=b""))
        content_type = response.headers.get("Content-Type", "")
        status, reason = response.status_code, response.reason_phrase
        disposition = Message()
        disposition["Content-Disposition"] = response.headers.get("Content-Disposition", "")
        name = disposition.get_filename("")
        return Download(address, status, reason, content_type, body.getvalue(), name)


@cache
def _trust() -> ssl.SSLContext:
    """Returns the system's certificates, or those of SSL_CERT_FILE."""
    return httpx2.create_ssl_context()
