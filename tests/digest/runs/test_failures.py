"""What the digest of a test run says, held against what is known of the run."""

import re
import subprocess
import sys

import pytest
from digest.runs import reporters
from digest.runs.reporters import STYLES, crashes, plan, printed

from ctxsieve.digest import Output

HEAD = re.compile(
    r"^\[(?:([\d,]+) failure|failed: )[^\n]*?(?: at (.+?))?; (?:e.g. )?lines? (\d+)(?:-(\d+))?\]$",
    re.M,
)


def digest(text, failed=True, **options):
    return Output(text, failed=failed).digest(**options).text


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(("seed", "failures"), [(1, 5), (2, 7), (3, 12), (4, 40), (5, 800)])
def test_each_cause_comes_once_with_its_exact_count(style, seed, failures):
    cases = plan(seed, failures)
    text = printed(style, cases)
    reply = digest(text)
    heads = HEAD.findall(reply)
    assert sum(int(count or 1) for count, *_ in heads) == failures
    for source, count in crashes(cases).items():
        ((said, _, first, last),) = [head for head in heads if re.search(rf"\b{source}\b", head[1])]
        assert int(said or 1) == count
        message = reporters.CRASHES[source - 700][1]
        assert message in reply
        assert message.encode() in b"".join(text.split(b"\n")[int(first) - 1 : int(last or first)])
    in_source = [
        bool(re.search(r"\b70[012]\b", place)) and "est" not in place for _, place, *_ in heads
    ]
    assert in_source == sorted(in_source, reverse=True)
    assert len(reply.encode()) <= (3000 if failures > 40 else 4000)
    assert failures > 40 or all(case.name in reply for case in cases if case.error)
    assert not any(case.name in reply for case in cases if not case.error)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("budget", [300, 500, 900])
def test_what_does_not_fit_is_counted(style, budget):
    reply = digest(printed(style, plan(6, 90)), budget=budget)
    rest = re.findall(r"^\[(\d+) failure[^\n]* kinds?, e.g", reply, re.M)
    assert sum(int(count or 1) for count, *_ in HEAD.findall(reply)) + sum(map(int, rest)) == 90


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("failed", [False, None])
def test_a_passing_run_takes_a_few_lines(style, failed):
    text = printed(style, plan(1, 0, passes=600))
    assert len(digest(text, failed).splitlines()) <= 5
    assert not Output(text, failed=failed).is_failed_run


@pytest.mark.parametrize("style", STYLES)
def test_a_failure_hidden_by_a_pipe_is_still_explained(style):
    text = printed(style, plan(3, 12, passes=300))
    assert Output(text).is_failed_run
    assert digest(text, failed=False) == digest(text, failed=True)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("failures", [1, 2])
def test_a_few_failures_come_with_their_name_message_and_place(style, failures):
    cases = plan(failures, failures, passes=200)
    reply = digest(printed(style, cases))
    for case in filter(lambda case: case.error, cases):
        assert all(
            str(part) in reply for part in (case.name, case.message, case.source or case.line)
        )


def test_recurring_lines_are_counted_where_reports_cannot_be_told_apart():
    said = ["no rate for zone {}", "the parcel is too heavy", "the parcel is too heavy"]
    text = "".join(f"{n:x}y went wrong\n{said[n % 3].format(n * 7)}\n" for n in range(300))
    reply = digest(text.encode())
    assert "[200 times, numbers aside; first: line 4] the parcel is too heavy" in reply
    assert "[100 times, numbers aside; first: line 2] no rate for zone 0" in reply


def test_the_wordings_of_a_cause_are_counted_apart():
    cases = [
        reporters.Case(f"test_{n}x", n, "TypeError", f"'{'str' if n < 3 else 'Box'}' is odd", 700)
        for n in range(20)
    ]
    reply = digest(printed(reporters.pytest, cases))
    assert "[20 failures at shop/cart.py:700;" in reply
    assert "[17 of them] TypeError: 'Box' is odd" in reply
    assert "[3 of them, e.g. test_0x] TypeError: 'str' is odd" in reply


