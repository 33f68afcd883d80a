"""How ctxsieve's costs grow in a store that has been used for weeks. Each figure is a ratio."""

import base64
import json
import os
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from ctxsieve.base.project import Project, project_at
from ctxsieve.base.run import Run
from ctxsieve.base.settings import load_settings
from ctxsieve.store import inbox, ledger
from ctxsieve_eval.bench import seeded
from ctxsieve_eval.bench.contender import (
    Contender,
    Place,
    peak_bytes,
    seconds,
    seconds_to_answer,
    wait_until_idle,
)
from ctxsieve_eval.bench.jobs import MB, Measurements
from ctxsieve_eval.servers import McpServer

_OUTPUTS = (500, 5000, 20_000)
_OUTPUT_BYTES = 6000  # just enough for a hook to store
_BACKLOG = 3000
_FILES = 5000
_NAMED = "bash#named"
_REPEATS = 15


def backlog(ours: Contender) -> Measurements:
    """Start, and read one output by name, while others wait to be indexed."""

    def first_read(waiting: int, days_old: int = 0) -> float:
        with ours.place() as place:
            _deposit(place, range(waiting))
            if days_old:
                _index_waiting(place)
                place.environ["CTXSIEVE_RETENTION_DAYS"] = "1"
                _age(_project(place), days_old)
            inbox.deposit(_project(place).inbox, _NAMED, seeded.NEEDLE.encode(), "bench")
            start = time.perf_counter()
            with McpServer(place.command, place.project, place.environ) as server:
                server.request("tools/list")
                starting = time.perf_counter() - start
                return starting + seconds_to_answer(partial(server.call, "ctx_read", source=_NAMED))

    alone = median(first_read(0) for _ in range(3))
    yield f"start and first read, {_BACKLOG:,} outputs waiting / none", first_read(_BACKLOG) / alone
    yield "the same after they have expired", first_read(_BACKLOG, days_old=2) / alone


def many_outputs(ours: Contender) -> Measurements:
    kinds = {
        "warm search": seeded.sentence_query,
        "an identifier that is in none": "ERR_QUOTA_{}_EXCEEDED".format,
    }
    timings: dict[str, list[float]] = defaultdict(list)
    with ours.place() as place:
        for stored, count in zip((0, *_OUTPUTS), _OUTPUTS, strict=False):
            _deposit(place, range(stored, count))
            _index_waiting(place)
            with place.server() as server:
                for kind, query in kinds.items():
                    times = (
                        _timed(server, "ctx_search", queries=[query(n)]) for n in range(_REPEATS)
                    )
                    timings[kind].append(median(times))
            line = partial(place.run, "statusline", payload={"cwd": str(place.project)})
            timings["status line"].append(median(seconds(line) for _ in range(_REPEATS)))
    for kind, (first, *others) in timings.items():
        for count, taken in zip(_OUTPUTS[1:], others, strict=True):
            yield f"{kind}, {count:,} outputs / {_OUTPUTS[0]}", taken / first


def misspelling(ours: Contender) -> Measurements:
    """After each of several writes, with and without a mass of made-up words in the store."""

    def costs(noise: int) -> tuple[float, int]:
        with ours.place() as place:
            _deposit(place, range(_OUTPUTS[0]))
            if noise:
                text = base64.encodebytes(random.Random(0).randbytes(noise * 3 // 4))
                inbox.deposit(_project(place).inbox, "bash#noise", text, "bench")
            _index_waiting(place)  # in another server, so that it is not part of the peak
            with place.server() as server:
                times = []
                for number in range(5):
                    server.call("ctx_index", content=f"{seeded.NEEDLE} {number}")
                    times.append(_timed(server, "ctx_search", queries=["reconcilaition"]))
                return max(times), peak_bytes(server)

    (time_without, peak_without), (time_with, peak_with) = costs(0), costs(20 * MB)
    yield "a misspelt word, 20 MB of base64 stored / none: time", time_with / time_without
    yield "the same: peak memory", peak_with / peak_without


def many_files(ours: Contender) -> Measurements:
    with _guarded(ours) as place, place.server() as server:
        server.call("ctx_index", content=seeded.NEEDLE, source=_NAMED)

        def read() -> float:
            return _timed(server, "ctx_read", source=_NAMED)

        alone = median(read() for _ in range(_REPEATS))
        files = [place.project / f"src/part{n // 100}/note{n}.md" for n in range(_FILES)]
        for number, file in enumerate(files):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(seeded.sentence_query(number))
        server.call("ctx_index", path="src")
        wait_until_idle(server)
        among = median(read() for _ in range(_REPEATS))
        yield f"a read, {_FILES:,} indexed files and a deny rule / no files", among / alone
        for file in files:
            file.touch()
        yield "the same after touching them all", median(read() for _ in range(_REPEATS)) / alone


@contextmanager
def _guarded(ours: Contender) -> Iterator[Place]:
    with ours.place() as place:
        (settings := place.project / ".claude/settings.json").parent.mkdir()
        settings.write_text(json.dumps({"permissions": {"deny": ["Read(**/*.pem)"]}}))
        yield place


def _timed(server: McpServer, tool: str, **arguments: object) -> float:
    return seconds(partial(server.call, tool, **arguments))


def _project(place: Place) -> Project:
    return project_at(load_settings(place.environ), place.project)


def _deposit(place: Place, numbers: range) -> None:
    """As hooks would have, over a few hundred sessions."""
    project = _project(place)
    for number in numbers:
        text, session = seeded.log_text(_OUTPUT_BYTES, seed=number), f"chat{number // 100}"
        run = Run(f"make target{number % 50}", str(place.project), 0)
        inbox.deposit(project.inbox, f"bash#{number:06x}", text, session, run=run)
        ledger.record(project.ledger, session, "host bash", returned=900, baseline=len(text))


def _index_waiting(place: Place) -> None:
    with place.server():
        while inbox.names(_project(place).inbox):
            time.sleep(0.5)


def _age(project: Project, days: int) -> None:
    import apsw

    shift = days * 86_400
    db = apsw.Connection(str(project.store))
    db.execute("UPDATE sources SET created = created - ?1, used = used - ?1", (shift,))
    db.close()
    for path in map(Path, project.folder.rglob("*")):
        os.utime(path, (time.time() - shift,) * 2)
