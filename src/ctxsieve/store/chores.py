"""A server's work on its store between calls."""

import importlib
import logging
import threading
from collections.abc import Callable

from ctxsieve.store import retention
from ctxsieve.store.retention.errands import PAUSE_SECONDS
from ctxsieve.store.workspace import Workspace

_IDLE_SECONDS = 1.0  # after this long without a write, old work is taken up
_ROUND_SECONDS = 60.0  # between looks at what hooks have left
_FIRST_NEEDED = (
    "psutil",
    "ctxsieve.store.answers",
    "ctxsieve.store.files.report",
    "ctxsieve_retrieval.chunking.detect",
)
# Masking and digests compile their patterns on first use, which takes longer than a small call.
_REHEARSED = (
    "2020-01-01T12:00:01Z INFO worker {0} started: token={0} took={0}ms\n",
    "tests/test_a.py::test_{0} FAILED\nsrc/a.py:{0}: ValueError: bad\n1 failed, {0} passed\n",
    '{{"id": {0}, "name": "item"}}\n',
)
_log = logging.getLogger(__name__)


def start(workspace: Workspace) -> None:
    """Load or fetch the models now, and index deposits as they come."""
    if not workspace.shared.is_serving:
        workspace.shared.is_serving = True
        threading.Thread(target=_work, args=[workspace], daemon=True).start()


def _work(workspace: Workspace) -> None:
    written = workspace.shared.written
    _attempt(_warm_up, workspace)
    while True:
        while written.wait(_IDLE_SECONDS):
            written.clear()
            _attempt(_index_own, workspace)
            # A question that follows at once goes first. An agent's next one finds this done.
            while not written.wait(PAUSE_SECONDS) and _attempt(_finish_indexing, workspace):
                pass
        while _attempt(_work_off, workspace) and not written.wait(PAUSE_SECONDS):
            pass
        _attempt(_tidy, workspace)
        written.wait(_ROUND_SECONDS)


def _attempt(chore: Callable[[Workspace], bool | None], workspace: Workspace) -> bool | None:
    from ctxsieve_retrieval import StoreBusy

    try:
        return chore(workspace)
    except StoreBusy:  # then the next call that needs the work does it
        return None
    except Exception as error:  # likewise, and reports it
        _log.warning("background work failed: %s", error)
        return None


def _warm_up(workspace: Workspace) -> None:
    """Load what the first call would wait for, but for the rescorer: it takes 80 MB."""
    from ctxsieve.digest import Output
    from ctxsieve.text import plain

    _ = workspace.index
    for module in _FIRST_NEEDED:
        importlib.import_module(module)
    for line in _REHEARSED:
        text = plain.from_string("".join(line.format(n) for n in range(100)), output=True)
        Output(text).digest(budget=1000, follow_up="")


def _index_own(workspace: Workspace) -> None:
    from ctxsieve.store.upkeep import outputs

    outputs.index_own(workspace)


def _finish_indexing(workspace: Workspace) -> bool:
    from ctxsieve.store import upkeep

    return upkeep.finish_indexing(workspace)


def _work_off(workspace: Workspace) -> bool:
    from ctxsieve.store import upkeep

    return upkeep.work_off(workspace)


def _tidy(workspace: Workspace) -> None:
    retention.keep_limits(workspace.settings, workspace.project, workspace.catalog)
    workspace.catalog.store.shrink()
