"""A server's work on its store between calls. It loads the indexer, so a thread imports it."""

import logging
from collections.abc import Callable

from ctxsieve.digest import Output
from ctxsieve.store import answers, ingest, refresh, retention  # noqa: F401  The first search needs it.
from ctxsieve.store.workers import PAUSE_SECONDS
from ctxsieve.store.workspace import Workspace
from ctxsieve.text import plain
from ctxsieve_retrieval import StoreBusy

_IDLE_SECONDS = 1.0  # Older work is taken up after this long without a write.
_ROUND_SECONDS = 60.0  # This often, the server looks at what hooks have left.
_SAMPLE = "2020-01-01T12:00:01Z INFO worker {0} started: token={0} took={0}ms\n"
_log = logging.getLogger(__name__)


def work(workspace: Workspace) -> None:
    """Load or fetch the models, and then index outputs as they come."""
    written = workspace.shared.written
    _attempt(_warm_up, workspace)
    while True:
        while written.wait(_IDLE_SECONDS):
            written.clear()
            _attempt(ingest.index_own, workspace)
            # A question that follows at once goes first. An agent's next one finds this done.
            while not written.wait(PAUSE_SECONDS) and _attempt(refresh.finish_some, workspace):
                pass
        while _attempt(refresh.index_some, workspace) and not written.wait(PAUSE_SECONDS):
            pass
        _attempt(_tidy, workspace)
        written.wait(_ROUND_SECONDS)


def _attempt(task: Callable[[Workspace], bool | None], workspace: Workspace) -> bool | None:
    """After a failure, the next call that needs the work does it and reports any error."""
    try:
        return task(workspace)
    except StoreBusy:
        return None
    except Exception as error:
        _log.warning("background work failed: %s", error)
        return None


def _warm_up(workspace: Workspace) -> None:
    """Open the index, and have masking and digests compile their patterns before the first call."""
    _ = workspace.index
    text = plain.from_string("".join(_SAMPLE.format(number) for number in range(100)))
    Output(text).digest()


def _tidy(workspace: Workspace) -> None:
    retention.keep_limits(workspace.settings, workspace.project)
    workspace.catalog.store.shrink()
