"""Hybrid retrieval over tool output, in one SQLite file."""

from ctxsieve_retrieval.config import LISTS, Config
from ctxsieve_retrieval.index import Index
from ctxsieve_retrieval.models.embedding import Embedder
from ctxsieve_retrieval.models.encoder import Encoder
from ctxsieve_retrieval.passages import Page, Passage, compose, render, select
from ctxsieve_retrieval.search import Hit, Models, Result
from ctxsieve_retrieval.storage.scope import Filter
from ctxsieve_retrieval.storage.sources import Document, Source
from ctxsieve_retrieval.storage.store import StoreBusy, StoreError

__all__ = [
    "LISTS",
    "Config",
    "Document",
    "Embedder",
    "Encoder",
    "Filter",
    "Hit",
    "Index",
    "Models",
    "Page",
    "Passage",
    "Result",
    "Source",
    "StoreBusy",
    "StoreError",
    "compose",
    "render",
    "select",
]
