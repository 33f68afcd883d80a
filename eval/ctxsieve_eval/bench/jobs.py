"""The jobs that both products do. Each gives named measurements, of which less is better."""

import math
import shutil
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from typing import Any

from ctxsieve_eval.bench import seeded
from ctxsieve_eval.bench.contender import (
    INCUMBENT,
    RELEASE,
    SEMBLE,
    Contender,
    peak_bytes,
    seconds,
    seconds_to_answer,
    wait_until_idle,
)
from ctxsieve_eval.bench.inputs import Inputs
from ctxsieve_eval.servers import McpServer

Measurements = Iterator[tuple[str, float]]

MB = 1_000_000
_REPEATS = 15
_HOOK_BYTES = 25_000
_LARGEST_PAGE = 5 * MB  # the incumbent fails on a page of 40 MB
_CODE_QUESTIONS = (
    "where is the configuration file loaded",
    "how are errors turned into responses",
    "what happens when a connection times out",
    "how is a request retried",
    "where are command line flags parsed",
    "how does shutdown wait for running work",
    "where is the cache invalidated",
    "how are log messages formatted",
)


def hooks(contender: Contender, inputs: Inputs) -> Measurements:
    call = {"tool_name": "Bash", "tool_input": {"command": "git commit -m 'Fix the parser'"}}
    response = {"stdout": "[main 1a2b3c4] Fix the parser", "stderr": "", "interrupted": False}
    events: dict[str, dict[str, Any]] = {
        "PostToolUse": call | {"tool_response": response},
        "UserPromptSubmit": {"prompt": "Fix the parser, and keep the public API as it is."},
        "SessionStart": {"source": "compact"},
    }
    with contender.place() as place:
        for event, fields in events.items():
            payload = {"session_id": "bench", "cwd": str(place.project), "hook_event_name": event}
            run = partial(place.run, "hook", "claude-code", event.lower(), payload=payload | fields)
            yield f"hook: {event}", median(seconds(run) for _ in range(_REPEATS))
        for name, output in (
            ("a test run", seeded.test_run(_HOOK_BYTES)),
            ("a log", inputs.file("log", _HOOK_BYTES).read_text("utf-8")),
        ):
            payload = {"session_id": "bench", "cwd": str(place.project), "tool_name": "Bash"}
            fields = {
                "tool_input": {"command": "./check"},
                "tool_response": response | {"stdout": output},
            }
            run = partial(place.run, "hook", "claude-code", "posttooluse", payload=payload | fields)
            if contender.name != INCUMBENT and "updatedToolOutput" not in run():
                raise RuntimeError(f"the hook did not condense {name}")
            yield f"hook: 25 KB of {name}", median(seconds(run) for _ in range(_REPEATS))


def start(contender: Contender, _: Inputs) -> Measurements:
    with contender.place() as place:
        yield "MCP: start to handshake", handshake(place.command, place.project, place.environ)


def handshake(command: Sequence[str], cwd: Path, environ: dict[str, str]) -> float:
    def once() -> float:
        started = []
        taken = seconds(lambda: started.append(McpServer(command, cwd, environ)))
        started[0].__exit__()
        return taken

    return median(once() for _ in range(5))


def small_calls(contender: Contender, _: Inputs) -> Measurements:
    with contender.place() as place, place.server() as server:
        echo = partial(server.call, "ctx_execute", language="shell", code="echo 1")
        yield "MCP: `echo 1` through ctx_execute", median(seconds(echo) for _ in range(100))
        server.call("ctx_index", content="# Notes\n\nA few words.", source="notes")
        for tool, arguments in (
            ("ctx_stats", {}),
            ("ctx_doctor", {}),
            ("ctx_purge", {"confirm": True}),
        ):
            yield (
                f"MCP: {tool}",
                median(seconds(partial(server.call, tool, **arguments)) for _ in range(3)),
            )


def markdown(contender: Contender, inputs: Inputs) -> Measurements:
    for rescore in ("true", "false"):
        with contender.place(CTXSIEVE_RESCORE=rescore) as place, place.server() as server:
            path = shutil.copy(inputs.file("prose", 4 * MB), place.project)
            taken = _until_answered(server, "ctx_index", path=str(path))
            if rescore == "true":
                yield "MCP: index 4 MB of Markdown and answer", taken
            wait_until_idle(server)
            times = (_search(server, sentence) for sentence in inputs.sentences())
            name = "with" if rescore == "true" else "without"
            yield f"MCP: sentence query over it, {name} rescoring", median(times)


