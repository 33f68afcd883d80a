"""Servers and hooks share a project while servers are killed; then every promise is checked."""

import random
import re
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field

import psutil

from ctxsieve.base.project import project_at
from ctxsieve.base.settings import load_settings
from ctxsieve.memory.searchable import events
from ctxsieve.store.refresh import index_some
from ctxsieve.store.workspace import Workspace
from ctxsieve_eval.bench.contender import Place
from ctxsieve_eval.servers import McpServer

_MIX = {"index": 25, "execute": 15, "search": 35, "read": 15, "hook output": 5, "hook prompt": 5}
_LABEL = re.compile(r"[\w:-]+#[0-9a-f]{6}")


@dataclass
class _Promises:
    """What was acknowledged, and what went wrong on the way."""

    texts: dict[str, str] = field(default_factory=dict)
    prompts: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def crash(place: Place, servers: int, calls: int, kills: int, seed: int) -> list[str]:
    rng = random.Random(seed)
    kinds = rng.choices(list(_MIX), list(_MIX.values()), k=calls)
    delays = {number: rng.random() / 50 for number in rng.sample(range(calls), min(kills, calls))}
    promises = _Promises()

    def work(first: int) -> None:
        server = McpServer(place.command, place.project, place.environ)
        for number in range(first, calls, servers):
            killer = threading.Timer(delays.get(number, 0), server.process.kill)
            if number in delays:
                killer.start()
            try:
                _call(place, server, kinds[number], number, promises)
            except ConnectionError:
                if number not in delays:
                    promises.faults.append(f"a server died by itself in call {number}")
            if number in delays:
                killer.join()
            if number in delays or server.process.poll() is not None:
                server.__exit__()
                server = McpServer(place.command, place.project, place.environ)
        server.__exit__()

    start = time.perf_counter()
    with ThreadPoolExecutor(servers) as pool:
        list(pool.map(work, range(servers)))
    print(
        f"{calls:,} calls to {servers} servers and hooks, {len(delays)} kills,"
        f" {len(promises.texts) + len(promises.prompts):,} acknowledged writes,"
        f" {time.perf_counter() - start:.0f} s"
    )
    return [*promises.faults, *_broken_promises(place, promises), *_survivors(place)]


def _call(place: Place, server: McpServer, kind: str, number: int, promises: _Promises) -> None:
    text = "".join(f"step {line} of job {number} is done\n" for line in range(1, 301))

    def tool(name: str, **arguments: object) -> str:
        result = server.result(name, **arguments)
        if result.failed:
            promises.faults.append(f"{name} failed: {result.text[:200]}")
        return result.text

    def hook(event: str, **fields: object) -> str:
        payload = {"session_id": "stress", "cwd": str(place.project), "hook_event_name": event}
        return place.run("hook", "claude-code", event.lower(), payload=payload | fields)

    command = f"seq -f 'step %g of job {number} is done' 300"
    reply = ""
    if kind == "index":
        tool("ctx_index", content=text, source=f"job-{number}")
        promises.texts[f"job-{number}"] = text
    elif kind == "execute":
        reply = tool("ctx_execute", language="shell", code=command)
    elif kind == "hook output":
        response = {"stdout": text, "stderr": "", "interrupted": False}
        reply = hook(
            "PostToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_response=response
        )
    elif kind == "hook prompt":
        hook("UserPromptSubmit", prompt=f"Please start job {number}")
        promises.prompts.append(f"Please start job {number}")
    elif kind == "search":
        tool("ctx_search", queries=[f"is job {number // 2} done"])
    elif promises.texts:
        newest, written = list(promises.texts.items())[-1]
        if tool("ctx_read", source=newest, start=1) + "\n" != written:
            promises.faults.append(f"{newest} was acknowledged, yet another server read otherwise")
    if label := _LABEL.search(reply):
        promises.texts[label[0]] = text


def _broken_promises(place: Place, promises: _Promises) -> Iterator[str]:
    settings = load_settings(place.environ)
    workspace = Workspace(settings, project_at(settings, place.project))
    while index_some(workspace):
        pass
    index = workspace.index
    stored = {source.label: index.read(source.label) for source in index.sources()}
    for label, text in promises.texts.items():
        if stored.get(label) != text.encode():
            yield f"{label} was acknowledged, and is lost or changed"
    for source in index.sources():
        if len(stored[source.label]) != source.size:
            yield f"{source.label} is half-written"
    remembered = {event.text for event in events(workspace.project)}
    yield from (f"{prompt!r} is lost" for prompt in promises.prompts if prompt not in remembered)
    with index.store.writing() as db:
        if (verdict := db.pragma("integrity_check")) != "ok":  # covers the FTS5 tables too
            yield f"integrity check: {verdict}"
    index.close()


def _survivors(place: Place) -> Iterator[str]:
    time.sleep(2)
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("HOME") == place.environ["HOME"]:
                yield f"process {process.pid} is left: {process.cmdline()}"
