"""ctx_fetch_and_index: stores web pages as searchable text, and returns a digest of each."""

import asyncio
import hashlib
import importlib
import time
from typing import Annotated

from pydantic import Field

from ctxsieve.base.errors import UserError
from ctxsieve.digest import WHOLE_BYTES, digest
from ctxsieve.hosts.baseline import shown_by_host
from ctxsieve.server.tool import Budget, Call, Params, Reply, Tool
from ctxsieve.server.tools import running
from ctxsieve.store.workspace import Workspace
from ctxsieve.text import plain

MAX_REQUESTS = 50

_DAY_MS = 86_400_000
_LIST_BYTES = 8000  # for the previews of a list together
_LABEL_CHARACTERS = 200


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


async def run(call: Call, params: FetchAndIndex) -> Reply:
    requests = params.requests
    if not requests and not params.url:
        raise UserError("give url, or requests: a list of {url, source}")
    requests = requests or [Request(url=params.url or "", source=params.source)]
    budget = params.max_bytes
    if len(requests) > 1:
        budget = running.share(budget or _LIST_BYTES, len(requests))
    ttl = 0 if params.force else params.ttl
    slots = asyncio.Semaphore(params.concurrency)

    async def fetch_one(request: Request) -> Reply:
        label = _label(request)
        try:
            async with slots:
                return await _fetch(call.workspace, request.url, label, ttl, budget)
        except UserError as error:
            return Reply(plain.from_string(f"{label}: {error}").decode(), failed=True)

    with running.heartbeat(call):
        return running.combined(await asyncio.gather(*map(fetch_one, requests)))


async def _fetch(workspace: Workspace, url: str, label: str, ttl: int, budget: int | None) -> Reply:
    def preview(content: bytes, status: str, name: str | None = None) -> Reply:
        """With a `name`, the content is new."""
        if name is not None:
            workspace.deposit(label, content, name)
        whole = f'{status}; source "{label}"\n'
        if len(content) <= (budget - len(whole.encode()) if budget else WHOLE_BYTES):
            shown = whole + content.decode()
        else:
            size = budget or workspace.settings.digest_bytes
            shown = digest(content, budget=size, label=label, status=status)
        stored = 0 if name is None else len(content)
        return Reply(shown, stored=stored, baseline=shown_by_host(len(content)))

    def cached() -> Reply | None:
        from ctxsieve.store.upkeep import stored_source

        source = stored_source(workspace, label)
        if not source or (age := time.time() - source.created) * 1000 >= ttl:
            return None
        return preview(workspace.index.read(label), f"cached {age / 60:,.0f} min ago")

    if ttl and (reply := await asyncio.to_thread(cached)):
        return reply
    await asyncio.to_thread(importlib.import_module, "ctxsieve.web.page")  # would stall the loop
    from ctxsieve.web.download import download
    from ctxsieve.web.page import to_page

    fetched = await download(url, workspace.settings)
    page = await asyncio.to_thread(to_page, fetched)
    return await asyncio.to_thread(preview, page.text, "fetched", page.name)


def _label(request: Request) -> str:
    """The label is also the cache's key, so a masked or shortened one gets a hash of the whole."""
    url = request.url.strip()
    given = f"{request.source}::{url}" if request.source else url
    label = " ".join(plain.from_string(given).decode().split())[:_LABEL_CHARACTERS]
    if label == given:
        return label
    return f"{label}#{hashlib.sha256(given.encode(errors='replace')).hexdigest()[:6]}"


TOOL = Tool(
    "ctx_fetch_and_index",
    "Fetch a URL, or several `requests`, and store the text (HTML as Markdown) for ctx_search. "
    "Returns a preview.",
    FetchAndIndex,
    run,
    open_world=True,
)
