"""Runs a piece of code: writes its script, compiles it if need be, and waits for it."""

import asyncio
import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import Project
from ctxsieve.base.run import Run
from ctxsieve.execution.job import Job
from ctxsieve.execution.jobs import Jobs, Launch
from ctxsieve.execution.languages import LANGUAGES, find_runner
from ctxsieve.execution.wrapping import is_es_module
from ctxsieve.text import plain


class Script(NamedTuple):
    language: str
    code: str
    cwd: Path
    file: Path | None = None
    """The file that the code's variables describe."""

    @property
    def run(self) -> Run:
        return Run(plain.from_string(self.code).decode(), str(self.cwd))


def working_directory(project: Project, cwd: str | None) -> Path:
    if not cwd:
        return project.workdir
    folder = project.workdir / os.path.expanduser(cwd)
    if not os.path.isdir(folder):
        problem = "is not a folder" if os.path.exists(folder) else "does not exist"
        raise UserError(f"cwd {folder} {problem}")
    return folder.resolve()


async def run_script(
    jobs: Jobs,
    script: Script,
    seconds: float | None,
    *,
    since: float | None = None,
    background: bool = False,
) -> Job:
    """The job once it is over. After `seconds` it is ended or, with `background`, left to run."""
    since = since or time.monotonic()
    language = LANGUAGES[script.language]
    environ: Mapping[str, str] = jobs.environ
    if language.adapt:
        environ = language.adapt(environ, script.cwd, jobs.workspace.project.root)

    with jobs.folder() as folder:
        variables = ""
        if script.file:
            environ = {**environ, "CTX_PATH": str(script.file), "CTX_TEXT": str(folder / "text")}
            variables = language.set_path
            # Code that streams a huge or binary file by its path does not pay for the content.
            if "file_content" in script.code.lower().replace("file_content_path", ""):
                variables += language.set_content
                await asyncio.to_thread(_copy_text, script.file, folder / "text")

        *compiling, running = _launches(script, variables, folder, environ)
        for launch in compiling:
            job = await jobs.start(folder, launch)
            await job.finish(None if background else seconds, since)
            if job.failed:
                return job
        job = await jobs.start(folder, running)
        await (job.wait(seconds) if background else job.finish(seconds, since))
        return job


def _copy_text(file: Path, copy: Path) -> None:
    try:
        with copy.open("wb") as target:
            target.writelines(plain.read_utf8(file))
    except plain.NotText as error:
        raise UserError(f"{error}: open FILE_CONTENT_PATH instead of using FILE_CONTENT") from error


def _launches(
    script: Script, variables: str, folder: Path, environ: Mapping[str, str]
) -> Iterator[Launch]:
    language = LANGUAGES[script.language]
    runner = find_runner(script.language, environ)
    source = folder / f"main{language.suffix}"
    code = language.wrap(script.code.replace("\r\n", "\n"), variables)
    source.write_bytes(code.encode("utf-8", "replace"))
    binary = f"{folder}/main.exe"
    module = "module" if "{module}" in runner.arguments and is_es_module(code) else "commonjs"
    arguments = (
        argument.format(script=source, code=code, binary=binary, module=module)
        for argument in runner.arguments.split()
    )
    launch = Launch([runner.program, *arguments], script.cwd, environ)
    named = "{script}" in runner.arguments or "{code}" in runner.arguments
    yield launch if named else launch._replace(stdin=source)
    if "{binary}" in runner.arguments:
        yield launch._replace(command=[binary])
