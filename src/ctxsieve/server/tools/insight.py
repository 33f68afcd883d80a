"""ctx_insight: write and open the local insight page."""

import asyncio

from ctxsieve.server.tool import Call, Params, Reply, Tool


async def run(call: Call, _: Params) -> Reply:
    def show() -> str:
        from ctxsieve.reports.insight import open_page, write_page

        page = write_page(call.workspace)
        return f"{'Opened' if open_page(call.workspace, page) else 'Wrote'} {page.as_uri()}"

    return Reply(await asyncio.to_thread(show))


TOOL = Tool("ctx_insight", "Open a local page of what was sent and saved.", Params, run)