@pytest.mark.parametrize(
    "report",
    [
        'Traceback (most recent call last):\n  File "shop/a.py", line 3, in f\nKeyError: zone\n\n'
        "The above exception was the direct cause of the following exception:\n\n"
        'Traceback (most recent call last):\n  File "shop/a.py", line 5, in f\n'
        "SetupError: no start\n",
        "SetupError: no start\n\tat shop.A.f(A.java:5)\n"
        "Caused by: KeyError: zone\n\tat shop.A.g(A.java:3)\n",
    ],
)
def test_a_wrapped_exception_comes_with_the_one_behind_it(report):
    text = "".join(f"FAIL: test_{n}\n{report}\n" for n in range(30)) + "30 failed\n"
    reply = digest(text.encode(), essentials=True)
    assert "SetupError: no start" in reply
    assert "KeyError: zone" in reply


def test_assertions_that_caught_one_exception_are_one_cause():
    caught = "\nE        +  where it = <Result KeyError('zone')>"
    said = ["assert 1 == 0", "assert 'usage' in ''", "assert not ['a']"]
    cases = [
        reporters.Case(f"test_{n}x", n, "AssertionError", said[n % 3] + caught) for n in range(30)
    ]
    assert "[30 failures that all mention KeyError('zone');" in digest(
        printed(reporters.pytest, cases)
    )


def test_a_few_crashes_at_one_place_are_one_cause_with_every_wording():
    cases = [reporters.Case(f"test_{n}x", n, "IndexError", f"no row {n}", 700) for n in range(5)]
    reply = digest(printed(reporters.pytest, cases))
    assert "[5 failures at shop/cart.py:700;" in reply
    assert all(case.name in reply and case.message in reply for case in cases)


def test_a_slash_in_a_name_makes_no_subtest():
    names = ["joins a == /b", "joins a == /b/", "joins /a"]
    text = "".join(f"FAIL  {name}\nTypeError: no slash\n  at src/a.ts:3:1\n\n" for name in names)
    assert "[3 failures at src/a.ts:3:1;" in digest(f"{text}Tests  3 failed\n".encode())


def test_a_test_that_runs_as_a_process_keeps_its_message():
    reply = digest(
        b"---- lib.rs - add (line 7) stdout ----\nTest executable failed (exit status: 101).\n\n"
        b"thread 'main' panicked at src/lib.rs:9:1:\nthe sum is odd\n\n"
        b"test result: FAILED. 9 passed; 1 failed; 0 ignored\n",
        essentials=True,
    )
    assert "at src/lib.rs:9:1; lines 1-5]\nthe sum is odd" in reply


def test_a_later_suite_that_passes_hides_no_tally_and_no_verdict():
    first = printed(reporters.pytest, plan(1, 2))
    later = printed(reporters.pytest, plan(2, 0, passes=76))
    reply = digest(first + later + b"  unit: FAIL code 1\n  evaluation failed :(\n")
    assert all(fact in reply for fact in ("2 failed", "76 passed", "unit: FAIL code 1"))


def test_failures_that_were_not_recognised_are_owned_up_to():
    text = b"FAIL: test_a\nKeyError: zone\n  at a.js:3:1\n\ntest_b went wrong: no rate\n2 failed\n"
    reply = digest(text)
    assert "leave out 1 failure of the tally" in reply
    assert "test_b went wrong: no rate" in reply


def test_one_line_reports_take_their_names_from_the_closing_list():
    reports = "".join(f"/app/cart.py:7: KeyError: 'zone{n}'\n" for n in range(12))
    listed = "".join(f"FAILED t.py::test_{n}x - KeyErr...\n" for n in range(12))
    reply = digest(f"{reports}=== short test summary info ===\n{listed}12 failed in 1s\n".encode())
    assert "[12 failures at /app/cart.py:7;" in reply
    assert "[1 of them: t.py::test_1x] /app/cart.py:7: KeyError: 'zone1'" in reply


