"""ctx_stats: an estimate of what ctxsieve saved or cost."""

from ctxsieve.reports.stats import report
from ctxsieve.server.tool import Call, Params, Reply, Tool, in_thread


@in_thread
def run(call: Call, _: Params) -> Reply:
    return Reply(report(call.workspace.project, call.workspace.session))


TOOL = Tool("ctx_stats", "Estimate the tokens saved or lost.", Params, run, read_only=True)
