"""The tools whose output is read exactly. Every module here defines one `FORMAT`."""

import importlib
import os
from functools import cache

from ctxsieve.digest.format import Format


@cache
def known() -> list[Format]:
    """Every format, in the order in which they read."""
    files = sorted(os.listdir(__path__[0]))
    names = [file.removesuffix(".py") for file in files if file.endswith(".py") and file[0] != "_"]
    formats = [importlib.import_module(f"{__name__}.{name}").FORMAT for name in names]
    return sorted(formats, key=lambda format: format.order)
