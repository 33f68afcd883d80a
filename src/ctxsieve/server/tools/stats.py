"""ctx_stats: bytes stored, returned and saved."""

import asyncio

from ctxsieve.reports.stats import report
from ctxsieve.server.tool import Call, Params, Reply, Tool


async def run(call: Call, _: Params) -> Reply:
    return Reply(await asyncio.to_thread(report, call.workspace.project, call.workspace.session))


TOOL = Tool("ctx_stats", "Bytes stored, returned and saved.", Params, run, read_only=True)
