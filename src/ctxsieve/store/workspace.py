"""The state of one project's store in this process. Other modules act on it."""

from __future__ import annotations

import copy
import os
import threading
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.base.private import make_folder, write_atomically
from ctxsieve.base.project import Project
from ctxsieve.base.run import Run
from ctxsieve.base.settings import Settings
from ctxsieve.store import inbox

if TYPE_CHECKING:
    from ctxsieve_retrieval import Index

NO_CONVERSATION = "command-line"


class Scope(NamedTuple):
    source: str = ""
    labels: tuple[str, ...] = ()
    content_type: str | None = None
    timeline: bool = False


class Shared:
    """What all the views of one store in this process have in common."""

    def __init__(self) -> None:
        self.opening = threading.Lock()
        self.index: Index | None = None
        self.model_note = ""
        self.memory_versions: dict[str, str] = {}
        self.at_hand: dict[Path, bytes] = {}
        """The newest deposit, until it is indexed."""
        self.inbox_turn = threading.Lock()
        self.written = threading.Event()
        """Set after a write, which leaves work for the background."""
        self.is_serving = False
        """Whether the process lives long enough for work to be left to the background."""


class Workspace:
    """Blocking and thread-safe. The retrieval library is imported only once it is needed."""

    def __init__(self, settings: Settings, project: Project) -> None:
        self.settings = settings
        self.project = project
        variables = map(settings.environ.get, ("CLAUDE_CODE_SESSION_ID", "CLAUDE_SESSION_ID"))
        self.session = next(filter(None, variables), NO_CONVERSATION)
        self.shared = Shared()

    def seen_from(self, project: Project, session: str) -> Workspace:
        """The same store, for a caller in another folder of the project or another session."""
        view = copy.copy(self)
        view.project, view.session = project, session
        return view

    @property
    def index(self) -> Index:
        with self.shared.opening:
            self.shared.index = self.shared.index or self._open()
            return self.shared.index

    @property
    def model_note(self) -> str:
        """Why searches are lexical for now, if they are."""
        return self.shared.model_note

    def deposit(self, label: str, text: bytes, name: str = "", run: Run | None = None) -> None:
        """Store `text` at once, and leave the indexing for later."""
        path = inbox.deposit(self.project.inbox, label, text, self.session, name, run)
        self.shared.at_hand = {path: text}
        self.shared.written.set()

    def rest(self) -> None:
        """On the way out: give back the write-ahead log, unless that would mean waiting."""
        if index := self.shared.index:
            index.store.shrink()

    def _open(self) -> Index:
        from ctxsieve.store import models, retention
        from ctxsieve_retrieval import Index

        make_folder(self.project.folder)
        if not self.project.nameplate.exists():
            write_atomically(self.project.nameplate, os.fsencode(self.project.root))
        index = Index(self.project.store, models.load_tuning(self.settings))
        if models.are_cached(self.settings):
            index.models = models.load(self.settings)
        elif self.shared.is_serving:
            self.shared.model_note = "Lexical search only, while the models are fetched."
            threading.Thread(target=self._fetch_models, args=[index], daemon=True).start()
        else:
            self._fetch_models(index, show_progress=True)
        retention.expire(index, self.project, self.settings)
        return index

    def _fetch_models(self, index: Index, show_progress: bool = False) -> None:
        from ctxsieve.store import models

        try:
            models.pull(self.settings, show_progress=show_progress)
            index.models, self.shared.model_note = models.load(self.settings), ""
        except (UserError, OSError) as error:
            self.shared.model_note = (
                f"Lexical search only: {str(error)[:150]}. Try `ctxsieve model pull`."
            )
