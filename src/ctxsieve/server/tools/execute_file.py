"""ctx_execute_file: runs code over a file or stored output, so that only what it prints is read."""

import asyncio
import os
from pathlib import Path

from pydantic import Field

from ctxsieve.base.errors import UserError
from ctxsieve.execution.languages import language_named
from ctxsieve.execution.scripts import run_script
from ctxsieve.policy.rules import load_rules
from ctxsieve.server.tool import Budget, Call, Params, Reply, tool
from ctxsieve.server.tools import running
from ctxsieve.store.reading import text_of
from ctxsieve.text import plain
from ctxsieve.text.long import LongText


class ExecuteFile(Params):
    path: running.PathName = ""
    source: str = Field("", description="Stored output, in place of path")
    language: running.LanguageName
    code: running.Code
    timeout: running.Timeout = None
    intent: str | None = None
    max_bytes: Budget = None


@tool(destructive=True, open_world=True)
async def ctx_execute_file(call: Call, params: ExecuteFile) -> Reply:
    """Run code over a project file or stored output instead of reading it; print only the answer.
    Its text is in FILE_CONTENT, its path in FILE_CONTENT_PATH (lower case in Rust and Elixir).
    """
    settings, project = call.workspace.settings, call.workspace.project
    if bool(params.path) == bool(params.source):
        raise UserError("give either path, or source: the label of a stored output")
    subject: Path | bytes | LongText
    if params.source:
        await asyncio.to_thread(call.jobs.background.sync)
        subject = await asyncio.to_thread(text_of, call.workspace, params.source)
    else:
        subject = project.workdir / os.path.expanduser(params.path)
        rules = load_rules(settings, project)
        rules.check_read(subject)
        rules.check_inside(subject)
        plain.require_file(subject)
    language = language_named(params.language)
    [script] = await running.checked_scripts(call, language, [params.code], None, subject)
    seconds = running.time_limit(settings, params.timeout)
    job = await run_script(call.jobs, call.workspace, script, seconds)
    # A label that contained the whole of another would make that other one ambiguous.
    name = params.path or params.source.replace("#", " ")
    label = running.new_label(project, "file", name, failed=job.failed)
    return await running.report(call, job, label, params.intent, params.max_bytes)
