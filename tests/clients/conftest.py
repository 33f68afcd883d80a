"""These tests run real clients, which `.ci/clients FOLDER` installs."""

import os
import sys
import tempfile
from pathlib import Path

import pytest
from harness.machine import Machine

SUITE = """
import pytest

@pytest.mark.parametrize("order", range(1650))
def test_the_total_of_an_order_is_the_sum_of_its_lines(order):
    assert order != 700, "discount applied twice"
    assert order != 1400, "currency was dropped"
"""


@pytest.fixture
def machine(request):
    if not (clients := os.environ.get("CTXSIEVE_TEST_CLIENTS")):
        pytest.skip("CTXSIEVE_TEST_CLIENTS does not name a folder of clients")
    # Clients make sockets in here, for which the paths of `tmp_path` are too long.
    root = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    request.addfinalizer(root.cleanup)
    machine = Machine(Path(root.name).resolve(), Path(clients).resolve())
    config = machine.home / ".config/ctxsieve/config.toml"
    config.parent.mkdir(parents=True)
    config.write_text('retrieval = "bm25"')
    (machine.project / "test_orders.py").write_text(SUITE)
    (machine.project / "build.sh").write_text(
        "seq -f 'compiled module %g' 4000\n"
        "echo 'error: linker cannot find libquartz'\n"
        "seq -f 'cleaned object %g' 4000\n"
        "exit $1\n"
    )
    return machine


@pytest.fixture
def rows_server():
    return {"command": sys.executable, "args": [str(Path(__file__).with_name("rows_server.py"))]}
