"""Lists names and places in little room."""

import os
from collections.abc import Sequence

from ctxsieve.digest.cuts import shorten
from ctxsieve.digest.wording import listing, times

NAME_BYTES = 120
_SHARED_BYTES = 10  # less is not worth taking out
_AS_BEFORE = " (… stands for the start of the name before)"


def list_names(names: Sequence[str], room: int, *, factored: bool = False) -> str:
    """When `factored`, each name leaves out what it shares with the one before."""
    rows = []
    for above, name in zip(["", *names], names[: max(room, 1)], strict=False):
        shared = _shared([above, name]) if factored else ""
        start = max(map(shared.rfind, " .:/_")) + 1
        rows.append(cut("…" + name[start:] if start > _SHARED_BYTES else name, NAME_BYTES))
    listed = listing(rows, room, len(names), "; ")
    return listed + _AS_BEFORE * (factored and "; …" in listed)


def list_places(counts: Sequence[tuple[str, int]], room: int) -> str:
    """An absolute folder that they all share is said once."""
    folder = shared_folder([place for place, _ in counts]) if len(counts) > 1 else ""
    items = times((place.removeprefix(folder), count) for place, count in counts[: max(room, 1)])
    return listing(items, room, len(counts)) + f" (in {folder})" * bool(folder)


def shared_folder(paths: Sequence[str]) -> str:
    shared = _shared(paths)
    folder = shared[: shared.rfind("/") + 1]
    return folder if folder.startswith("/") and len(folder) > _SHARED_BYTES else ""


def cut(text: str, width: int) -> str:
    return shorten(text.encode("utf-8", "replace"), width)


def _shared(texts: Sequence[str]) -> str:
    return os.path.commonprefix(list(texts))  # noqa: RUF071 (by character, as is meant)