@pytest.mark.parametrize("filler", ["    x = 1", "noise"])
def test_a_long_report_is_never_cut_before_its_exception(filler):
    code = "".join(f"{filler} # {n}\n" for n in range(150))
    report = f"___ test_a ___\n{code}>   total()\nE   KeyError: 'zone'\n\ncart.py:7: KeyError\n"
    reply = digest(f"{report}1 failed in 1s\n".encode())
    assert "KeyError: 'zone'" in reply
    assert len(reply) < 600


def test_a_library_frame_goes_with_its_code():
    reply = digest(
        b'ERROR: test_a (t.A)\nTraceback (most recent call last):\n  File "a.py", line 3, in f\n'
        b'    json.loads(row)\n  File "/usr/lib/python3/json.py", line 9, in loads\n'
        b"    return decode(s)\nValueError: no row\n\nFAILED (errors=1)\n"
    )
    assert "json.loads(row)" in reply
    assert "decode(s)" not in reply


def test_an_exception_group_is_explained_by_its_member():
    reply = digest(
        b"___ test_a ___\n  + Exception Group Traceback (most recent call last):\n"
        b'  |   File "t.py", line 4, in test_a\n  |     run()\n  | ExceptionGroup: 1 failed task\n'
        b'  +-+------ 1 ------\n    |   File "shop.py", line 9, in one\n    |     return 1 / n\n'
        b"    | ZeroDivisionError: division by zero\n1 failed in 1s\n",
        essentials=True,
    )
    assert '"shop.py", line 9; lines 1-9]\nZeroDivisionError: division by zero' in reply


def test_one_line_of_a_test_is_one_cause_whatever_words_it_prints():
    said = [f"    a_test.go:9: ({zone}) has no rate\n" for zone in ("north", "south", "east")]
    text = "".join(f"--- FAIL: TestRate{n} (0.00s)\n{said[n % 3]}" for n in range(20))
    reply = digest(f"{text}--- FAIL: TestSilent (0.00s)\nFAIL\tshop\t0.1s\n".encode())
    assert "[20 failure reports at a_test.go:9;" in reply
    assert "[failed: TestSilent;" in reply


def test_an_error_is_one_cause_under_whatever_words_its_callers_put_in_front():
    error = "no rate for the zone of this parcel"
    said = [f"{words}: {error}" for words in ("got an err", "unexpected error", "load")] * 4
    text = "".join(f"--- FAIL: Test{n} (0s)\n    a_test.go:{n}: {x}\n" for n, x in enumerate(said))
    assert "[12 failure reports; e.g. at a_test.go:" in digest(text.encode())


def test_a_bare_assertion_comes_with_what_the_test_printed():
    report = (
        "___ test_{} ___\n    # a table\n    -----  ---  -----\n>   assert a == b\n"
        "E   AssertionError\n\nt.py:7: AssertionError\n--- Captured stdout call ---\nGot: 175\n"
    )
    reply = digest(("".join(map(report.format, range(20))) + "20 failed in 1s\n").encode())
    assert "[20 failures at t.py:7; e.g. lines 1-9]" in reply
    assert "Got: 175" in reply


def test_a_passing_run_keeps_its_coverage(among):
    rest = "".join(f"0.01s call t.py::test_{name}\n" for name in "abcdefghij")
    text = among([], routine="t.py::test_{n} PASSED") + f"TOTAL  90  9  90%\n{rest}".encode()
    assert "TOTAL  90  9  90%" in digest(text + b"600 passed in 1s\n", failed=False)


def test_a_tally_of_no_failures_is_not_bad_for_its_capitals(among):
    assert not Output(among([]) + b"[ FAIL 0 | WARN 0 | SKIP 0 | PASS 10 ]\n").is_failed_run


