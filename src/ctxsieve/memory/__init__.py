"""What happened in each conversation: recorded by hooks, searched, and restored when lost."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from ctxsieve.base.project import Project
from ctxsieve.memory.journal import forget
from ctxsieve.memory.searchable import answering, events, journals, sources

__all__ = ["answering", "documents", "events", "forget"]


def documents(project: Project) -> Iterator[Any]:
    for journal in journals(project):
        yield SimpleNamespace(
            label=f"memory:{journal.name}",
            session=journal.session,
            version=journal.version,
            read=lambda journal=journal: b"".join(s.text for s in sources(project, journal)),
        )
