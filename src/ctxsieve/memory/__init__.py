"""What happened in each conversation: recorded by hooks, searched, and restored when lost."""

from ctxsieve.memory.journal import (
    Document,
    Event,
    answering,
    documents,
    events,
    forget,
)

__all__ = ["Document", "Event", "answering", "documents", "events", "forget"]
