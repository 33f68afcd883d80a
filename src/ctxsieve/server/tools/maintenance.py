"""The tools without parameters, which report on ctxsieve itself."""

import shlex
import sys

from ctxsieve.reports.stats import report
from ctxsieve.server.tool import Call, Params, Reply, tool


@tool(read_only=True)
def ctx_stats(call: Call, params: Params) -> Reply:
    """Estimate the tokens saved or lost."""
    return Reply(report(call.workspace.project, call.workspace.session))


@tool()
def ctx_insight(call: Call, params: Params) -> Reply:
    """Open a local page of what was sent and saved."""
    from ctxsieve.reports.insight import open_page, write_page

    page = write_page(call.workspace)
    return Reply(f"{'Opened' if open_page(call.workspace, page) else 'Wrote'} {page.as_uri()}")


@tool(read_only=True)
def ctx_doctor(call: Call, params: Params) -> Reply:
    """Check the installation and name fixes."""
    from ctxsieve.reports.doctor import examine

    workspace = call.workspace
    findings = examine(workspace.settings, workspace.project, workspace.shared.index)
    return Reply("\n".join(map(str, findings)))


@tool(read_only=True)
def ctx_upgrade(call: Call, params: Params) -> Reply:
    """Give the command that upgrades ctxsieve."""
    from ctxsieve.install.upgrade import upgrade_commands

    origin = upgrade_commands()[0][-1]
    command = shlex.join([sys.executable, "-m", "ctxsieve", "upgrade"])
    return Reply(
        f"{command}\nRun this in a shell. It reinstalls ctxsieve from {origin} and refreshes the"
        " hooks. Then ask the user to restart the session."
    )
