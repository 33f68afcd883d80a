"""What the digest of a rerun says of the run before it."""

import json
import random
import re

import pytest
from digest.runs import reporters
from digest.runs.reporters import STYLES, Case, plan, printed

from ctxsieve.digest import Output

FOLLOW_UP = 'the rest: ctx_read or ctx_search source "execute:shell:error#a3e9a5"'


def rerun(before, after, *, failed=True):
    previous = json.loads(json.dumps(Output(before, failed=True).outcome_after(None)))
    return (
        Output(after, failed=failed)
        .digest(status="exit 1", follow_up=FOLLOW_UP, previous=previous)
        .text
    )


def mended(cases, names):
    return [Case(case.name, case.line) if case.name in names else case for case in cases]


@pytest.mark.parametrize("style", STYLES)
def test_order_and_shifted_lines_are_no_change(style):
    cases = plan(1, 120)
    moved = [
        case._replace(line=case.line + 4, source=case.source and case.source + 9) for case in cases
    ]
    random.Random(1).shuffle(moved)
    reply = rerun(printed(style, cases), printed(style, moved))
    assert reply.split("\n")[1].startswith("[since the last run: 120 failure")
    assert "new" not in reply
    assert all(message in reply for _, message in reporters.CRASHES)
    assert len(reply.encode()) <= 1200


@pytest.mark.parametrize("style", STYLES)
def test_a_new_failure_comes_in_full_and_a_fixed_one_by_name(style):
    cases = plan(2, 60)
    fixed = next(case.name for case in cases if case.error)
    broken = next(case for case in cases if not case.error)
    new = Case(*broken[:2], "OverflowError", "the basket is too heavy", 812)
    reply = rerun(
        printed(style, cases),
        printed(style, [new if c is broken else c for c in mended(cases, {fixed})]),
    )
    assert "1 fixed, 59 failure" in reply
    assert fixed in next(line for line in reply.split("\n") if line.startswith("[fixed: "))
    assert all(part in reply for part in (new.name, new.message, "812"))
    assert len(reply.encode()) <= 2000


@pytest.mark.parametrize("style", STYLES)
def test_a_test_that_did_not_run_is_not_called_fixed(style):
    cases = plan(3, 20)
    gone = next(case for case in cases if case.error)
    reply = rerun(
        printed(style, cases), printed(style, [case for case in cases if case is not gone])
    )
    assert "fixed" not in reply
    assert gone.name in next(line for line in reply.split("\n") if "may not have run" in line)


def test_a_namesake_that_passed_all_along_fixes_nothing():
    other = b"--- PASS: TestName (0.00s)\nok  \tshop/b\t0.1s\n"
    before = b"--- FAIL: TestName (0.00s)\n    a_test.go:3: want 1\nFAIL\tshop/a\t0.1s\n" + other
    assert "fixed" not in rerun(before, b"FAIL\tshop/a [build failed]\n" + other)
    assert "[fixed: TestName]" in rerun(before, other.replace(b"/b", b"/a") + other, failed=False)


def test_failures_are_remembered_across_a_run_that_was_cut_short():
    cases = plan(6, 12)
    whole, short = (Output(printed(reporters.pytest, x), failed=True) for x in (cases, cases[:9]))
    previous = short.outcome_after(whole.outcome_after(None))
    ran = sum(bool(case.error) for case in cases[:9])
    said = rf"last run: {ran} failures? as before, {12 - ran} failures back from an earlier run"
    assert re.search(said, whole.digest(previous=previous).text)


@pytest.mark.parametrize(
    ("name", "message"), [("test_status", "no port"), ("test_port[1]", "no port 1")]
)
def test_a_failing_test_under_a_new_name_is_not_called_fixed(name, message):
    def run(name, message):
        cases = [Case("test_ok", 1), Case(name, 3, "KeyError", message, 700)]
        return printed(reporters.dotnet, cases)

    assert "fixed" not in rerun(run("test_port[0]", "no port"), run(name, message))


def test_what_a_debugging_print_says_is_shown_though_the_failures_are_the_same():
    before = printed(reporters.pytest, plan(1, 30))
    after = b"tmp at 0x7fa0abe95490\nzones is {'north': None}\n" + before
    assert rerun(before, after).endswith("[not in the last run, line 2] zones is {'north': None}")
    assert "not in the last run" not in rerun(after, before)


def test_a_fix_that_only_the_tally_shows_says_so():
    cases = plan(7, 12)
    after = mended(cases, {next(case.name for case in cases if case.error)})
    assert "going by the totals" in rerun(*(printed(reporters.dotnet, x) for x in (cases, after)))
    assert "going by" not in rerun(*(printed(reporters.tap, x) for x in (cases, after)))


def test_a_build_that_breaks_fixes_no_test():
    after = b"error[E0425]: cannot find value `x`\n --> src/cart.rs:3:5\n"
    reply = rerun(printed(reporters.cargo, plan(4, 9)), after)
    assert "fixed" not in reply
    assert "cannot find value `x`" in reply


def test_a_skipped_test_is_not_called_fixed_when_a_new_one_passes():
    before = printed(reporters.pytest, [Case("test_a", 3, "KeyError", "zone", 700)])
    after = b"t.py::test_a SKIPPED (slow)\nt.py::test_b PASSED\n== 1 passed, 1 skipped in 1s ==\n"
    assert "fixed" not in rerun(before, after, failed=False)


def test_a_run_that_passes_names_what_was_fixed():
    cases = plan(5, 3)
    names = {case.name for case in cases if case.error}
    reply = rerun(
        printed(reporters.pytest, cases),
        printed(reporters.pytest, mended(cases, names)),
        failed=False,
    )
    assert "3 fixed" in reply
    assert all(name in reply for name in names)


@pytest.mark.parametrize(
    ("before", "after", "changed"),
    [
        ("refused 127.0.0.1:40211", "refused 127.0.0.1:51377", False),
        (
            "<Cart object at 0x7fa0abe95490> is empty",
            "<Cart object at 0x7f11c2d01230> is empty",
            False,
        ),
        ("gave up after 1.52s at 10:15:01", "gave up after 1.61s at 10:16:44", False),
        ("expected 3 but got 4", "expected 3 but got 5", True),
    ],
)
def test_only_what_lasts_counts_as_a_change(before, after, changed):
    runs = (printed(reporters.jest, [Case("test_a", 3, "Error", said)]) for said in (before, after))
    assert ("different" in rerun(*runs)) == changed


def test_findings_are_compared_by_file_and_message():
    def lint(first, extra=""):
        rows = (f"a.py:{first + n}:1: F401 `m{n}` imported but unused\n" for n in range(first, 90))
        return ("".join(rows) + extra).encode()

    reply = rerun(lint(1), lint(11, "b.py:4:2: F821 Undefined name `total`\n"))
    assert "1 finding new, 10 findings no longer reported, 79 findings as before" in reply
    assert "b.py:4:2: F821 Undefined name `total`" in reply
