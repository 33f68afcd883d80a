import shutil
import subprocess
import time

import psutil
import pytest

_TRIAL = ["bwrap", "--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "true"]

needs_sandbox = pytest.mark.skipif(
    not shutil.which("bwrap") or subprocess.run(_TRIAL, capture_output=True).returncode != 0,
    reason="bubblewrap is missing, or may not make namespaces here",
)


def soon(condition, seconds=10):
    deadline = time.monotonic() + seconds
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return result


def alive(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
