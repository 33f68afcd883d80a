"""ctx_fetch_and_index: stores web pages as searchable text, and returns a digest of each."""

import asyncio
import hashlib
import importlib
import time
from collections.abc import Callable
from functools import partial
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field

from ctxsieve.base.budgets import WHOLE_BYTES
from ctxsieve.base.errors import UserError
from ctxsieve.execution.sandbox.hosts import profile_for
from ctxsieve.hosts.baseline import shown_by_host
from ctxsieve.policy.domains import host_name
from ctxsieve.policy.rules import load_rules
from ctxsieve.server.tool import Budget, Call, Params, Reply, tool
from ctxsieve.server.tools import running
from ctxsieve.store.condense import RawOutput, condense
from ctxsieve.store.reading import find
from ctxsieve.store.workspace import Workspace
from ctxsieve.text import plain
from ctxsieve.text.secrets import MARK, tag_of

MAX_REQUESTS = 50

_DAY_MS = 86_400_000
_LIST_BYTES = 8000  # The previews of a list share this.
_SHORT_PAGES_BYTES = 24_000
_LABEL_CHARACTERS = 200
_FOLLOW_UP = "the rest: ctx_read or ctx_search with that source"


class Request(Params):
    url: str
    source: str | None = None


class FetchAndIndex(Params):
    url: str | None = None
    source: str | None = Field(None, description="Label to search by")
    requests: Annotated[list[Request], running.records("url")] = Field([], max_length=MAX_REQUESTS)
    concurrency: int = Field(1, ge=1, le=8)
    force: bool = False
    ttl: int = Field(_DAY_MS, ge=0, description="ms to reuse a stored copy")
    max_bytes: Budget = None


@tool(open_world=True)
async def ctx_fetch_and_index(call: Call, params: FetchAndIndex) -> Reply:
    """Fetch a URL, or several `requests`, and store the text (HTML, PDF, Office as Markdown; no
    scripts are run) for ctx_search. Returns a preview.
    """
    if not params.requests and not params.url:
        raise UserError("give url, or requests: a list of {url, source}")
    requests = params.requests or [Request(url=params.url or "", source=params.source)]
    ttl = 0 if params.force else params.ttl
    slots = asyncio.Semaphore(params.concurrency)

    def budget_for(text: bytes) -> int | None:
        if len(requests) == 1:
            return params.max_bytes
        # A call to get the rest of a short page would cost more than the page.
        is_short = len(text) <= min(WHOLE_BYTES, _SHORT_PAGES_BYTES // len(requests))
        if is_short and not params.max_bytes:
            return None
        return running.share(params.max_bytes or _LIST_BYTES, len(requests))

    async def fetch_one(request: Request) -> Reply:
        label = _label(request)
        try:
            async with slots:
                return await _fetch(call.workspace, request.url.strip(), label, ttl, budget_for)
        except UserError as error:
            return Reply(plain.as_name(f"{label}: {error}"), failed=True)

    return running.combined(await asyncio.gather(*map(fetch_one, requests)))


async def _fetch(
    workspace: Workspace, url: str, label: str, ttl: int, budget_for: Callable[[bytes], int | None]
) -> Reply:
    def preview(text: bytes, status: str, name: str = "", *, is_new: bool) -> Reply:
        baseline = shown_by_host(len(text), platform=workspace.settings.platform)
        raw = RawOutput(text, label, status=status, baseline=baseline, name=name)
        shown = condense(
            workspace, raw, budget=budget_for(text), store=is_new, follow_up=_FOLLOW_UP
        )
        return Reply(shown.text, stored=shown.stored, baseline=baseline, source=label)

    def cached() -> Reply | None:
        source = find(workspace, label)
        if not source or not 0 <= (age := time.time() - source.created) * 1000 < ttl:
            return None
        status = f'cached {age / 60:,.0f} min ago; source "{label}"'
        return preview(source.text(), status, is_new=False)

    _check(workspace, url)
    if ttl and (reply := await asyncio.to_thread(cached)):
        return reply
    # The HTTP client is slow to import, which must delay neither the server's start nor its loop.
    await asyncio.to_thread(importlib.import_module, "ctxsieve.web.page")
    from ctxsieve.web.download import download
    from ctxsieve.web.page import to_page

    check_redirect = partial(_check, workspace, redirected_from=url)
    page = await asyncio.to_thread(to_page, await download(url, workspace.settings, check_redirect))
    status = "; ".join(["fetched", *page.notes, f'source "{label}"'])
    return await asyncio.to_thread(preview, page.text, status, page.name, is_new=True)


def _check(workspace: Workspace, url: str, redirected_from: str = "") -> None:
    """Refuse what the host's rules deny, or its sandbox keeps out of reach."""
    settings, project = workspace.settings, workspace.project
    load_rules(settings, project).check_fetch(url, redirected_from=redirected_from)
    if not (profile := profile_for(settings, project)) or not (host := host_name(url)):
        return
    address = urlsplit(url)
    try:
        port = address.port or (443 if address.scheme == "https" else 80)
    except ValueError as error:
        raise UserError(str(error)) from error
    if not profile.network.allows(host, port):
        raise UserError(
            f"refused: {host} is out of reach of the sandbox that {profile.origin} asks for. The "
            "user can allow it in the host's settings (Claude Code: sandbox.network.allowedDomains)"
        )


def _label(request: Request) -> str:
    """The label is also the cache's key, so a masked or shortened one gets a hash of the whole."""
    url = request.url.strip()
    given = f"{request.source}::{url}" if request.source else url
    label = " ".join(plain.as_name(given).split())[:_LABEL_CHARACTERS]
    if label == given:
        return label
    whole = given.encode(errors="replace")
    # A hash without a key would confirm a guess of the secret.
    has_secret = MARK.decode() in plain.as_name(given)
    return f"{label}#{(tag_of(whole) if has_secret else hashlib.sha256(whole).hexdigest())[:6]}"
