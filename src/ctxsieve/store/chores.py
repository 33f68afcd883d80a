"""A server's work on its store between calls."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress

from ctxsieve.store.workspace import Workspace

_IDLE_SECONDS = 1.0  # after this long without a write, the store gives back its spare space
_log = logging.getLogger(__name__)


def start(workspace: Workspace) -> None:
    """Load or fetch the models now, and index deposits as they come."""
    if not workspace.shared.is_serving:
        workspace.shared.is_serving = True
        threading.Thread(target=_work, args=[workspace], daemon=True).start()


def _work(workspace: Workspace) -> None:
    _attempt(_warm_up, workspace)
    while True:
        while workspace.shared.written.wait(_IDLE_SECONDS):
            workspace.shared.written.clear()
            _attempt(_index_ahead, workspace)
        _attempt(_tidy, workspace)
        workspace.shared.written.wait()


def _attempt(chore: Callable[[Workspace], None], workspace: Workspace) -> None:
    try:
        chore(workspace)
    except Exception as error:  # the next call that needs the work redoes it and reports
        _log.warning("background work failed: %s", error)


def _warm_up(workspace: Workspace) -> None:
    from ctxsieve.store import upkeep

    upkeep.catch_up(workspace)
    if encoder := workspace.index.models.encoder:
        encoder.encode([""])


def _index_ahead(workspace: Workspace) -> None:
    from ctxsieve.store import upkeep
    from ctxsieve_retrieval import StoreBusy

    with suppress(StoreBusy):  # then the next reader does it
        upkeep.index_inbox(workspace)


def _tidy(workspace: Workspace) -> None:
    from ctxsieve.store import retention

    retention.tidy(workspace.index, workspace.settings)
