"""Serves the tools over stdio."""

import asyncio
import gc
import itertools
import json
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, NoReturn

import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError
from pydantic import ValidationError

import ctxsieve_retrieval as library
from ctxsieve import __version__
from ctxsieve.base import callers
from ctxsieve.base.errors import UserError
from ctxsieve.base.settings import Settings
from ctxsieve.execution.jobs import Jobs
from ctxsieve.hosts import guidance
from ctxsieve.reports import stats
from ctxsieve.server.locator import Context, Locator
from ctxsieve.server.schema import schema_of
from ctxsieve.server.throttle import Throttle
from ctxsieve.server.tool import MAX_REPLY_BYTES, Call, Reply, Tool
from ctxsieve.server.tools import TOOLS
from ctxsieve.store import ledger
from ctxsieve.store.workspace import Workspace
from ctxsieve.text.budget import clip, size
from ctxsieve.text.secrets import masking_note

# Claude Code sends only a tool's name until the model asks for more, which costs a turn.
_ALWAYS_LOADED = ("ctx_search", "ctx_read")
_NAME_BYTES = 100
_log = logging.getLogger(__name__)


class _ToolServer(Server[Any]):
    """Advertises only tools, though it answers clients that list prompts or resources anyway.

    For a server that advertises resources, Claude Code adds 2 KB of its own tools to the prompt.
    """

    def get_capabilities(self, *args: Any, **kwargs: Any) -> types.ServerCapabilities:
        return types.ServerCapabilities(tools=super().get_capabilities(*args, **kwargs).tools)


def serve(workspace: Workspace, settings: Settings) -> NoReturn:
    """`settings` are those without the project's own file, for any other project."""
    if sys.platform == "win32":
        import numpy  # noqa: F401  Importing it while a thread reads stdin deadlocks there.

    logging.basicConfig(format="ctxsieve: %(message)s")
    jobs, locator = Jobs(workspace), Locator(workspace, settings)

    def leave(*_: object) -> NoReturn:
        # Threads are not awaited. A write that is cut short rolls back, and the inbox keeps it.
        jobs.close()
        os._exit(0)

    async def run() -> None:
        server = build_server(workspace.settings, locator, jobs)
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())
        jobs.close()
        locator.rest()
        callers.sweep(settings)
        leave()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, leave)
    gc.freeze()  # The collector would otherwise walk the SDK's many objects again and again.
    asyncio.run(run())
    leave()


