"""The state of one project's store in this process. Other modules act on it."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.base.private import make_folder
from ctxsieve.base.project import Project
from ctxsieve.base.run import Run
from ctxsieve.base.settings import Settings
from ctxsieve.store import inbox, ledger, retention
from ctxsieve.store.retention import Limits
from ctxsieve.text.long import LongText

if TYPE_CHECKING:
    from ctxsieve_retrieval import Index
    from ctxsieve_retrieval.storage.catalog import Catalog
    from ctxsieve_retrieval.storage.store import Store

_LEAVING_SECONDS = 1.0  # A write in progress is awaited so long. Hosts allow a server two seconds.

NO_CONVERSATION = "command-line"


class Scope(NamedTuple):
    source: str = ""
    labels: tuple[str, ...] = ()
    content_type: str | None = None
    timeline: bool = False
    path: str = ""


class Shared:
    """What all the views of one store in this process have in common."""

    def __init__(self) -> None:
        self.catalog: Catalog | None = None
        self.index: Index | None = None
        self.opening_catalog, self.opening_index = threading.RLock(), threading.Lock()
        self.model_note = ""
        """It says why searches are lexical for now, if they are."""
        self.indexing = threading.Lock()
        """It is held for one portion of the work that keeps the index current."""
        self.indexing_folder = threading.Lock()
        """It is held while a folder is indexed on request, which can take minutes."""
        self.unindexable: dict[str, str] = {}
        """It maps the names of items that cannot be indexed to their labels."""
        self.written = threading.Event()
        """It is set after a write, which leaves work for the background."""
        self.is_serving = False
        """A server lives long enough to leave work to its background thread."""


class Workspace:
    """It is thread-safe. Hooks use it too, so it imports the retrieval library only on demand."""

    def __init__(self, settings: Settings, project: Project) -> None:
        self.settings = settings
        self.project = project
        variables = map(settings.environ.get, ("CLAUDE_CODE_SESSION_ID", "CLAUDE_SESSION_ID"))
        self.session = next(filter(None, variables), NO_CONVERSATION)
        self.shared = Shared()
        self.progress: Callable[[int, int], object] = lambda done, total: None
        """It is told how many files are indexed, of how many. It cancels the work by raising."""

    def seen_from(self, project: Project, session: str) -> "Workspace":
        """Return a view of the same store for a caller in another folder or session."""
        view = Workspace(self.settings, project)
        view.session, view.shared = session, self.shared
        return view

    @property
    def limits(self) -> Limits:
        return Limits.of(self.settings)

    @property
    def catalog(self) -> "Catalog":
        """The catalog gives the stored texts without loading a model."""
        from ctxsieve_retrieval.storage.catalog import Catalog

        shared = self.shared
        with shared.opening_catalog:
            if not shared.catalog or shared.catalog.store.needs_reopening:
                make_folder(self.project.folder)
                shared.catalog = Catalog(self.project.store)
                retention.keep_limits(self.settings, self.project)
            return shared.catalog

    @property
    def index(self) -> "Index":
        from ctxsieve_retrieval import Index

        shared, store = self.shared, self.catalog.store
        with shared.opening_index:
            if not shared.index:
                shared.index = self._open(store)
            if shared.index.store is not store:
                shared.index = Index(store, shared.index.config, shared.index.models)
            shared.index.puts_off = shared.is_serving
            return shared.index

    def deposit(
        self, label: str, text: bytes | LongText, name: str = "", run: Run | None = None
    ) -> None:
        """Store `text` at once, and leave the indexing for later."""
        inbox.deposit(self.project.inbox, label, text, self.session, name, run)
        inbox.remove(self.project.inbox, label, keep=1)  # A job stores its output again and again.
        if not run or run.exit_code is not None:  # A running job is indexed only for a search.
            self.shared.written.set()

    def record(self, tool: str, returned: int, source: str = "", **sizes: int) -> None:
        """Enter a reply in the ledger."""
        file = self.project.ledger
        ledger.record(file, self.session, tool, returned=returned, source=source, **sizes)

    def rest(self) -> None:
        """Before the process ends, finish the indexing and give back the write-ahead log."""
        if index := self.shared.index:
            from ctxsieve_retrieval import StoreError

            with suppress(StoreError):  # Searches work without it, only more slowly.
                while index.finish_some(_LEAVING_SECONDS):
                    pass
        if catalog := self.shared.catalog:
            catalog.store.shrink()

    def _open(self, store: "Store") -> "Index":
        from ctxsieve.store import models
        from ctxsieve_retrieval import Index

        index = Index(store, models.load_tuning(self.settings))
        if self.shared.is_serving and not models.are_cached(self.settings):
            self.shared.model_note = "Lexical search only, while the models are fetched."
            threading.Thread(target=self._load_models, args=[index], daemon=True).start()
        else:
            self._load_models(index)
        return index

    def _load_models(self, index: "Index") -> None:
        """Give the index its models, and fetch them first if they are not cached."""
        from ctxsieve.store import models

        shared = self.shared
        try:
            if not models.are_cached(self.settings):
                models.pull(self.settings, show_progress=not shared.is_serving)
            loaded = models.load(self.settings)
            index.models = (shared.index or index).models = loaded
            shared.model_note = ""
        except (UserError, OSError) as error:
            shared.model_note = (
                f"Lexical search only: {str(error)[:150]}. Try `ctxsieve model pull`."
            )
