"""Measurements of ctxsieve against itself, or against the bare SDK. Each is a ratio or a time."""

import sys
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from ctxsieve.base.settings import load_settings
from ctxsieve.store import models
from ctxsieve_eval.bench import seeded
from ctxsieve_eval.bench.contender import Contender, cpu_seconds, seconds
from ctxsieve_eval.bench.jobs import Measurements, handshake
from ctxsieve_retrieval import Config, Document, Index
from ctxsieve_retrieval.config import with_values

_BARE_SERVER = """
import asyncio
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
async def main():
    server = Server("bare")
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())
asyncio.run(main())
"""


def confinement(ours: Contender) -> Measurements:
    def echo(sandbox: str) -> float:
        with ours.place(CTXSIEVE_SANDBOX=sandbox) as place, place.server() as server:
            call = partial(server.result, "ctx_execute", language="shell", code="echo 1")
            if (result := call()).failed:
                raise RuntimeError(result.text)
            return median(seconds(call) for _ in range(100))

    yield "what the sandbox adds, in plain `echo` calls", echo("on") / echo("off") - 1


def against_bare_sdk(ours: Contender) -> Measurements:
    with ours.place() as place:
        own, bare = (
            partial(handshake, command, place.project, place.environ)
            for command in (place.command, [sys.executable, "-c", _BARE_SERVER])
        )
        yield (
            "handshake, as a multiple of a bare SDK server's",
            median(own() / bare() for _ in range(3)),
        )


def idle(ours: Contender) -> Measurements:
    with ours.place() as place, place.server() as server:
        server.call("ctx_index", content=seeded.NEEDLE)
        server.call("ctx_search", queries=[seeded.QUESTION])
        time.sleep(2)
        before = cpu_seconds(server)
        time.sleep(5)
        yield "CPU seconds in 5 idle seconds", cpu_seconds(server) - before


def many_chunks(_: Contender) -> Measurements:
    """Search without rescoring, in stores that differ a hundredfold."""
    loaded = models.load(load_settings()._replace(rescore=False))
    config = with_values(Config(), {"chunking": {"prose": 200, "limit": 300}})
    times = []
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Index(Path(scratch, "db"), config, loaded)) as index,
    ):
        stored = 0
        for chunks in (5_000, 500_000):
            while stored < chunks:
                size = 140 * min(chunks - stored, 50_000) + stored % 1000
                text = seeded.write("prose", size, Path(scratch)).read_bytes()
                stored += index.add(Document(str(stored), text, "guide.md"))[0].chunks
            searches = (partial(index.search, seeded.sentence_query(seed)) for seed in range(30))
            times.append(median(map(seconds, searches)))
    yield "search in 500,000 chunks, as a multiple of 5,000", times[1] / times[0]
