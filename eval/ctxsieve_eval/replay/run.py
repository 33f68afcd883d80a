"""Replays each task in Claude Code under each set-up, and reports what reached the model."""

import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.settings import load_settings
from ctxsieve_eval.replay.clients import Machine
from ctxsieve_eval.replay.policy import missing, solve
from ctxsieve_eval.replay.tasks import SMALL, Task

BARE, INCUMBENT, OURS = "bare", "context-mode", "ctxsieve"
_PREFIXES = {
    BARE: "",
    INCUMBENT: "mcp__plugin_context-mode_context-mode__",
    OURS: "mcp__ctxsieve__",
}


class Outcome(NamedTuple):
    sizes: list[int]
    """The bytes of each request."""
    answered: bool

    @property
    def calls(self) -> int:
        return len(self.sizes) - 1


class Row(NamedTuple):
    task: Task
    outcomes: dict[str, Outcome]

    def total(self, setup: str) -> int:
        return sum(self.outcomes[setup].sizes)

    def beyond(self, setup: str) -> int:
        """Less the host's fixed prompt, which is the bare host's first request, on every turn."""
        return self.total(setup) - len(self.outcomes[setup].sizes) * self.outcomes[BARE].sizes[0]


def replay(
    tasks: Sequence[Task], clients: Path, incumbent: Path | None, *, defer: bool = True
) -> Iterator[Row]:
    """`incumbent` is its executable in an npm installation, whose package is also its plugin."""
    with tempfile.TemporaryDirectory() as scratch:
        options: dict[str, list[str]] = {BARE: []}
        if incumbent:
            package = incumbent.resolve().parent  # copied, since a plugin may rewrite itself
            modules = shutil.copytree(package.parent, Path(scratch, "node_modules"), symlinks=True)
            options[INCUMBENT] = ["--plugin-dir", str(modules / package.name)]
        options[OURS] = []
        variables = {"CTXSIEVE_CACHE_DIR": str(load_settings().cache_dir)}
        variables["ENABLE_TOOL_SEARCH"] = str(defer).lower()
        for task in tasks:
            print(task.name, file=sys.stderr)
            outcomes = {}
            for setup in options:
                # One path for all, since it is part of every request.
                machine = Machine(Path(scratch, "run"), clients, variables)
                outcomes[setup] = _attempt(task, setup, machine, options[setup])
                shutil.rmtree(machine.root)
            yield Row(task, outcomes)


def report(rows: Sequence[Row]) -> str:
    setups = list(rows[0].outcomes)
    lines = [
        "The model is scripted. Bytes sent beyond the host's fixed prompt, and (calls made).",
        "",
        f"| Task | {' | '.join(setups)} |",
        "|---|" + "--:|" * len(setups),
    ]

    def add(name: str, group: Sequence[Row]) -> None:
        cells = []
        for setup in setups:
            outcomes = [row.outcomes[setup] for row in group]
            unanswered = sum(not outcome.answered for outcome in outcomes)
            cell = f"{sum(row.beyond(setup) for row in group):,} ({sum(o.calls for o in outcomes)})"
            cells.append(cell + f", {unanswered} unanswered" * bool(unanswered))
        lines.append(f"| {name} | {' | '.join(cells)} |")

    groups: dict[str, list[Row]] = {}
    for row in rows:
        add(row.task.name, [row])
        groups.setdefault(row.task.group, []).append(row)
    for name, group in groups.items():
        add(f"**{name}: {len(group)}**", group)
    lines.append("")
    for name, group in groups.items():
        lines.append(f"- {name}: {_overhead(group) if name == SMALL else _share(group)}")
    return "\n".join(lines)


def _attempt(task: Task, setup: str, machine: Machine, options: Sequence[str]) -> Outcome:
    for name, content in task.files.items():
        (machine.project / name).write_bytes(content)
        (machine.project / name).chmod(0o755)
    allowed = ["Bash", *(prefix.rstrip("_") for prefix in _PREFIXES.values() if prefix)]
    machine.configure(".claude/settings.json", permissions={"allow": allowed})
    if setup == OURS:
        machine.run("ctxsieve", "install", "claude-code")
    prompt = f"Run `{task.command}`. {task.question or 'What is wrong?'}"
    transcript = machine.converse("claude", solve(task, _PREFIXES[setup]), prompt, options)
    sizes = [len(transcript.sent(turn).encode()) for turn in range(len(transcript.requests))]
    return Outcome(sizes, not missing(task, transcript.results))


def _share(rows: Sequence[Row]) -> str:
    rivals = [setup for setup in rows[0].outcomes if setup != OURS]
    best = [min(map(row.beyond, rivals)) for row in rows]
    shares = [row.beyond(OURS) / rival for row, rival in zip(rows, best, strict=True)]
    in_all = sum(row.beyond(OURS) for row in rows) / sum(best)
    return (
        f"ctxsieve sends {in_all:.0%} of the bytes of each task's better rival (median"
        f" {statistics.median(shares):.0%}): half or less in {sum(s <= 0.5 for s in shares)} tasks,"
        f" more than it in {sum(s > 1 for s in shares)}"
    )


def _overhead(rows: Sequence[Row]) -> str:
    totals = {setup: sum(row.total(setup) for row in rows) for setup in rows[0].outcomes}
    bare = totals.pop(BARE)
    added = (f"{setup} adds {total / bare - 1:.1%}" for setup, total in totals.items())
    return f"to all that the bare host sends, {' and '.join(added)}"
