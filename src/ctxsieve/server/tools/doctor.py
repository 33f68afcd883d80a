"""ctx_doctor: check the installation."""

import asyncio

from ctxsieve.server.tool import Call, Params, Reply, Tool


async def run(call: Call, _: Params) -> Reply:
    def report() -> str:
        from ctxsieve.reports.doctor import examine

        workspace = call.workspace
        findings = examine(workspace.settings, workspace.project, workspace.shared.index)
        return "\n".join(map(str, findings))

    return Reply(await asyncio.to_thread(report))


TOOL = Tool("ctx_doctor", "Check the installation and name fixes.", Params, run, read_only=True)
