"""One project's store, kept up to date. Every interface goes through here."""

from __future__ import annotations

import logging
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, NamedTuple

from ctxsieve import inbox
from ctxsieve.errors import UserError
from ctxsieve.private import make_folder, write_atomically
from ctxsieve.project import Project
from ctxsieve.settings import Settings

if TYPE_CHECKING:
    from ctxsieve_retrieval import Index, Source

_IDLE_SECONDS = 1.0  # after this long without a write, the store gives back its spare space
_log = logging.getLogger(__name__)


class Scope(NamedTuple):
    source: str = ""
    labels: tuple[str, ...] = ()
    content_type: str | None = None
    timeline: bool = False


class Workspace:
    """Blocking and thread-safe. The retrieval library is imported only once it is needed."""

    def __init__(self, settings: Settings, project: Project) -> None:
        self.settings = settings
        self.project = project
        variables = map(settings.environ.get, ("CLAUDE_CODE_SESSION_ID", "CLAUDE_SESSION_ID"))
        self.session = next(filter(None, variables), os.urandom(8).hex())
        self.model_note = ""
        """Why searches are lexical for now, if they are."""
        self.memory_versions: dict[str, str] = {}
        self.at_hand: dict[Path, bytes] = {}
        """The newest deposit, until it is indexed."""
        self.inbox_turn = threading.Lock()
        self._index: Index | None = None
        self._opening = threading.Lock()
        self._chores: SimpleQueue[Callable[[], object]] | None = None

    @property
    def index(self) -> Index:
        with self._opening:
            self._index = self._index or self._open()
            return self._index

    def work_in_background(self) -> None:
        """For a server: load or fetch the models now, and index deposits as they come."""
        if self._chores is None:
            self._chores = SimpleQueue()
            threading.Thread(target=self._do_chores, args=[self._chores], daemon=True).start()
            self._chores.put(self._warm_up)

    def deposit(self, label: str, text: bytes, name: str = "") -> None:
        """Store `text` at once, and leave the indexing for later."""
        path = inbox.deposit(self.project.inbox, label, text, self.session, name)
        self.at_hand = {path: text}
        self.after_write()

    def after_write(self) -> None:
        if self._chores:
            self._chores.put(self._index_ahead)

    def catch_up(self, *awaited: str) -> list[str]:
        """Index whatever is waiting or has changed. Returns notes for the reader.

        Only output with one of `awaited` in its label is worth a long wait for another writer.
        """
        from ctxsieve import upkeep

        return upkeep.catch_up(self, awaited)

    def tidy(self) -> None:
        from ctxsieve import upkeep

        upkeep.tidy(self.index, self.settings)

    def rest(self) -> None:
        """On the way out: give back the write-ahead log, unless that would mean waiting."""
        if self._index:
            self._index.store.shrink()

    def source(self, label: str) -> Source | None:
        from ctxsieve import upkeep

        upkeep.await_output(self, [label])
        return self.index.source(label)

    def search(
        self,
        query: str,
        scope: Scope = Scope(),
        *,
        budget: int | None = None,
        limit: int | None = None,
        caught_up: bool = False,
    ) -> str:
        from ctxsieve import answers

        budget = budget or self.settings.search_bytes
        return answers.answer(self, query, scope, budget, limit, caught_up)

    def _open(self) -> Index:
        from ctxsieve import models, upkeep
        from ctxsieve_retrieval import Index

        make_folder(self.project.folder)
        if not self.project.nameplate.exists():
            write_atomically(self.project.nameplate, os.fsencode(self.project.root))
        index = Index(self.project.store, models.load_tuning(self.settings))
        if models.are_cached(self.settings):
            index.models = models.load(self.settings)
        elif self._chores:
            self.model_note = "Lexical search only, while the models are fetched."
            threading.Thread(target=self._fetch_models, args=[index], daemon=True).start()
        else:
            self._fetch_models(index, show_progress=True)
        upkeep.expire(index, self.project, self.settings)
        return index

    def _fetch_models(self, index: Index, show_progress: bool = False) -> None:
        from ctxsieve import models

        try:
            models.pull(self.settings, show_progress=show_progress)
            index.models, self.model_note = models.load(self.settings), ""
        except (UserError, OSError) as error:
            self.model_note = f"Lexical search only: {str(error)[:150]}. Try `ctxsieve model pull`."

    def _index_ahead(self) -> None:
        from ctxsieve import upkeep
        from ctxsieve_retrieval import StoreBusy

        with suppress(StoreBusy):  # then the next reader does it
            upkeep.index_inbox(self)

    def _warm_up(self) -> None:
        self.catch_up()
        if encoder := self.index.models.encoder:
            encoder.encode([""])

    def _do_chores(self, chores: SimpleQueue[Callable[[], object]]) -> None:
        is_tidy = True
        while True:
            try:
                chore, is_tidy = chores.get(timeout=None if is_tidy else _IDLE_SECONDS), False
            except Empty:
                chore, is_tidy = self.tidy, True
            try:
                chore()
            except Exception as error:  # the next call that needs the work redoes it and reports
                _log.warning("background work failed: %s", error)
