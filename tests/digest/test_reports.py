"""Runs that a named format reads, and how they compare with the run before."""

import json
import re
import subprocess
import sys

import pytest
from digest.captured import NAMES, digest_of, output_of, text_of
from digest.checker import check

from ctxsieve.digest import Output, formats


@pytest.fixture
def run(tmp_path):
    """Runs a real test runner on one file."""

    def run(source, *arguments):
        (tmp_path / "my-packages").mkdir(exist_ok=True)
        (tmp_path / "my-packages" / "test_it.py").write_text(source)
        command = [sys.executable, "-B", "-m", *arguments]
        environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        done = subprocess.run(
            command, cwd=tmp_path / "my-packages", env=environment, capture_output=True
        )
        return Output(done.stdout + done.stderr, failed=done.returncode != 0)

    return run


def suite(body, count=30):
    return "import pytest\n" + "".join(
        f"def test_{n}():\n    n = {n}; {body}\n" for n in range(count)
    )


def after(earlier, later):
    return later.changes_since(json.loads(json.dumps(earlier.outcome())))


def test_every_format_has_a_real_output():
    digests = "\n".join(map(digest_of, NAMES))
    assert [each.name for each in formats.known() if f"\n[{each.name}" not in digests] == []


def test_what_a_test_prints_is_shown_and_is_not_its_name(run):
    output = run(suite("print('FAIL: row 3 has no zone'); assert n < 0"), "pytest")
    (cause,) = output.causes()
    assert cause.tests == [f"test_it.py::test_{n}" for n in range(30)]
    assert "FAIL: row 3 has no zone" in output.digest().text


def test_a_passing_run_that_prints_errors_has_passed(run):
    output = run(suite("print('errors: 1')"), "pytest", "-s")
    assert output.is_passed_run
    assert "errors: 1" in output.digest().text


def test_a_folder_named_like_a_library_is_the_project(run):
    source = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self):\n        1 / 0\n"
    (cause,) = run(source, "unittest").causes()
    assert cause.places[0].file.endswith("test_it.py")
    assert cause.places[0].line == 4


def test_two_failures_in_one_line_of_code_keep_their_own_places():
    text = "  0 passing (1ms)\n  2 failing\n\n"
    for n, error in enumerate(["TypeError: no cart", "RangeError: no shelf"], 1):
        text += f"  {n}) shop\n       case {n}:\n     {error}\n      at run (a.js:3:{n}0)\n\n"
    reply = Output(text.encode(), failed=True).digest().text
    check(text, reply)
    assert "[1 failure at a.js:3:10" in reply
    assert "[1 failure at a.js:3:20" in reply
    merged = reply.partition("\n[1 failure at a.js:3:20")[0].replace("[1 failure", "[2 failures")
    with pytest.raises(AssertionError, match=r"a\.js:3:10"):
        check(text, merged)


def test_what_a_passing_go_test_logs_too_is_not_the_failure():
    log = "    a_test.go:3: got an error, as planned\n"
    text = f"=== RUN   TestA\n{log}--- PASS: TestA (0.00s)\n"
    text += f"=== RUN   TestB\n{log}    a_test.go:5: no such coin\n--- FAIL: TestB (0.00s)\n"
    text += "FAIL\nFAIL\tshop\t0.1s\n"
    output = Output(text.encode(), failed=True)
    assert [cause.message for cause in output.causes()] == ["no such coin"]
    check(text, output.digest().text)
    with pytest.raises(AssertionError, match=r"a_test\.go:3"):
        check(text, output.digest().text.replace("at a_test.go:5", "at a_test.go:3"))


def test_the_cases_of_one_test_are_counted_under_its_name(run):
    source = "import pytest\n@pytest.mark.parametrize('n', range(30))\ndef test_a(n):\n    1 / 0\n"
    assert "\n[also test_a[…] ×29]" in run(source, "pytest").digest().text


def test_rare_variants_of_an_assertion_are_only_counted(run):
    body = "assert ' '.join('x' * (n + 1)) == 'y'"
    reply = run(suite(body, 9), "pytest").digest().text
    assert "[other messages: 8 of them]" in reply
    assert "[1 of them]" not in reply


@pytest.mark.parametrize(("body", "is_shown"), [("pass", True), ("assert 0", False)])
def test_a_deprecation_is_shown_only_if_it_is_the_projects_and_all_passed(run, body, is_shown):
    source = "import warnings\ndef test_a():\n    warnings.warn('old cart', DeprecationWarning)\n"
    source += (
        "    warnings.warn_explicit('old net', DeprecationWarning, '/site-packages/n.py', 1)\n"
    )
    reply = run(f"{source}def test_b():\n    {body}\n", "pytest").digest().text
    assert ("old cart" in reply) == is_shown
    assert "old net" not in reply


