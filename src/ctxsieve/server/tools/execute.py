"""ctx_execute: runs code, and returns its output or a digest of it."""

from pydantic import Field

from ctxsieve.execution.languages import language_named
from ctxsieve.execution.scripts import run_script
from ctxsieve.server.tool import Budget, Call, Params, Reply, tool
from ctxsieve.server.tools import running

_STARTUP_SECONDS = 1.0  # This is enough to show a server's banner, or why it could not start.


class Execute(Params):
    language: running.LanguageName
    code: running.Code
    timeout: running.Timeout = None
    background: bool = Field(False, description="Keep it running, and return a handle")
    cwd: str | None = None
    intent: str | None = Field(None, description="What you are looking for")
    max_bytes: Budget = None


@tool(destructive=True, open_world=True)
async def ctx_execute(call: Call, params: Execute) -> Reply:
    """Run code or shell commands in the project, sandboxed if the host's shell is. Use it when
    output may be large: over 5 KB it is stored, and you get a digest, failures first.
    """
    settings, project = call.workspace.settings, call.workspace.project
    language = language_named(params.language)
    [script] = await running.checked_scripts(call, language, [params.code], params.cwd)
    seconds = running.time_limit(settings, params.timeout)
    if params.background and not params.timeout:
        seconds = _STARTUP_SECONDS
    job = await run_script(call.jobs, call.workspace, script, seconds, background=params.background)
    label = running.new_label(project, "execute", language.name, failed=job.failed)
    return await running.report(call, job, label, params.intent, params.max_bytes)
