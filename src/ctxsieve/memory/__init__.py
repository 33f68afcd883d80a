"""What happened in each conversation: recorded by hooks, searched, and restored when lost."""

from ctxsieve.memory.journal import (
    CATEGORIES,
    Document,
    Event,
    answering,
    documents,
    events,
    forget,
)

__all__ = ["CATEGORIES", "Document", "Event", "answering", "documents", "events", "forget"]
