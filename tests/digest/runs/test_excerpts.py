"""What the digest of a failed run shows when no report explains it."""

import random
import string

import pytest

from ctxsieve.digest import Output


def digest(text, **options):
    return Output(text, failed=True).digest(**options).text


@pytest.mark.parametrize("lines", [600, 200_000])
@pytest.mark.parametrize(
    "line", ["ERROR replica fell behind", "switched to the standby key", "인증서가 만료되었습니다"]
)
def test_one_line_among_routine_ones(among, line, lines):
    assert line in digest(among([line], lines))


def test_a_failure_among_lines_that_all_differ():
    pick = random.Random(1)
    rows = [f"token {''.join(pick.choices(string.ascii_letters, k=20))}" for _ in range(70_000)]
    rows[31_000] = "FATAL token expired"
    assert "FATAL token expired" in digest("\n".join(rows).encode())


def test_what_a_step_printed_before_it_failed_outranks_the_cleaning_up():
    pick = random.Random(2)
    noise = [" ".join(pick.choices(string.ascii_lowercase, k=30)) for _ in range(600)]
    said = ["the bundle is larger than it may be", "size: 114 KB", "limit: 110 KB"]
    text = "\n".join([*noise[:300], *said, 'The command "npm test" exited with 1.', *noise[300:]])
    assert "\n".join(said) in digest(text.encode())


def test_a_ci_job_with_a_time_on_every_line_is_no_service_log(among):
    failed = [
        "a.ts(3,1): error TS2322: no such type",
        "##[error]Process completed with exit code 2.",
    ]
    lines = among(failed).splitlines(keepends=True)
    text = b"".join(b"2027-01-02T10:00:00.1234567Z " + line for line in lines)
    assert "[1 error TS2322;" in Output(text).digest().text


def test_the_projects_frame_is_found_among_a_librarys(among):
    frames = [f"    at step{n} (node_modules/kit/{chr(97 + n % 26)}.js:{n}:1)" for n in range(90)]
    frames.insert(40, "    at save (src/orders.js:12:3)")
    assert "src/orders.js:12:3" in digest(
        among(["TypeError: id is undefined", *frames]), budget=600
    )


def test_a_repeated_error_is_counted(among):
    errors = [f"ERROR: no answer from shard {n % 7}" for n in range(133)]
    assert "[133 error messages;" in digest(among(errors))


def test_a_compilers_error_shows_inside_a_wrappers_report(among):
    copied = [f"    copying kit/m{n}.py -> build/kit" for n in range(200)]
    report = ["× Building the wheel did not run successfully.", *copied]
    assert "zbar.h" in digest(
        among([*report, "    scan.c:2:10: fatal error: zbar.h: No such file"])
    )


@pytest.mark.parametrize("separator", [", ", ",\n  "])
def test_the_difference_between_two_large_values(among, separator):
    values = [f'"zone{n}": {n * 7}' for n in range(400)]
    changed = [*values[:141], '"zone141": 31337', *values[142:]]
    report = ["not ok 7 rates", f"expected: {separator.join(values)}"]
    reply = digest(among([*report, f"actual: {separator.join(changed)}"]))
    assert '"zone141": 987' in reply
    assert '"zone141": 31337' in reply


def test_a_failure_inside_one_huge_line():
    text = b"tick " * 400_000 + b"FATAL: clock went backwards " + b"tick " * 400_000
    assert "FATAL: clock went backwards" in digest(text)
