"""Runs a native reader in a process of its own.

Only from outside can native code be stopped when a small file unpacks to gigabytes. A reader takes
the file on standard input and prints JSON: its result, or else one string that names the problem.
"""

import json
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from typing import Any

import psutil

from ctxsieve.documents.conversion import ENCRYPTED, TooLarge, Unreadable

MAX_SECONDS = 120

_CHECK_SECONDS = 0.05


def run_reader(script: Path, data: bytes, max_memory: int) -> Any:
    result = json.loads(_output(script, data, max_memory) or b'"the reader crashed"')
    if not isinstance(result, str):
        return result
    if result.startswith("resource limit"):
        raise TooLarge(f"expands past the limit of its reader ({result})")
    raise Unreadable(ENCRYPTED) if result == "encrypted" else ValueError(result)


def _output(script: Path, data: bytes, max_memory: int) -> bytes:
    deadline = time.monotonic() + MAX_SECONDS
    with tempfile.TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        with Popen(
            [sys.executable, "-P", script], stdin=file, stdout=PIPE, stderr=DEVNULL
        ) as reader:
            try:
                while time.monotonic() < deadline:
                    with suppress(TimeoutExpired):
                        return reader.communicate(timeout=_CHECK_SECONDS)[0]
                    TooLarge.check(_memory(reader.pid), max_memory)
            finally:
                reader.kill()
    raise TooLarge(f"takes more than the limit of {MAX_SECONDS} s to read")


def _memory(pid: int) -> int:
    with suppress(psutil.Error):
        process = psutil.Process(pid)  # On Windows, this is a launcher with Python as its child.
        return sum(each.memory_info().rss for each in (process, *process.children()))
    return 0
