"""The tools whose output is read exactly. Every module here defines one `FORMAT`."""

import importlib
import os
from collections.abc import Iterator

from ctxsieve.digest.format import Format

_COMMONEST = ("pytest", "jest", "vitest", "go_test", "cargo_test")


def known() -> Iterator[Format]:
    """Every format, in the order in which they read.

    Each is imported when its turn comes, because a hook that has its answer early stops asking.
    """
    files = sorted(os.listdir(__path__[0]))
    names = [file.removesuffix(".py") for file in files if file.endswith(".py") and file[0] != "_"]
    later = []
    for name in dict.fromkeys([*_COMMONEST, *names]):
        found: Format = importlib.import_module(f"{__name__}.{name}").FORMAT
        if found.order:
            later.append(found)
        else:
            yield found
    yield from sorted(later, key=lambda each: each.order)
