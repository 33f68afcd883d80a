"""Runs a piece of code: writes its script, compiles it if need be, and waits for it."""

import asyncio
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import Project, as_launched
from ctxsieve.base.run import Run
from ctxsieve.execution.job import Job
from ctxsieve.execution.jobs import Jobs
from ctxsieve.execution.languages import Language, Runner, find_runner
from ctxsieve.execution.launch import Environ, Launch, user_environment
from ctxsieve.execution.sandbox.confinement import Sandbox
from ctxsieve.execution.sandbox.profile import Profile
from ctxsieve.execution.wrapping import is_es_module
from ctxsieve.store.workspace import Workspace
from ctxsieve.text import plain
from ctxsieve.text.capture import chunks_of
from ctxsieve.text.encoding import NotText, decode, encoding_note
from ctxsieve.text.long import LongText
from ctxsieve.text.secrets import MARK

_CACHED_BYTES = 1 << 16  # A block of this size stays in the processor's cache.
_HAS_MASKS = (
    "WARNING: this stored text has [masked:TAG] in place of credentials, so any file that was "
    "written from it lacks them"
)


class Script(NamedTuple):
    language: Language
    code: str
    cwd: Path
    profile: Profile | None
    """Without a profile, the code runs unconfined."""
    subject: Path | bytes | LongText | None = None
    """`FILE_CONTENT` and the other variables describe this file or stored text."""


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
    """Waits for the job's end. After `seconds` it is ended or, with `background`, left to run."""
    since = since or time.monotonic()
    settings, project, sandbox = workspace.settings, workspace.project, None
    # In a worktree, a virtual environment in the checkout where the agent began stays active.
    environ = user_environment(settings.environ, as_launched(settings, project).root)
    if script.language.adapt:
        environ = script.language.adapt(environ, script.cwd, project.root)
    # Reruns are compared under this name, so it includes the file that the code is run over.
    file = f"\n# over {script.subject}" if isinstance(script.subject, Path) else ""
    run = Run(plain.as_name(script.code + file), str(script.cwd))

    with jobs.folder() as folder:
        if profile := script.profile:
            needs = script.language.needs
            sandbox = await asyncio.to_thread(Sandbox, profile, settings, project, folder, needs)
            script = script._replace(code=jobs.obey_stop_command(script.code))
            if isinstance(script.subject, Path):  # We read it for the code, from outside.
                sandbox.check_read(script.subject)
        runner = find_runner(script.language, environ, sandbox.safe_path if sandbox else None)
        variables, paths, remark = await _preamble(script, folder)
        *compiling, running = _launches(script, runner, variables, folder, {**environ, **paths})
        for launch in compiling:
            job = await jobs.start(folder, launch, run, sandbox)
            await job.finish(None if background else seconds, since)
            if job.failed:
                return job
        job = await jobs.start(folder, running, run, sandbox)
        job.remark = remark
        await (job.wait(seconds) if background else job.finish(seconds, since))
        return job


async def _preamble(script: Script, folder: Path) -> tuple[str, Environ, str]:
    """Returns the statements that set `FILE_CONTENT`, the variables they read, and a remark."""
    subject, copy, remark = script.subject, folder / "text", ""
    if subject is None:
        return "", {}, ""
    # Code that streams a huge or binary file by its path does not pay for the content.
    wants_text = "file_content" in script.code.lower().replace("file_content_path", "")
    if not isinstance(subject, Path):
        remark = await asyncio.to_thread(_copy_stored, subject, copy)
    elif wants_text:
        copy, remark = await asyncio.to_thread(_as_text, subject, copy)
    paths = {"CTX_PATH": str(subject if isinstance(subject, Path) else copy), "CTX_TEXT": str(copy)}
    statements = script.language.set_path + (script.language.set_content if wants_text else "")
    return statements, paths, remark


def _copy_stored(text: bytes | LongText, copy: Path) -> str:
    """Returns a warning if the text is not what was printed."""
    has_masks = False
    with copy.open("wb") as file:
        for chunk in chunks_of(text):
            file.write(chunk)
            has_masks |= MARK + b":" in chunk
    return _HAS_MASKS if has_masks else ""


def _as_text(file: Path, copy: Path) -> tuple[Path, str]:
    """Returns the file or its `copy` in UTF-8 with LF line ends, and a note on its encoding."""
    with file.open("rb", buffering=0) as source:
        blocks = iter(lambda: source.read(_CACHED_BYTES), b"")
        if all(each.isascii() and b"\r" not in each and b"\0" not in each for each in blocks):
            return file, ""
    try:
        text, encoding = decode(file.read_bytes(), str(file))
    except NotText as error:
        raise UserError(f"{error}: open FILE_CONTENT_PATH instead of using FILE_CONTENT") from error
    copy.write_bytes(text.replace("\r\n", "\n").replace("\r", "\n").encode())
    note = encoding_note(encoding)
    return copy, note and f"file {note}"


def _launches(
    script: Script, runner: Runner, variables: str, folder: Path, environ: Environ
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
