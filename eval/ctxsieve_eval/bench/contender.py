"""One product under measurement, always in a home and a project of its own."""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

from ctxsieve_eval.bench.seeded import ANSWER
from ctxsieve_eval.servers import McpServer, scratch_environment

OURS, RELEASE, INCUMBENT, SEMBLE = "ctxsieve", "last release", "context-mode", "semble"


class Place(NamedTuple):
    command: Sequence[str]
    project: Path
    environ: dict[str, str]

    def run(self, *args: object, payload: object = None) -> str:
        """The command line, or with a `payload` a hook."""
        return subprocess.run(
            [*self.command, *map(str, args)],
            input=json.dumps(payload),
            cwd=self.project,
            env=self.environ,
            capture_output=True,
            encoding="utf-8",
            check=True,
        ).stdout

    @contextmanager
    def server(self) -> Iterator[McpServer]:
        """As an agent finds it at its first call: listed, and done with starting up."""
        with McpServer(self.command, self.project, self.environ) as server:
            server.request("tools/list")
            wait_until_idle(server)
            yield server

    def disk_bytes(self) -> int:
        return sum(file.stat().st_size for file in Path(self.environ["HOME"]).rglob("*.db*"))


class Contender(NamedTuple):
    name: str
    command: Sequence[str]

    @contextmanager
    def place(self, **variables: str) -> Iterator[Place]:
        with tempfile.TemporaryDirectory() as scratch:
            (project := Path(scratch, "project")).mkdir()
            environ = scratch_environment(Path(scratch, "home")) | variables
            # Neither product is to find its `python` in our virtual environment.
            own = str(Path(sys.executable).parent)
            environ["PATH"] = os.pathsep.join(
                p for p in environ["PATH"].split(os.pathsep) if p != own
            )
            yield Place(self.command, project, environ | {"CLAUDE_PROJECT_DIR": str(project)})


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def seconds_to_answer(job: Callable[[], str]) -> float:
    """Infinite if the reply lacks the answer, however quickly it came."""
    start = time.perf_counter()
    return time.perf_counter() - start if ANSWER in job() else math.inf


def cpu_seconds(server: McpServer) -> float:
    return float(sum(psutil.Process(server.process.pid).cpu_times()[:2]))


def wait_until_idle(server: McpServer) -> None:
    used = -1.0
    while used != (used := cpu_seconds(server)):
        time.sleep(0.25)


def peak_bytes(server: McpServer) -> int:
    """The most memory that the process has held. Only Linux keeps that figure."""
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024