def test_a_run_that_disagrees_with_its_tally_falls_back():
    text = text_of("pytest-many-clinic.log").replace(b"85 failed", b"86 failed")
    output = Output(text, failed=True)
    assert output.causes() == []
    assert "KeyError: 'follow_up'" in output.digest().text


def test_interleaved_packages_are_read_apart():
    api, web = (text_of(f"jest-{name}.log").splitlines() for name in ("many-parcels", "storefront"))
    rows = [(at, b"api:test: " + line) for at, line in enumerate(api)]
    rows += [(at, b"web:test: " + line) for at, line in enumerate(web)]
    reply = Output(b"\n".join(line for _, line in sorted(rows)), failed=True).digest().text
    assert reply.index("[jest in web:test") < reply.index("2 failed, 1 todo, 280 passed")
    assert reply.index("[jest in api:test") < reply.index("[30 failures at src/parcel.js:5:15")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("assert '05:30' == '08:00'", "3 as before"),
        ("assert '07:30' == '08:00'", "3 with another message"),
        ("assert n > 0", "1 with another message, 2 fixed"),
        ("pytest.skip()", "3 no longer reported"),
    ],
)
def test_a_rerun_says_what_changed(run, body, expected):
    earlier = run(suite("assert '05:30' == '08:00'", 3), "pytest")
    changes = after(earlier, run("\n\n" + suite(body, 3), "pytest"))
    assert changes.startswith(f"[since the last run: {expected}]")


def test_a_rerun_with_fewer_reports_and_no_failure_says_that_none_fails(run):
    earlier = run(suite("assert n == 0", 9), "pytest")
    assert (
        after(earlier, run(suite("pass", 2), "pytest")) == "[since the last run: none fails now]\n"
    )


def test_a_helper_of_the_tests_is_not_a_cause(run):
    source = "def same(a, b):\n    raise AssertionError(f'\\n{a} {b}')\n"
    source += "".join(f"def test_{n}():\n    same('the width is', {n})\n" for n in range(5))
    source += "def test_tag():\n    same('no closing tag was', 'found here')\n"
    output = run(source, "pytest")
    assert [len(cause.tests) for cause in output.causes()] == [5, 1]
    assert "no closing tag was found here" in output.digest().text


def test_a_ci_log_with_few_failures_quotes_the_step_as_it_stands():
    text = text_of("jest-storefront.log") + b'The command "npm test" exited with 1.\n'
    reply = Output(text, failed=True).digest().text
    check(text.decode(), reply)
    assert len(re.findall(r"(?m)^\d+: +● ", reply)) == 3
    assert ": Tests:       2 failed" in reply


def test_a_package_manager_that_reports_the_status_is_no_ci_service():
    text = text_of("jest-storefront.log") + b"error Command failed with exit code 1.\n"
    assert "\n[1 failure at " in Output(text, failed=True).digest().text


def test_a_rerun_that_no_format_reads_fixes_nothing():
    later = Output(b"ImportError: no module named shop\n", failed=True)
    assert after(output_of("pytest-many-clinic.log"), later) == ""


def test_an_unknown_tool_is_compared_by_its_lines():
    earlier = Output(b"10:00:01 start\nrefused on port 80\ndone in 3.1s\n", failed=True)
    later = Output(b"10:07:44 start\nrefused on port 81\ndone in 2.9s\n", failed=True)
    assert after(earlier, later).splitlines() == [
        "[since the last run, times aside: 1 distinct line came (at 2) and 1 went]",
        "[went] refused on port 80",
    ]


def test_an_outcome_of_an_earlier_release_is_ignored():
    old = {"failures": [["test_a", 7]], "findings": [], "lines": 9, "passed": 3, "skipped": 0}
    output = output_of("pytest-many-clinic.log")
    assert output.digest(previous=old) == output.digest()
    assert output.changes_since(old) == ""


def test_each_case_of_a_go_table_test_is_a_failure():
    inputs = ["a tab", "two spaces", "a link", "an image", "a quote", "a list", "a rule"]
    cases = [f"    spec_test.go:9: case {n}\n        input: {x}\n" for n, x in enumerate(inputs)]
    cases = [case + "        and more\n" * n for n, case in enumerate(cases)]
    text = f"--- FAIL: TestSpec (0.3s)\n{''.join(cases)}FAIL\nFAIL\tshop\t0.4s\n"
    reply = Output(text.encode(), failed=True).digest().text
    check(text, reply)
    assert "[7 failures at spec_test.go:9;" in reply
    assert "input: a tab" in reply and "input: a rule" in reply


def test_errors_in_the_project_come_before_those_in_system_headers():
    rows = [f"/usr/include/c++/map.h:{n}:1: error: use of a deleted function" for n in range(20)]
    output = Output("\n".join([*rows, "a.cpp:10:8: error: cnt was not declared"]).encode())
    assert output.causes()[0].message == "cnt was not declared"
