"""One conversation in Claude Code, in a scratch home and a fresh copy of the task's files."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ctxsieve.base.errors import UserError
from ctxsieve_eval.servers import EXECUTABLE, scratch_environment
from ctxsieve_eval.trial.tasks import Task

ALONE, WITH_CTXSIEVE = ARMS = ("alone", "ctxsieve")

# The price of each kind of token, as a multiple of an uncached input token's.
_PRICES = {
    "inputTokens": 1,
    "cacheCreationInputTokens": 1.25,
    "cacheReadInputTokens": 0.1,
    "outputTokens": 5,
}
_OPTIONS = (
    *("--output-format", "stream-json", "--verbose", "--max-turns", "60"),
    *("--permission-mode", "default"),
    *("--allowedTools", "Bash,Read,Edit,Write,Grep,Glob,mcp__ctxsieve"),
)
_QUIET = ("DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC")


@dataclass(frozen=True)
class Attempt:
    task: str
    kind: str
    arm: str
    bill: float
    """The cost of all tokens, subagents' included, counted in uncached input tokens."""
    turns: int
    solved: bool


def attempt(task: Task, arm: str, client: Sequence[str], transcript: Path) -> Attempt:
    """Let the model do `task`, and write the client's events to `transcript`."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        (project := Path(scratch, "project")).mkdir()
        for path in task.files:
            copy = shutil.copytree if path.is_dir() else shutil.copy
            copy(path, project / path.name)
        environ = _environment(Path(scratch, "home"))

        def run(*command: str, input: str = "") -> subprocess.CompletedProcess[bytes]:
            return subprocess.run(
                command, cwd=project, env=environ, capture_output=True, input=input.encode()
            )

        if arm == WITH_CTXSIEVE:
            run(EXECUTABLE, "install", "claude-code").check_returncode()
        done = run(*client, *_OPTIONS, "--print", input=task.prompt)
        transcript.write_bytes(done.stdout)
        passes_check = run("sh", "-c", task.check).returncode == 0

    events = [json.loads(line) for line in done.stdout.splitlines() if line.startswith(b"{")]
    result: dict[str, Any] = next((e for e in reversed(events) if e["type"] == "result"), {})
    if not result.get("modelUsage"):
        reason = result.get("result") or done.stderr.decode(errors="replace")
        raise UserError(f"Claude Code did not reach the model: {reason.strip()}")
    bill = sum(
        usage[tokens] * price
        for usage in result["modelUsage"].values()
        for tokens, price in _PRICES.items()
    )
    # A turn that makes several calls is reported as several events with one id.
    turns = {event["message"]["id"] for event in events if event["type"] == "assistant"}
    is_answered = all(pattern.search(result.get("result", "")) for pattern in task.answer)
    return Attempt(task.name, task.kind, arm, bill, len(turns), passes_check and is_answered)


def _environment(home: Path) -> dict[str, str]:
    """Of the user's variables, only those that lead to the model are passed on."""
    access = {
        name: value
        for name, value in os.environ.items()
        if name.startswith("ANTHROPIC_") or name.upper().endswith("_PROXY")
    }
    # Left to itself, the client defers MCP tools only when it talks to its vendor's API.
    switches = dict.fromkeys(_QUIET, "1") | {"ENABLE_TOOL_SEARCH": "true"}
    return scratch_environment(home, throttle=True) | access | switches
