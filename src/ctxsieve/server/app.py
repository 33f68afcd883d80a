"""Serves the tools over stdio."""

import asyncio
import gc
import json
import logging
import os
import signal
import sys
from contextlib import suppress
from functools import cache
from typing import Any, NoReturn

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from ctxsieve import __version__
from ctxsieve.base.errors import UserError
from ctxsieve.execution import Jobs
from ctxsieve.reports import stats
from ctxsieve.server.schema import schema_of
from ctxsieve.server.throttle import Throttle
from ctxsieve.server.tool import MAX_REPLY_BYTES, Call, Reply, Tool
from ctxsieve.server.tools import TOOLS
from ctxsieve.store import chores, ledger
from ctxsieve.store.workspace import Workspace

INSTRUCTIONS = (
    "Large output is stored whole and comes back as a digest whose gaps give line ranges."
    " Get more with ctx_search or ctx_read instead of running the command again."
)

Context = ServerRequestContext[Any, Any]
_log = logging.getLogger(__name__)


def serve(workspace: Workspace) -> NoReturn:
    if sys.platform == "win32":
        import numpy  # noqa: F401  Importing it while a thread reads stdin deadlocks there.

    jobs = Jobs(workspace)

    def leave(*_: object) -> NoReturn:
        # No waiting for threads: a write that is cut short rolls back, and the inbox keeps it.
        jobs.close()
        os._exit(0)

    async def run() -> None:
        server = build_server(workspace, jobs)
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())
        jobs.close()
        workspace.rest()
        leave()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, leave)
    gc.freeze()  # the SDK's many objects would otherwise be walked again and again while indexing
    asyncio.run(run())
    leave()


def build_server(workspace: Workspace, jobs: Jobs) -> Server[Any]:
    throttle = Throttle(workspace.settings)
    tools = {tool.name: tool for tool in TOOLS}

    def account(tool: str, reply: Reply) -> None:
        returned = len(reply.text.encode())
        with suppress(OSError):  # a full disk costs a statistic, not the reply
            ledger.record(
                workspace.project.ledger,
                workspace.session,
                tool,
                returned=returned,
                stored=reply.stored,
                baseline=reply.baseline,
            )

    @cache
    def definitions() -> list[types.Tool]:
        listed = [_definition(tool, workspace) for tool in TOOLS]
        sent = [tool.model_dump(by_alias=True, exclude_none=True) for tool in listed]
        account(stats.DEFINITIONS, Reply(json.dumps(sent, separators=(",", ":")) + INSTRUCTIONS))
        return listed

    async def list_tools(*_: object) -> types.ListToolsResult:
        listed = definitions()
        chores.start(workspace)
        return types.ListToolsResult(tools=listed)

    async def call_tool(
        context: Context, asked: types.CallToolRequestParams
    ) -> types.CallToolResult:
        chores.start(workspace)
        call = Call(workspace, jobs, throttle, context.session.report_progress)
        if tool := tools.get(asked.name):
            reply = _bounded(await _run(tool, call, asked.arguments or {}))
            account(tool.name, reply)
        else:
            reply = _bounded(Reply(f"Unknown tool {asked.name}. Known: {', '.join(tools)}", True))
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=reply.text)], is_error=reply.failed
        )

    async def no_prompts(*_: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[])

    async def no_resources(*_: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[])

    async def no_templates(*_: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    return Server(
        "ctxsieve",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=no_prompts,
        on_list_resources=no_resources,
        on_list_resource_templates=no_templates,
    )


def _definition(tool: Tool[Any], workspace: Workspace) -> types.Tool:
    schema = schema_of(tool.params)
    if not workspace.settings.project_dir:
        schema["properties"].pop("project", None)
    annotations = types.ToolAnnotations(
        read_only_hint=tool.read_only or None,
        destructive_hint=None if tool.read_only else tool.destructive,
        open_world_hint=tool.open_world,
    )
    return types.Tool(
        name=tool.name, description=tool.description, input_schema=schema, annotations=annotations
    )


async def _run(tool: Tool[Any], call: Call, arguments: dict[str, Any]) -> Reply:
    try:
        given = {name: value for name, value in arguments.items() if value is not None}
        return await tool.run(call, tool.params.model_validate(given))
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
        return Reply(f"Invalid arguments (-32602). {'; '.join(faults)}", failed=True)
    except Exception as error:
        from ctxsieve_retrieval import StoreError

        if isinstance(error, UserError | StoreError | OSError):
            return Reply(str(error), failed=True)
        _log.exception("%s failed", tool.name)
        return Reply(f"{tool.name} failed inside ctxsieve: {error!r}", failed=True)


def _bounded(reply: Reply) -> Reply:
    """Every reply leaves through here, as valid UTF-8 of bounded size."""
    encoded = reply.text.encode("utf-8", "replace")
    if len(encoded) > MAX_REPLY_BYTES:
        note = b"\n[The reply is cut here.]"
        encoded = encoded[: MAX_REPLY_BYTES - len(note)] + note
    return Reply(encoded.decode("utf-8", "ignore"), reply.failed, reply.stored, reply.baseline)
