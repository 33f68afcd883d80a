"""What happened in each conversation: recorded by hooks, searched, and restored when lost."""

from ctxsieve.memory.searchable import events

__all__ = ["events"]
