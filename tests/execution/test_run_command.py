import re

import pytest


@pytest.mark.parametrize(
    ("words", "code", "printed"),
    [
        (["--", "echo", "$HOME", "--intent"], 0, "exit 0\n$HOME --intent\n"),
        (["--", "echo a | tr a b; echo c >&2; exit 7"], 7, "exit 7\nb\n[stderr]\nc\n"),
        (["--", "sh", "-c", "kill -TERM $$"], 143, "killed by SIGTERM\n"),
        (["--timeout", "300", "--", "echo a; sleep 60"], 124, "timed out after 300 ms\na\n"),
        (["--", "echo a; sleep 0.2; kill -INT $PPID; sleep 60"], 130, "interrupted\na\n"),
        (["--", "sleep 60 & echo a"], 0, "exit 0\na\n"),
        (["--", "no-such-program", "x"], 127, ""),
        (["cat"], 0, "exit 0\npiped\n"),
    ],
)
def test_keeps_the_exit_code(cli, words, code, printed):
    result = cli("run", *words, input="piped")
    assert (result.returncode, result.stdout) == (code, printed)


def test_large_output_is_digested_and_stored(cli):
    result = cli("run", "--", "seq 9000; echo 'error: disk full' >&2; exit 2")
    assert result.returncode == 2
    assert "error: disk full" in result.stdout
    assert len(result.stdout.encode()) <= 4001
    assert "\n4500\n" in cli("read", re.search(r"run#\w+", result.stdout)[0], 4499).stdout
