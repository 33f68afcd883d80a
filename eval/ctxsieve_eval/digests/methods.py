"""Ways to reply to a failed run when no question was asked."""

import re
from collections import Counter
from functools import partial
from pathlib import Path

from ctxsieve.digest import Output
from ctxsieve.text.budget import size
from ctxsieve_eval.digests.failures import Method, Run
from ctxsieve_eval.servers import McpServer

_FOLLOW_UP = 'the rest: ctx_read or ctx_search source "execute:shell#000000"'
_QUERY = "error failed failure exception"
_ERROR_WORD = re.compile(rb"error|fail|fatal|panic|exception|not ok", re.IGNORECASE)
_BEFORE, _AFTER = 1, 3
_COUNTED_SHARE = 0.6  # of the budget, at most; the tally and the last failure are in the tail


def ours(run: Run, budget: int) -> str:
    output = Output(run.text, failed=run.exit_code != 0)
    return output.digest(budget=budget, follow_up=_FOLLOW_UP, status=f"exit {run.exit_code}").text


def tail(run: Run, budget: int) -> str:
    return run.text[-budget:].decode("utf-8", "ignore")


def grep(run: Run, budget: int) -> str:
    """The last lines with an error word and their context, and the tail if room is left."""
    lines = run.text.split(b"\n")
    hits = (at for at, line in enumerate(lines) if _ERROR_WORD.search(line))
    near = {at for hit in hits for at in range(max(hit - _BEFORE, 0), hit + _AFTER + 1)}
    rest = [line for at, line in enumerate(lines) if at not in near]
    found = [line for at, line in enumerate(lines) if at in near]
    return b"\n".join(rest + found)[-budget:].decode("utf-8", "ignore")


def uniq(run: Run, budget: int) -> str:
    """The lines with an error word through `sort | uniq -c | sort -rn`, then the tail."""
    counts = Counter(line.strip() for line in run.text.split(b"\n") if _ERROR_WORD.search(line))
    rows = b"".join(b"%d %s\n" % (count, line) for line, count in counts.most_common())
    counted = rows[: int(budget * _COUNTED_SHARE)].decode("utf-8", "ignore")
    return counted + tail(run, budget - size(counted))


LOCAL: dict[str, Method] = {
    "ctxsieve": ours,
    "tail": tail,
    "error-word grep": grep,
    "uniq -c of error lines": uniq,
}


def routes(server: McpServer, project: Path) -> dict[str, Method]:
    """The incumbent's ways to run a command, which here replays the run."""

    def replay(run: Run) -> str:
        (project / "run.log").write_bytes(run.text)
        return f"cat run.log; exit {run.exit_code}"

    def execute(run: Run, _budget: int, **options: str) -> str:
        return server.call("ctx_execute", language="shell", code=replay(run), **options)

    def batch(run: Run, _budget: int) -> str:
        commands = [{"label": "run", "command": replay(run)}]
        return server.call("ctx_batch_execute", commands=commands, queries=[_QUERY])

    return {
        "incumbent, execute": execute,
        "incumbent, execute with intent": partial(execute, intent=_QUERY),
        "incumbent, batch with query": batch,
    }
