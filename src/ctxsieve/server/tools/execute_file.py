"""ctx_execute_file: runs code over a file, so that only what it prints is read."""

import os

from ctxsieve.execution.scripts import Script, run_script
from ctxsieve.policy.rules import load_rules
from ctxsieve.server.tool import Budget, Call, Params, Reply, Tool
from ctxsieve.server.tools import running
from ctxsieve.text import plain


class ExecuteFile(Params):
    path: running.PathName
    language: running.LanguageName
    code: running.Code
    timeout: running.Timeout = None
    intent: str | None = None
    max_bytes: Budget = None


async def run(call: Call, params: ExecuteFile) -> Reply:
    settings, project = call.workspace.settings, call.workspace.project
    file = project.workdir / os.path.expanduser(params.path)
    rules = load_rules(settings, project)
    rules.check_read(file)
    rules.check_inside(file)
    plain.require_file(file)
    script = Script(params.language, params.code, project.workdir, file)
    await running.check_code(rules, script)
    with running.heartbeat(call):
        job = await run_script(call.jobs, script, running.time_limit(settings, params.timeout))
        label = running.new_label("file", params.path + ":error" * job.failed)
        return await running.report(call, script, job, label, params.intent, params.max_bytes)


TOOL = Tool(
    "ctx_execute_file",
    "Run code over a project file instead of reading it, and print only the answer. Its text is in "
    "FILE_CONTENT and its path in FILE_CONTENT_PATH (lower case in Rust and Elixir).",
    ExecuteFile,
    run,
    destructive=True,
    open_world=True,
)
