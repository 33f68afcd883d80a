"""What is worth remembering of a shell command."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from ctxsieve.base.project import Project
from ctxsieve.hosts.wire import ToolUse
from ctxsieve.memory.event import Category, Details, Fact
from ctxsieve.memory.steps import steps_of
from ctxsieve.memory.wording import changed, gist, shown
from ctxsieve.shell.files import files_written
from ctxsieve.shell.invocations import bare
from ctxsieve.shell.purpose import installs, pipelines
from ctxsieve.shell.syntax import Command

_COMMAND_CHARS = 150  # of an error, which also has to say what went wrong
_HOOK_DELAY_SECONDS = 5


def facts(
    call: ToolUse, script: str, folder: Path, project: Project, seconds: float
) -> Iterator[Fact]:
    """`script` is masked, and has run in `folder` for `seconds`."""
    steps = (
        () if call.failed is None else steps_of(script, folder, project.root, failed=call.failed)
    )
    commands = [stage._replace(words=bare(stage)) for each in pipelines(script) for stage in each]
    if call.failed:
        where = "" if folder == project.workdir else f" in {shown(folder, project)}"
        outcome = f"{call.status} {gist(call.output)}".strip()
        text = f"`{script[:_COMMAND_CHARS]}` failed{where}: {outcome}"
        yield Fact("error", text, Details(steps=steps))
    else:
        yield Fact(_category(commands), script, Details(steps=steps))
    # A command may name a file and yet never get to write it.
    since = time.time() - seconds - _HOOK_DELAY_SECONDS
    for name in dict.fromkeys(name for command in commands for name in files_written(command)):
        path = Path(os.path.normpath(folder / name))
        if project.holds(path) and os.path.isfile(path) and os.path.getmtime(path) > since:
            yield changed(shown(path, project))


def _category(commands: list[Command]) -> Category:
    started = [command.words for command in commands if command.words]
    programs = {words[0] for words in started}
    if programs & {"git", "gh"}:
        return "git"
    if programs & {"export", "source"} or any(map(installs, started)):
        return "env"
    return "cwd" if programs == {"cd"} else "command"
