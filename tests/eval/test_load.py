import json
import subprocess
import sys

import pytest

from ctxsieve_eval.bench import seeded
from ctxsieve_eval.servers import EXECUTABLE

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def evaluate(environ, *args):
    return subprocess.run(
        [f"{EXECUTABLE}-eval", *args], env=environ, capture_output=True, text=True
    )


@on_linux
def test_killed_servers_lose_no_acknowledged_write(environ):
    result = evaluate(environ, "stress", "--servers=4", "--calls=240", "--kills=6", "--flood-mb=0")
    assert result.stdout.endswith("No faults.\n"), result.stdout + result.stderr


@on_linux
def test_the_benchmark_runs(environ, tmp_path):
    out = tmp_path / "bench.json"
    result = evaluate(
        environ, "bench", "--jobs", "hooks", "small_calls", "--rounds=1", f"--out={out}"
    )
    assert result.returncode == 0, result.stderr
    assert "hook: PostToolUse" in json.loads(out.read_text())


@pytest.mark.parametrize("kind", seeded.KINDS)
def test_benchmark_inputs_have_their_size_and_one_needle(kind, tmp_path):
    seeded.write(kind, 50_000, tmp_path)
    text = "".join(file.read_text() for file in tmp_path.rglob("*") if file.is_file())
    assert 50_000 <= len(text) < 52_000
    assert text.count(seeded.NEEDLE) == 1