def test_a_pending_example_is_no_failure():
    report = "  1) {}\n     RuntimeError: boom\n     # ./spec/a_spec.rb:5\n\n"
    text = f"Pending: (expected)\n\n{report.format('later')}Failures:\n\n{report.format('totals')}"
    reply = digest(f"{text}9 examples, 1 failure, 1 pending\n".encode())
    assert "failed: totals" in reply
    assert "later" not in reply


def test_a_suite_whose_tests_failed_is_no_failure_of_its_own():
    suite = (
        b"not ok 1 - cart\n  ---\n  location: 'a.js:2:1'\n  error: '12 subtests failed'\n  ...\n1.."
    )
    assert "subtests" not in digest(
        printed(reporters.tap, plan(3, 12)).replace(b"\n1..", b"\n" + suite)
    )


def test_long_names_are_all_given_by_leaving_out_what_they_share():
    stem = "the checkout page for a returning customer with a saved card and an expired coupon"
    cases = [
        reporters.Case(f"{stem} shows no{n}", n, *reporters.CRASHES[0], 700) for n in range(40)
    ]
    reply = digest(printed(reporters.tap, cases))
    assert all(re.search(rf"no{n}[;\]]", reply) for n in range(40))


def test_without_a_tally_reports_are_not_called_failed_tests():
    text = printed(reporters.cargo, plan(5, 60)).rpartition(b"\nfailures:")[0]
    assert "failure reports" in digest(text)


def test_the_essentials_hold_every_cause_in_less_room():
    text = printed(reporters.jest, plan(4, 40))
    essentials = digest(text, essentials=True)
    assert all(message in essentials for _, message in reporters.CRASHES)
    assert len(essentials) < len(digest(text)) / 2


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


def test_a_real_pytest_run_with_one_differing_key(tmp_path):
    (tmp_path / "test_rates.py").write_text(SUITE)
    command = [sys.executable, "-m", "pytest", "-vv", "-p", "no:cacheprovider", "--color=no"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True).stdout
    assert len(output) > 130_000
    reply = digest(output.replace(b"\r", b""))
    for fact in (
        *("destination_zone[97]", "1000", "test_rates.py:6"),
        *("test_rates[2026]", "0271': 86420", "0271': 813", "test_rates.py:11"),
        "2 failed, 238 passed",
    ):
        assert fact in reply


def test_a_tap_report_ends_with_its_block_and_may_be_named_above(digest_of):
    block = "  ---\n    stack: |-\n      TypeError: no\n        at add (src/cart.js:2:7)\n  ...\n"
    tests = (f"# bad {n}\nnot ok {n} TypeError: no\n{block}# good {n}\nok 1\n" for n in range(12))
    reply = digest_of("".join(tests) + "# tests 24\n# pass  12\n# fail  12\n", failed=True)
    assert "12 failures at src/cart.js:2:7" in reply and "bad 11" in reply and "good" not in reply


def test_a_numbered_skip_is_no_failure(digest_of):
    reports = "  1) Failure:\nCart#test_a [t.rb:3]:\nExpected 1\n\n"
    reports += "  2) Skipped:\nCart#test_b [t.rb:9]:\nSkipped, no message given\n\n"
    reply = digest_of(
        reports + "2 runs, 1 assertions, 1 failures, 0 errors, 1 skips\n", failed=True
    )
    assert "test_a" in reply and "Skipped" not in reply


def test_a_namesake_in_another_file_is_not_the_failure_from_before():
    def run(file):
        report = f"--- FAIL: TestAdd (0.00s)\n    {file}:9: got 2, want 1\nFAIL\n"
        return Output(report.encode(), failed=True)

    reply = run("tax_test.go").digest(previous=run("cart_test.go").outcome_after(None)).text
    assert "as before" not in reply and "tax_test.go:9" in reply
