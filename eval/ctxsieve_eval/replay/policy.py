"""The one policy that the scripted model follows under every set-up.

It runs the command, then follows up only while some fact has not been shown: first with the ctx
tools if there are any, then as anyone would with a shell.
"""

import re
import shlex
from collections.abc import Iterator, Sequence

from ctxsieve.text.plain import from_string
from ctxsieve_eval.replay.apis import Result, ToolCall
from ctxsieve_eval.replay.model import Script
from ctxsieve_eval.replay.tasks import Task

_WHY = "error failed"
_FAILURE_WORDS = "error|fail|panic|not ok"
_PAGE_BYTES = 25_000  # the host shows up to 30,000 whole
_GREP_BYTES = 8000
_TAIL_LINES = 60


def missing(task: Task, results: Sequence[Result]) -> list[str]:
    seen = " ".join(from_string("\n".join(r.text for r in results), output=True).decode().split())
    return [fact for fact in task.facts if " ".join(fact.split()) not in seen]


def solve(task: Task, prefix: str) -> Script:
    """`prefix` starts the names of the ctx tools, and is empty if there are none."""
    results = [(yield _bash(task.command))]
    for call in _follow_ups(task, prefix, results[0].text):
        if not missing(task, results):
            return
        results.append((yield call))


def _follow_ups(task: Task, prefix: str, first: str) -> Iterator[ToolCall]:
    if prefix:
        query = task.question or _WHY
        stored = re.search(r'source "(\S+)"', first)
        tools = ["ctx_search"] if stored else ["ctx_execute", "ctx_search"]
        yield ToolCall("ToolSearch", {"query": "select:" + ",".join(prefix + t for t in tools)})
        if not stored:
            run = {"language": "shell", "code": f"{task.command} 2>&1", "intent": query}
            yield ToolCall(f"{prefix}ctx_execute", run)
        source = stored[1] if stored else "execute:shell"
        yield ToolCall(f"{prefix}ctx_search", {"queries": [query], "source": source})

    saved = re.search(r"Full output saved to: (\S+)", first)
    output = f"cat {saved[1]}" if saved else f"{task.command} 2>&1"
    if task.question:
        longest = sorted(re.findall(r"[\w-]+", task.question), key=len, reverse=True)[:3]
        patterns = [*longest[:1], "|".join(longest)]
    else:
        yield _bash(f"{output} | tail -n {_TAIL_LINES}")
        patterns = [_FAILURE_WORDS]
    for pattern in patterns:
        yield _bash(f"{output} | grep -iE -C4 -e {shlex.quote(pattern)} | head -c {_GREP_BYTES}")
    # Pages overlap, so that no fact is split. A failure's end comes first.
    size = max(map(len, task.files.values()))
    starts = range(1, size + 1, _PAGE_BYTES - 500)
    for start in starts if task.question else reversed(starts):
        yield _bash(f"{output} | tail -c +{start} | head -c {_PAGE_BYTES}")


def _bash(command: str) -> ToolCall:
    return ToolCall("Bash", {"command": command})
