"""What the scripted model does.

It opens by one of several routes, then follows up only while some fact has not been shown, and
under every set-up at most three times.
"""

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Literal

from ctxsieve.text.plain import from_string
from ctxsieve_eval.replay.apis import Result, ToolCall
from ctxsieve_eval.replay.model import Script
from ctxsieve_eval.replay.tasks import Round, Task

Route = Literal["plain", "filtered", "tools"]
"""The command as it is; through `tail` or `grep`; or through `ctx_execute` with an intent."""

FOLLOW_UPS = 3

_WHY = "error failed"
_FAILURE_WORDS = "error|fail|panic|not ok"
_PAGE_BYTES = 25_000  # the host shows up to 30,000 whole
_GREP_BYTES = 8000
_TAIL_LINES = 60


def solve(task: Task, route: Route, prefix: str, project: Path, unanswered: list[Round]) -> Script:
    """`prefix` starts the names of the ctx tools. Rounds that fail are added to `unanswered`."""
    has_loaded_tools = False
    for round in task.rounds:
        for name, content in round.files.items():
            (project / name).write_bytes(content)
            (project / name).chmod(0o755)
        results: list[Result] = []
        for call in islice(_calls(task, route, prefix, results), 1 + FOLLOW_UPS):
            if call.name != "Bash" and not has_loaded_tools:
                has_loaded_tools = True
                names = (prefix + tool for tool in ("ctx_execute", "ctx_search"))
                yield ToolCall("ToolSearch", {"query": f"select:{','.join(names)}"})
            results.append((yield call))
            if _are_shown(round.facts, results):
                break
        else:
            unanswered.append(round)


def _are_shown(facts: Sequence[str], results: Sequence[Result]) -> bool:
    seen = " ".join(from_string("\n".join(r.text for r in results), output=True).decode().split())
    return all(" ".join(fact.split()) in seen for fact in facts)


def _calls(task: Task, route: Route, prefix: str, results: Sequence[Result]) -> Iterator[ToolCall]:
    """`results` grows as the calls are made."""
    query, output = task.question or _WHY, f"{task.command} 2>&1"
    if route == "tools":
        yield ToolCall(
            f"{prefix}ctx_execute", {"language": "shell", "code": output, "intent": query}
        )
        yield ToolCall(f"{prefix}ctx_search", {"queries": [query], "source": "execute:shell"})
    elif route == "plain":
        yield _bash(task.command)
        if stored := re.search(r'source "(\S+)"', results[0].text):
            yield ToolCall(f"{prefix}ctx_search", {"queries": [query], "source": stored[1]})
        elif saved := re.search(r"Full output saved to: (\S+)", results[0].text):
            output = f"cat {saved[1]}"
    yield from (_bash(f"{output} | {each}") for each in _filters(task))


def _filters(task: Task) -> Iterator[str]:
    if task.question:
        longest = sorted(re.findall(r"[\w-]+", task.question), key=len, reverse=True)[:3]
        patterns = [*longest[:1], "|".join(longest)]
    else:
        yield f"tail -n {_TAIL_LINES}"
        patterns = [_FAILURE_WORDS]
    for pattern in patterns:
        yield f"grep -iE -C4 -e {shlex.quote(pattern)} | head -c {_GREP_BYTES}"
    # A failure's end says most, and an answer may stand anywhere.
    first, second = ("head", "tail") if task.question else ("tail", "head")
    yield f"{first} -c {_PAGE_BYTES}"
    yield f"{second} -c {_PAGE_BYTES}"


def _bash(command: str) -> ToolCall:
    return ToolCall("Bash", {"command": command})
