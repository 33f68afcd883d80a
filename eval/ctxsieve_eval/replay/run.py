"""Replays each task in Claude Code under each set-up, and reports what reached the model."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.settings import load_settings
from ctxsieve_eval.replay.clients import Machine
from ctxsieve_eval.replay.policy import FOLLOW_UPS, Route, solve
from ctxsieve_eval.replay.tasks import SMALL, Round, Task
from ctxsieve_eval.servers import EXECUTABLE

BARE, OURS = "bare", "ctxsieve"


class Setup(NamedTuple):
    name: str
    routes: tuple[Route, ...]
    """Of several, the best for each task counts, which no real model could know beforehand."""
    prefix: str = ""
    options: tuple[str, ...] = ()
    installer: str = ""


class Attempt(NamedTuple):
    unanswered: int
    total: int
    """The bytes of all requests."""
    calls: int
    first: int
    """The bytes of the first request."""


class Row(NamedTuple):
    task: Task
    attempts: dict[str, Attempt]

    def beyond(self, setup: str) -> int:
        """Less the host's fixed prompt, which is the bare host's first request, on every turn."""
        attempt = self.attempts[setup]
        return attempt.total - (attempt.calls + 1) * self.attempts[BARE].first


def replay(
    tasks: Sequence[Task],
    clients: Path,
    incumbent: Path | None,
    other_release: Path | None,
    *,
    defer: bool = True,
) -> Iterator[Row]:
    """`incumbent` is its executable in an npm installation, whose package is also its plugin."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        setups = [Setup(BARE, ("plain",)), Setup("bare, best route", ("plain", "filtered"))]
        if incumbent:
            package = incumbent.resolve().parent  # copied, since a plugin may rewrite itself
            modules = shutil.copytree(package.parent, Path(scratch, "node_modules"), symlinks=True)
            prefix = "mcp__plugin_context-mode_context-mode__"
            options = ("--plugin-dir", str(modules / package.name))
            routes: tuple[Route, ...] = ("plain", "filtered", "tools")
            setups.append(Setup("context-mode, best route", routes, prefix, options))
        for name, installer in (("other release", other_release), (OURS, EXECUTABLE)):
            if installer:
                setups.append(Setup(name, ("plain",), "mcp__ctxsieve__", installer=str(installer)))
        variables = {"CTXSIEVE_CACHE_DIR": str(load_settings().cache_dir)}
        variables["PYTHONDONTWRITEBYTECODE"] = "1"  # Python misses two edits within a second
        variables["ENABLE_TOOL_SEARCH"] = str(defer).lower()

        def attempt(task: Task, setup: Setup, route: Route) -> Attempt:
            # One path for all, since it is part of every request.
            machine = Machine(Path(scratch, "run"), clients, variables)
            try:
                return _attempt(task, setup, route, machine)
            finally:
                shutil.rmtree(machine.root, ignore_errors=True)  # a server may still be leaving

        for task in tasks:
            print(task.name, file=sys.stderr)
            best = {s.name: min(attempt(task, s, route) for route in s.routes) for s in setups}
            yield Row(task, best)


def report(rows: Sequence[Row]) -> str:
    setups = list(rows[0].attempts)
    lines = [
        f"The model is scripted, and follows up at most {FOLLOW_UPS} times. Each cell: KB sent in"
        " all, KB sent beyond the host's fixed prompt, and calls made.",
        "",
        f"| Task | {' | '.join(setups)} |",
        "|---|" + "--:|" * len(setups),
    ]
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.task.group, []).append(row)
    named = [(row.task.name, [row]) for row in rows]
    named += [(f"**{name}: {len(group)}**", group) for name, group in groups.items()]
    for name, group in named:
        lines.append(f"| {name} | {' | '.join(_cell(group, setup) for setup in setups)} |")
    lines.append("")
    for name, group in groups.items():
        for rival in setups[:-1] if name != SMALL else setups[:1]:
            lines.append(f"- {name}, against {rival}: {_comparison(group, rival)}")
    return "\n".join(lines)


def _attempt(task: Task, setup: Setup, route: Route, machine: Machine) -> Attempt:
    allowed = ["Bash", *filter(None, [setup.prefix.rstrip("_")])]
    machine.configure(".claude/settings.json", permissions={"allow": allowed})
    if setup.installer:
        machine.run(setup.installer, "install", "claude-code")
    prompt = f"Run `{task.command}`. {task.question or 'What is wrong?'}"
    unanswered: list[Round] = []
    script = solve(task, route, setup.prefix, machine.project, unanswered)
    transcript = machine.converse("claude", script, prompt, setup.options)
    sizes = [len(transcript.sent(turn).encode()) for turn in range(len(transcript.requests))]
    return Attempt(len(unanswered), sum(sizes), len(sizes) - 1, sizes[0])


def _cell(rows: Sequence[Row], setup: str) -> str:
    unanswered, total, calls, _ = map(sum, zip(*(row.attempts[setup] for row in rows), strict=True))
    beyond = sum(row.beyond(setup) for row in rows)
    cell = f"{total / 1000:,.0f}; {beyond / 1000:,.1f}; {calls}"
    return cell + f" ({unanswered} unanswered)" * bool(unanswered)


def _comparison(rows: Sequence[Row], rival: str) -> str:
    ours, theirs = ([row.attempts[name].total for row in rows] for name in (OURS, rival))
    beyond = sum(row.beyond(OURS) for row in rows) / sum(row.beyond(rival) for row in rows)
    losses = sum(a > b for a, b in zip(ours, theirs, strict=True))
    return (
        f"ctxsieve sends {sum(ours) / sum(theirs):.0%} in all and {beyond:.0%} beyond the fixed"
        f" prompt, and more in {losses} of {len(rows)} tasks"
    )
