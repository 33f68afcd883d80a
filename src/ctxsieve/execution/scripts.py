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
from ctxsieve.execution.environment import project_environment
from ctxsieve.execution.job import Job
from ctxsieve.execution.jobs import Jobs
from ctxsieve.execution.languages import Language, Runner, find_runner
from ctxsieve.execution.launch import Launch
from ctxsieve.execution.wrapping import is_es_module
from ctxsieve.store.workspace import Workspace
from ctxsieve.text import plain
from ctxsieve.text.encoding import UTF8, NotText

_CACHED_BYTES = 1 << 16  # a block that stays in the processor's cache while it is checked


class Script(NamedTuple):
    language: Language
    code: str
    cwd: Path
    subject: Path | bytes | None = None
    """The file, or the stored text, that the code's variables describe."""


def working_directory(project: Project, cwd: str | None) -> Path:
    folder = project.workdir / os.path.expanduser(cwd) if cwd else project.workdir
    if not os.path.isdir(folder):
        problem = "is not a folder" if os.path.exists(folder) else "does not exist"
        raise UserError(f"cwd {folder} {problem}")
    return folder.resolve() if cwd else folder


async def run_script(
    jobs: Jobs,
    workspace: Workspace,
    script: Script,
    seconds: float | None,
    *,
    since: float | None = None,
    background: bool = False,
) -> Job:
    """The job once it is over. After `seconds` it is ended or, with `background`, left to run."""
    since = since or time.monotonic()
    environ = project_environment(workspace.settings, workspace.project)
    if script.language.adapt:
        environ = script.language.adapt(environ, script.cwd, workspace.project.root)
    run = Run(_command(script), str(script.cwd))

    with jobs.folder() as folder:
        if sandbox := await jobs.sandbox(workspace, folder, script.language.needs):
            script = script._replace(code=jobs.obey_stop_command(script.code))
            if isinstance(script.subject, Path):  # we would read it for the code, from outside
                sandbox.check_read(script.subject)
        runner = find_runner(script.language, environ, sandbox.safe_path if sandbox else None)
        variables, paths, encoding = await _offer_subject(script, folder)
        *compiling, running = _launches(script, runner, variables, folder, {**environ, **paths})
        for launch in compiling:
            job = await jobs.start(folder, launch, run, sandbox)
            await job.finish(None if background else seconds, since)
            if job.failed:
                return job
        job = await jobs.start(folder, running, run, sandbox)
        job.file_encoding = encoding
        await (job.wait(seconds) if background else job.finish(seconds, since))
        return job


def _command(script: Script) -> str:
    """The same code over another file is another command."""
    file = f"\n# over {script.subject}" if isinstance(script.subject, Path) else ""
    return plain.as_name(script.code + file)


class _Offer(NamedTuple):
    statements: str
    """They set the code's variables from `paths`, which join the environment."""
    paths: dict[str, str]
    encoding: str = UTF8


async def _offer_subject(script: Script, folder: Path) -> _Offer:
    subject, copy, encoding = script.subject, folder / "text", UTF8
    if subject is None:
        return _Offer("", {})
    # Code that streams a huge or binary file by its path does not pay for the content.
    wants_text = "file_content" in script.code.lower().replace("file_content_path", "")
    if isinstance(subject, bytes):
        await asyncio.to_thread(copy.write_bytes, subject)
    elif wants_text:
        copy, encoding = await asyncio.to_thread(_as_text, subject, copy)
    paths = {"CTX_PATH": str(subject if isinstance(subject, Path) else copy), "CTX_TEXT": str(copy)}
    language = script.language
    return _Offer(language.set_path + language.set_content * wants_text, paths, encoding)


def _as_text(file: Path, copy: Path) -> tuple[Path, str]:
    """The file in UTF-8 with LF line ends, and its own encoding. Most need no `copy` for that."""
    with file.open("rb", buffering=0) as source:
        blocks = iter(lambda: source.read(_CACHED_BYTES), b"")
        if all(each.isascii() and b"\r" not in each and b"\0" not in each for each in blocks):
            return file, UTF8
    try:
        with copy.open("wb") as target:
            return copy, plain.copy_as_utf8(file, target)
    except NotText as error:
        raise UserError(f"{error}: open FILE_CONTENT_PATH instead of using FILE_CONTENT") from error


def _launches(
    script: Script, runner: Runner, variables: str, folder: Path, environ: Mapping[str, str]
) -> Iterator[Launch]:
    source = folder / f"main{script.language.suffix}"
    code = script.language.wrap(script.code.replace("\r\n", "\n"), variables)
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