def log(contender: Contender, inputs: Inputs) -> Measurements:
    with contender.place() as place:
        with place.server() as server:
            code = f"cat {inputs.file('log', 10 * MB)}"
            taken = _until_answered(server, "ctx_execute", language="shell", code=code)
            yield "MCP: run a command printing 10 MB of log, and answer", taken
            wait_until_idle(server)
            yield "MCP: common-word query over it", _search(server, "WARN")
            yield "memory: peak in that job", peak_bytes(server)
        yield "disk: per byte stored in that job", place.disk_bytes() / (10 * MB)


def repository(contender: Contender, inputs: Inputs) -> Measurements:
    with contender.place() as place:
        shutil.copytree(inputs.source_tree(), place.project, symlinks=True, dirs_exist_ok=True)
        names = {file.name for file in place.project.rglob("?*.?*")}
        with place.server() as server:

            def ask(query: str) -> float:
                """The time is infinite if the reply names no file."""
                start = time.perf_counter()
                if contender.name == SEMBLE:
                    reply = server.call("search", query=query, repo=str(place.project))
                else:
                    reply = server.call("ctx_search", queries=[query], path=".")
                taken = time.perf_counter() - start
                return taken if any(name in reply for name in names) else math.inf

            indexing = 0.0
            if contender.name == RELEASE:  # Before 0.3, a search indexes nothing by itself.
                indexing = seconds(partial(server.call, "ctx_index", path="."))
            first, *others = _CODE_QUESTIONS
            yield "MCP: first answer about a repository", indexing + ask(first)
            wait_until_idle(server)
            yield "MCP: warm query over it", median(map(ask, others))


def by_size(size: int, contender: Contender, inputs: Inputs) -> Measurements:
    """Every way in, for every kind of input, until the first search has answered."""
    amount = f"{size // MB} MB" if size >= MB else f"{size // 1000} KB"
    for kind in seeded.KINDS:
        with contender.place() as place, place.server() as server:
            path = str(inputs.file(kind, size))
            taken = _until_answered(server, "ctx_index", path=path, maxFiles=10_000)
            yield f"MCP: ctx_index and answer, {kind}, {amount}", taken

    source = inputs.file("log", size)
    with contender.place() as place, place.server() as server:
        commands = [{"label": "log", "command": f"cat {source}"}]
        batch = partial(
            server.call, "ctx_batch_execute", commands=commands, queries=[seeded.QUESTION]
        )
        yield (
            f"MCP: ctx_batch_execute, log, {amount}",
            seconds_to_answer(batch),
        )
        path = str(shutil.copy(source, place.project))
        code = "print(FILE_CONTENT.count('ERROR'))"
        script = partial(server.call, "ctx_execute_file", path=path, language="python", code=code)
        wait_until_idle(server)
        yield f"MCP: ctx_execute_file, log, {amount}", median(seconds(script) for _ in range(5))

    if size <= _LARGEST_PAGE:
        page = inputs.file("json", size)
        with contender.place() as place, place.server() as server, _serving(page.parent) as url:
            taken = _until_answered(server, "ctx_fetch_and_index", url=f"{url}/{page.name}")
            yield f"MCP: ctx_fetch_and_index and answer, json, {amount}", taken

    with contender.place() as place:
        path = str(shutil.copy(inputs.file("prose", size), place.project))
        yield f"command line: index, prose, {amount}", seconds(partial(place.run, "index", path))
        search = partial(place.run, "search", seeded.QUESTION)
        yield (
            f"command line: search, prose, {amount}",
            median(seconds_to_answer(search) for _ in range(3)),
        )


def _until_answered(server: McpServer, tool: str, **arguments: object) -> float:
    def job() -> str:
        if (result := server.result(tool, **arguments)).failed:
            raise RuntimeError(f"{tool} failed: {result.text[:200]}")
        return server.call("ctx_search", queries=[seeded.QUESTION])

    return seconds_to_answer(job)


def _search(server: McpServer, query: str) -> float:
    return seconds(partial(server.call, "ctx_search", queries=[query]))


class _QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def _serving(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietFiles, directory=str(folder))) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{web.server_port}"
        web.shutdown()