def build_server(settings: Settings, locator: Locator, jobs: Jobs) -> Server[Any]:
    throttle = Throttle(settings.search_window_ms)
    tools = {tool.name: tool for tool in TOOLS}

    @cache
    def definitions() -> list[types.Tool]:
        return [_definition(tool, settings) for tool in TOOLS]

    @cache
    def account_for_definitions(ledger_file: Path, session: str) -> None:
        sent = [tool.model_dump(by_alias=True, exclude_none=True) for tool in definitions()]
        returned = size(json.dumps(sent, separators=(",", ":")) + guidance.SEARCH)
        ledger.record(ledger_file, session, stats.DEFINITIONS, returned=returned)

    async def list_tools(*_: object) -> types.ListToolsResult:
        if workspace := locator.settled:
            account_for_definitions(workspace.project.ledger, workspace.session)
            _start_background_work(workspace)
        return types.ListToolsResult(tools=definitions())

    async def call_tool(
        context: Context, asked: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if not (tool := tools.get(asked.name)):
            name = clip(asked.name, _NAME_BYTES)
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool {name}. Known: {', '.join(tools)}")
        if question := await locator.learn_roots(context, asked):
            return question
        try:
            workspace, reader, warning = locator.locate(context)
        except UserError as error:
            return _result(_bounded(str(error)), failed=True)
        _start_background_work(workspace)
        arguments = asked.arguments or {}
        with _reporting_progress(context, workspace):
            reply = await _run(tool, Call(workspace, jobs, throttle, reader), arguments)
        text = _bounded(warning + _with_masking_note(reply.text, str(arguments.get("maxBytes"))))
        sizes = {"stored": reply.stored, "baseline": reply.baseline}
        workspace.record(tool.name, size(text), reply.source, **sizes)
        return _result(text, failed=reply.failed)

    async def roots_changed(*_: object) -> None:
        locator.forget_roots()

    async def constant(result: Any, *_: object) -> Any:
        return result

    server = _ToolServer(
        "ctxsieve",
        version=__version__,
        instructions=guidance.SEARCH,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=partial(constant, types.ListPromptsResult(prompts=[])),
        on_list_resources=partial(constant, types.ListResourcesResult(resources=[])),
        on_list_resource_templates=partial(
            constant, types.ListResourceTemplatesResult(resource_templates=[])
        ),
    )
    server.add_notification_handler(
        "notifications/roots/list_changed", types.NotificationParams, roots_changed
    )
    return server


@contextmanager
def _reporting_progress(context: Context, workspace: Workspace) -> Iterator[None]:
    """Report every second, so that the client does not give up on a long call."""
    message, is_over = "running", False

    def advance(done: int, total: int) -> None:
        nonlocal message
        if is_over:  # A thread cannot be cancelled, so it is stopped here.
            raise UserError("cancelled")
        message = f"{done:,} of {total:,} files"

    async def report() -> None:
        for seconds in itertools.count(1):
            await asyncio.sleep(1)
            await context.session.report_progress(seconds, None, message)

    workspace.progress, heartbeat = advance, asyncio.create_task(report())
    try:
        yield
    finally:
        is_over = True
        heartbeat.cancel()


def _start_background_work(workspace: Workspace) -> None:
    if not workspace.shared.is_serving:
        workspace.shared.is_serving = True
        threading.Thread(target=_work, args=[workspace], daemon=True).start()


def _work(workspace: Workspace) -> None:
    from ctxsieve.server import background  # Importing the indexer would delay the handshake.

    background.work(workspace.seen_from(workspace.project, workspace.session))  # No call ends it.


def _definition(tool: Tool, settings: Settings) -> types.Tool:
    schema = schema_of(tool.params)
    if not settings.project_dir:
        schema["properties"].pop("project", None)
    annotations = types.ToolAnnotations(
        read_only_hint=tool.read_only or None,
        destructive_hint=None if tool.read_only else tool.destructive,
        open_world_hint=tool.open_world,
    )
    meta = {"anthropic/alwaysLoad": True, "anthropic/maxResultSizeChars": MAX_REPLY_BYTES}
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=schema,
        annotations=annotations,
        _meta=meta if tool.name in _ALWAYS_LOADED else None,
    )


async def _run(tool: Tool, call: Call, arguments: dict[str, Any]) -> Reply:
    try:
        given = {name: value for name, value in arguments.items() if value is not None}
        return await tool.run(call, tool.params.model_validate(given))
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
        return Reply(f"Invalid arguments (-32602). {'; '.join(faults)}", failed=True)
    except (UserError, library.StoreError, OSError) as error:
        return Reply(str(error), failed=True)
    except Exception as error:
        _log.exception("%s failed", tool.name)
        return Reply(f"{tool.name} failed inside ctxsieve: {error!r}", failed=True)


def _with_masking_note(text: str, budget: str) -> str:
    """Add a last line that explains the masks, if the reply shows any and has room for it."""
    note = masking_note(text)
    noted = text.removesuffix("\n") + f"\n{note}"
    return text if note in text or (budget.isdecimal() and size(noted) > int(budget)) else noted


def _result(text: str, *, failed: bool) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)


def _bounded(text: str) -> str:
    """Every reply leaves through here, as valid UTF-8 of bounded size."""
    note = "\n[The reply is cut here.]" if size(text) > MAX_REPLY_BYTES else ""
    return clip(text, MAX_REPLY_BYTES - len(note)) + note
