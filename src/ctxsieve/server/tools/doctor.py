"""ctx_doctor: check the installation."""

from ctxsieve.server.tool import Call, Params, Reply, Tool, in_thread


@in_thread
def run(call: Call, _: Params) -> Reply:
    from ctxsieve.reports.doctor import examine

    workspace = call.workspace
    findings = examine(workspace.settings, workspace.project, workspace.shared.index)
    return Reply("\n".join(map(str, findings)))


TOOL = Tool("ctx_doctor", "Check the installation and name fixes.", Params, run, read_only=True)
