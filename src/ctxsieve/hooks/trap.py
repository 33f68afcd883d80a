"""Condenses a failed command in Claude Code, where no hook can replace a failure.

Each Bash call is a new shell that writes to one file, which the host reads once the shell has
exited. An EXIT trap swaps that file's content for a digest. The command is never touched, so
permission rules, the exit code and `cd` all work as they do without us.
"""

import os
import re
import shlex
import sys
from pathlib import Path

from ctxsieve.base import callers
from ctxsieve.base.private import path_of_descriptor
from ctxsieve.hooks import spool
from ctxsieve.hooks.condensing import replace
from ctxsieve.hooks.hook import Hook, open_hook
from ctxsieve.hosts.baseline import shown_by_host
from ctxsieve.hosts.host import Host
from ctxsieve.hosts.wire import ToolUse
from ctxsieve.shell.purpose import asks_to_read
from ctxsieve.shell.syntax import split
from ctxsieve.text.secrets import revealed

# After `exec >> log` the shell's output is the user's own file, which must never be touched.
_CAPTURE_FILE = r".*/[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/tasks/[\w-]+\.output"
_SANDBOXED = "SANDBOX_RUNTIME"  # This is set in the host's sandbox, where our store is read-only.
# zsh hides its traps from `$(trap)`, but has a list of functions that every exit calls.
_SCRIPT = """
__ctxsieve_start=$PWD
__ctxsieve_exit() {{ [ "$1" -eq 0 ] || {command} "EXIT_STATUS=$1" \
"EXIT_FOLDER=${{__ctxsieve_start-}}" \
"EXIT_SCRIPT=${{BASH_EXECUTION_STRING-${{ZSH_EXECUTION_STRING-}}}}" </dev/null || :; }}
__ctxsieve_zsh() {{ set -- $?; [ "$ZSH_SUBSHELL" -gt 0 ] || __ctxsieve_exit $1 2>/dev/null; }}
case ${{ZSH_VERSION+zsh}}$(trap) in
zsh*) eval 'zshexit_functions+=(__ctxsieve_zsh)' ;;
*EXIT*) ;;
*) trap '{{ __ctxsieve_exit $?; }} 2>/dev/null' EXIT ;;
esac
"""


def set_up(hook: Hook) -> None:
    """Have every later shell of the session set the trap, unless it has one of the user's."""
    prelude = hook.settings.environ.get("CLAUDE_ENV_FILE")  # Each shell runs this script first.
    if not (prelude and hook.host.is_claude and hook.settings.condense) or sys.platform == "win32":
        return
    # The command may change folder and variables, so all that the trap needs is fixed now.
    fixed = {
        "CTXSIEVE_DIR": hook.settings.dir,
        "CLAUDE_PROJECT_DIR": hook.project.workdir,
        "HOME": hook.settings.home,
        "EXIT_SESSION": hook.session,
    }
    program = [sys.executable, "-E", "-P", "-m", "ctxsieve", "hook", hook.host.id, "exit"]
    command = shlex.join([*program, *(f"{name}={value}" for name, value in fixed.items())])
    script = os.fsencode(_SCRIPT.format(command=command))
    with open(prelude, "a+b") as file:
        file.seek(0)
        if script not in file.read():
            file.write(script)


def on_exit(host: Host) -> None:
    """Replace the content of the host's capture file, which is this process's standard output."""
    path, before = Path(path_of_descriptor(1)), os.fstat(1)
    if not (re.fullmatch(_CAPTURE_FILE, str(path)) and os.path.samestat(before, path.stat())):
        return
    hook = open_hook(host, {"cwd": os.getcwd()})
    variables = hook.settings.environ
    session, status = variables["EXIT_SESSION"], int(variables["EXIT_STATUS"])
    command, folder = _command_in(variables["EXIT_SCRIPT"]), variables.get("EXIT_FOLDER", "")
    # To the host, a status of 1 from the likes of grep and diff is no failure.
    shown = shown_by_host(before.st_size, failed=status != 1 or not asks_to_read(command))
    use = ToolUse("Bash", {"command": command}, failed=True, exit_code=status, folder=folder)
    caller = callers.read(hook.settings, callers.of_command(session, command))
    hook = hook._replace(session=session, reader=caller.reader if caller else "")
    into = spool.spooled_project(hook) if _SANDBOXED in variables else hook.project
    reply = replace(hook, use._replace(saved=path, shown=shown), into)
    # What a background child has added meanwhile is not in the stored copy.
    if reply and os.fstat(1).st_size == before.st_size:
        # In the host's sandbox the path is read-only, and only the descriptor can be written to.
        os.ftruncate(1, 0)
        os.lseek(1, 0, os.SEEK_SET)
        os.write(1, revealed(reply).encode())


def _command_in(script: str) -> str:
    """Find the agent's command, which the host's script passes to `eval` as one word."""
    commands = (command for command in reversed(split(script)) if not command.substituted)
    return next((words[1] for words, *_ in commands if words[:1] == ["eval"] and words[1:]), "")
