"""Huge output goes through one server, which must stay small and keep answering."""

import time
from collections.abc import Iterator
from functools import partial

from ctxsieve.text.plain import MAX_BYTES
from ctxsieve_eval.bench import seeded
from ctxsieve_eval.bench.contender import Place, peak_bytes, seconds
from ctxsieve_eval.servers import McpServer

MAX_MEMORY = 400_000_000
MAX_PING = 0.2
_PIECE = 10_000_000


def flood(place: Place, size: int) -> Iterator[str]:
    log = seeded.write("log", _PIECE, place.project)
    copies = max(1, size // _PIECE)
    jobs = [
        (f"{size // 1_000_000} MB of log", f"cat {' '.join([log.name] * copies)}", copies * _PIECE),
        ("a 10 MB line", f"tr '\\n' ' ' < {log.name}", _PIECE),
    ]
    with place.server() as server:
        for name, code, printed in jobs:
            start = time.perf_counter()
            _, running = _pinging(server, "ctx_execute", language="shell", code=code)
            if printed > MAX_BYTES:  # Such output is stored, but not indexed.
                reply, searching = _pinging(server, "ctx_read", grep="reconciliation")
            else:
                reply, searching = _pinging(server, "ctx_search", queries=[seeded.QUESTION])
            ping, memory = max(running, searching), peak_bytes(server)
            print(
                f"{name}: run and searched in {time.perf_counter() - start:.1f} s,"
                f" slowest ping {ping * 1000:.0f} ms, peak memory {memory / 1e6:.0f} MB"
            )
            if "courier manifest" not in reply:
                yield f"{name}: the search missed its answer"
            if ping > MAX_PING or memory > MAX_MEMORY:
                yield f"{name}: over {MAX_PING * 1000:.0f} ms or {MAX_MEMORY // 1_000_000} MB"


def _pinging(server: McpServer, tool: str, **arguments: object) -> tuple[str, float]:
    """The call's reply, and the slowest ping while it ran."""
    call, slowest = server.send("tools/call", name=tool, arguments=arguments), 0.0
    while not server.has_answered(call):
        slowest = max(slowest, seconds(partial(server.request, "ping")))
        time.sleep(0.01)
    return str(server.receive(call)["content"][0]["text"]), slowest
