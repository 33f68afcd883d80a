"""Small pieces of replies that the tools and the command line share."""

import json
from collections.abc import Callable, Iterable

from ctxsieve.text.budget import size

Spell = Callable[..., str]
"""It writes keyword parameters as the caller would give them. `...` stands for any value."""


def as_parameters(**parameters: object) -> str:
    return " ".join(
        name if value is ... else f"{name}={json.dumps(value, ensure_ascii=False)}"
        for name, value in parameters.items()
    )


def ending(exit_code: int) -> str:
    return f"exit {exit_code}" if exit_code >= 0 else f"signal {-exit_code}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def fitting(texts: Iterable[str], room: int, separator: str) -> list[str]:
    """Return the first texts, as many as fit in `room` bytes with a separator after each."""
    taken = []
    for text in texts:
        if (room := room - size(text + separator)) < 0:
            break
        taken.append(text)
    return taken
