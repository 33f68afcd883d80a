"""A server's work on its store between calls."""

import logging
from collections.abc import Callable

from ctxsieve.digest import Output
from ctxsieve.store import answers, ingest, refresh, retention  # noqa: F401  The first search needs it.
from ctxsieve.store.workers import PAUSE_SECONDS
from ctxsieve.store.workspace import Workspace
from ctxsieve.text import encoding, plain
from ctxsieve_retrieval import StoreBusy

_ROUND_SECONDS = 60.0  # This often, the server looks at what hooks have left.
_SAMPLE = "2020-01-01T12:00:01Z INFO worker {0} started: token={0} took={0}ms\n"
_log = logging.getLogger(__name__)


def work(workspace: Workspace) -> None:
    """Index output as it comes. All other work waits for a pause, so that a question goes first."""
    written, is_behind = workspace.shared.written, True
    _attempt(_warm_up, workspace)
    while True:
        if written.wait(PAUSE_SECONDS if is_behind else _ROUND_SECONDS):
            written.clear()
            _attempt(ingest.index_waiting, workspace)
            is_behind = True
        elif not (is_behind := _attempt(refresh.index_some, workspace)):
            _attempt(_tidy, workspace)


def _attempt(task: Callable[[Workspace], object], workspace: Workspace) -> bool:
    """After a failure, the next call that needs the work does it and reports any error."""
    try:
        return bool(task(workspace))
    except Exception as error:
        if not isinstance(error, StoreBusy):
            _log.warning("background work failed: %s", error)
        return False


def _warm_up(workspace: Workspace) -> None:
    """Load the models, chardet's tables and the patterns of masks and digests ahead of any call."""
    _ = workspace.index
    sample = "".join(_SAMPLE.format(number) for number in range(100))
    Output(plain.from_string(encoding.decode(sample.encode()).text)).digest()


def _tidy(workspace: Workspace) -> None:
    retention.keep_limits(workspace.settings, workspace.project)
    workspace.catalog.store.shrink()
