"""Hybrid retrieval over tool output, in one SQLite file."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ctxsieve_retrieval.config import RETRIEVERS as RETRIEVERS
    from ctxsieve_retrieval.config import Config as Config
    from ctxsieve_retrieval.index import Index as Index
    from ctxsieve_retrieval.models.embedding import Embedder as Embedder
    from ctxsieve_retrieval.models.encoder import Encoder as Encoder
    from ctxsieve_retrieval.reply.page import Passage as Passage
    from ctxsieve_retrieval.reply.page import SearchReply as SearchReply
    from ctxsieve_retrieval.reply.page import compose as compose
    from ctxsieve_retrieval.reply.page import render as render
    from ctxsieve_retrieval.reply.page import select as select
    from ctxsieve_retrieval.result import Hit as Hit
    from ctxsieve_retrieval.result import Result as Result
    from ctxsieve_retrieval.search import Models as Models
    from ctxsieve_retrieval.storage.scope import Filter as Filter
    from ctxsieve_retrieval.storage.sources import Document as Document
    from ctxsieve_retrieval.storage.sources import Source as Source
    from ctxsieve_retrieval.storage.store import StoreBusy as StoreBusy
    from ctxsieve_retrieval.storage.store import StoreError as StoreError

# Each name is imported on first use, so that reading stored lines never waits for numpy.
_NAMES_BY_MODULE = {
    "config": ("RETRIEVERS", "Config"),
    "index": ("Index",),
    "models.embedding": ("Embedder",),
    "models.encoder": ("Encoder",),
    "reply.page": ("SearchReply", "Passage", "compose", "render", "select"),
    "result": ("Hit", "Result"),
    "search": ("Models",),
    "storage.scope": ("Filter",),
    "storage.sources": ("Document", "Source"),
    "storage.store": ("StoreBusy", "StoreError"),
}


def __getattr__(name: str) -> object:
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
