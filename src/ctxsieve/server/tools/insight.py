"""ctx_insight: write and open the local insight page."""

from ctxsieve.server.tool import Call, Params, Reply, Tool, in_thread


@in_thread
def run(call: Call, _: Params) -> Reply:
    from ctxsieve.reports.insight import open_page, write_page

    page = write_page(call.workspace)
    return Reply(f"{'Opened' if open_page(call.workspace, page) else 'Wrote'} {page.as_uri()}")


TOOL = Tool("ctx_insight", "Open a local page of what was sent and saved.", Params, run)
