"""What a digest of a run shows."""

import random
import string
import subprocess
import sys

import pytest

from ctxsieve.digest import digest

SUITE = """
import pytest

@pytest.mark.parametrize("case", range(238))
def test_shipping_rate_for_each_destination_zone(case):
    assert case + (1000 if case == 97 else 0) == case

@pytest.mark.parametrize("year", [2025, 2026])
def test_rates(year):
    published = {f"shipping_rate_zone_{n:04}": n * 3 for n in range(400)}
    assert published | {"shipping_rate_zone_0271": 813 if year == 2025 else 86420} == published
"""


def test_a_verbose_pytest_run_with_one_differing_key(tmp_path):
    (tmp_path / "test_rates.py").write_text(SUITE)
    command = [sys.executable, "-m", "pytest", "-vv", "-p", "no:cacheprovider", "--color=no"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True).stdout
    assert len(output) > 130_000
    reply = digest(output.replace(b"\r", b""), failed=True)
    for fact in (
        *("destination_zone[97]", "1000", "test_rates.py:6"),
        *("test_rates[2026]", "0271': 86420", "0271': 813", "test_rates.py:11"),
        "2 failed, 238 passed",
    ):
        assert fact in reply


@pytest.mark.parametrize("lines", [600, 200_000])
@pytest.mark.parametrize("failed", [True, False, None])
@pytest.mark.parametrize(
    "line", ["ERROR replica fell behind", "switched to the standby key", "인증서가 만료되었습니다"]
)
def test_one_line_among_routine_ones(among, line, failed, lines):
    assert line in digest(among([line], lines), failed=failed)


def test_a_failure_among_lines_that_all_differ():
    pick = random.Random(1)
    rows = [
        f"INFO token {''.join(pick.choices(string.ascii_letters, k=20))}" for _ in range(90_000)
    ]
    rows[41_000] = "FATAL token expired"
    assert "[… " in (reply := digest("\n".join(rows).encode(), failed=True))
    assert "FATAL token expired" in reply


def test_a_cascade_folds_behind_its_first_instance(among):
    cascade = [f"src/m{n}.c:{n}:1: error: unknown type name 'port_t'" for n in range(1, 301)]
    cascade.insert(200, "src/x.c:9:2: error: too few arguments to function 'send'")
    reply = digest(among(cascade), failed=True, budget=800)
    assert f"{cascade[0]}\n[×300 like this]" in reply
    assert "too few arguments" in reply


@pytest.mark.parametrize("lines", [600, 60_000])
def test_failures_that_differ_in_a_number_are_each_shown(among, lines):
    routine = "test_case[{n}] PASSED"
    text = b"".join(among([f"test_case[900{n}] FAILED"], lines // 4, routine) for n in range(4))
    reply = digest(text, failed=True)
    assert all(f"test_case[900{n}] FAILED" in reply for n in range(4))


def test_the_users_frame_is_found_among_a_librarys(among):
    frames = [f"    at step{n} (node_modules/kit/{chr(97 + n % 26)}.js:{n}:1)" for n in range(90)]
    frames.insert(40, "    at save (src/orders.js:12:3)")
    reply = digest(among(["TypeError: id is undefined", *frames]), failed=True, budget=600)
    assert "src/orders.js:12:3" in reply


def test_a_finding_comes_with_the_file_it_hangs_under():
    blocks = [[f"src/{name}.js", *["  3:1  warning  Unused variable"] * 20] for name in "abcdefg"]
    blocks[3].append("  88:4  error  'total' is not defined")
    text = "\n\n".join(map("\n".join, blocks)).encode()
    reply = digest(text, failed=True, budget=500)
    assert "src/d.js" in reply
    assert "88:4" in reply


@pytest.mark.parametrize("separator", [", ", ",\n  "])
def test_the_difference_between_two_large_values(among, separator):
    values = [f'"zone{n}": {n * 7}' for n in range(400)]
    changed = [*values[:141], '"zone141": 31337', *values[142:]]
    report = ["not ok 7 rates", f"expected: {separator.join(values)}"]
    reply = digest(among([*report, f"actual: {separator.join(changed)}"]), failed=True)
    assert '"zone141": 987' in reply
    assert '"zone141": 31337' in reply


def test_a_failure_inside_one_huge_line():
    text = b"tick " * 400_000 + b"FATAL: clock went backwards " + b"tick " * 400_000
    assert "FATAL: clock went backwards" in digest(text, failed=True)


def test_an_odd_number_in_an_ordinary_line(among):
    routine = "served page {n} to client, status=200 time={ms}ms"
    text = among(["served page 5 to client, status=503 time=11ms"], routine=routine)
    text += among(["served the page 5 status=200", routine.format(n=1, ms=48211)], 200, routine)
    reply = digest(b"starting up\n" * 30 + text, failed=False)
    assert "status=503" in reply
    assert "48211ms" in reply


@pytest.mark.parametrize("failed", [False, None])
def test_a_successful_run_is_short(among, failed):
    text = among([], routine="  ✓ reports an error for input {n}") + b"600 passed, 0 failed\n"
    reply = digest(text, failed=failed)
    assert "600 passed" in reply
    assert len(reply) < 400


def test_a_failure_hidden_by_a_pipe_is_still_explained(among):
    failure = ["✗ rounds the tax", "  expected 21, got 19"]
    text = among(failure, routine="✓ case {n}") + b"600 passed, 1 failed\n"
    assert "expected 21, got 19" in digest(text, failed=False)


@pytest.mark.parametrize("stdout", [b"error: thing %d broke\n", b'{"id": %d}\n', b"%d,a,b\n"])
def test_some_stderr_always_shows(stdout):
    text = b"".join(stdout % n for n in range(900)) + b"[stderr]\nusing a stale cache\n\n"
    assert "[stderr]\nusing a stale cache" in digest(text, failed=False, budget=500)
