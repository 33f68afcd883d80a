"""What holds for every digest, whatever kind of text it is of."""

import json
import subprocess
import sys
import tracemalloc

import pytest
from digest.captured import output_of, text_of
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxsieve.digest import Output, asks_about_failures

PHRASES = [
    *("", " ", "^^^", "ok 12 fine", "error: no such table", "  at f (a.js:3:1)", "1)", "Failure:"),
    *("FAILED a::b - c", "3 failed, 9 passed", "2 failed", "+ 1", "# Title", "def f():", "✖ x"),
    *(
        "a,1,2",
        "a\tb",
        '{"a": 1}',
        "[",
        "인증 실패 🙂",
        "exit code 2",
        "E   ",
        "E   KeyError:",
        "17",
    ),
    *(
        "a.c:1:2: error: x",
        " --> a.rs:1:2",
        "  3:1  error  x  y",
        "a.js",
        "=== RUN a",
        "--- FAIL: a",
    ),
    *("Traceback (most recent call last):", '  File "a.py", line 3', "___ a ___", "Caused by: b"),
]
lines = st.one_of(
    st.sampled_from(PHRASES),
    st.sampled_from(PHRASES).map("   ".__add__),
    st.text(st.characters(codec="utf-8", exclude_characters="\n"), max_size=40),
    st.builds(str.__mul__, st.sampled_from(PHRASES), st.integers(2, 300)),
)
texts = st.lists(st.tuples(lines, st.sampled_from([1, 1, 1, 2, 9, 60])), max_size=30).map(
    lambda runs: "\n".join(line for line, times in runs for _ in range(times)).encode()
)


@settings(max_examples=300)
@given(texts, texts, st.integers(0, 5000), st.sampled_from([True, True, False, None]))
def test_any_text_fits_its_budget(text, earlier, budget, failed):
    previous = json.loads(json.dumps(Output(earlier, failed=True).outcome()))
    output = Output(text, failed=failed)
    for given_previous in (None, previous):
        digest = output.digest(budget=budget, status="exit 1", previous=given_previous)
        assert len(digest.text.encode()) <= budget
        assert all(1 <= first <= last <= text.count(b"\n") + 1 for first, last in digest.lines)


def test_the_head_says_how_to_get_more_unless_that_crowds_out_the_failure(among):
    output = Output(among(["error: disk full"]), failed=True)
    head = output.digest(status="exit 3", follow_up="ask again").text.split("\n")[0]
    assert head == "[exit 3; digest of 601 lines; ask again]"
    assert "error: disk full" in output.digest(follow_up="u" * 5000).text


def test_lines_shown_elsewhere_are_not_repeated(among):
    output = Output(among(["error: first fault", "error: another thing broke"]), failed=True)
    reply = output.digest(shown=[(301, 301)]).text
    assert "first fault" not in reply
    assert "another thing broke" in reply


@pytest.mark.parametrize("failed", [False, True])
@pytest.mark.parametrize("stdout", [b"error: thing %d broke\n", b'{"id": %d}\n', b"%d,a,b\n"])
def test_the_end_of_stderr_always_shows(stdout, failed):
    printed = b"".join(stdout % n for n in range(900))
    output = Output(
        printed + b"[stderr]\nusing a stale cache\n\n", failed=failed, stdout_bytes=len(printed)
    )
    assert "using a stale cache" in output.digest(budget=500).text


@pytest.mark.parametrize(
    ("row", "end", "kind"),
    [
        ("  ✓ adds item {n}", "  600 passing (2s)", "run"),
        ("a.c:{n}:1: error: unused", "", "run"),
        ("2027-01-02 10:15:01 INFO served {n}", "", "log"),
        ('src/a.py:{n}:    log("error: no rate")', "", "text"),
        ("In week {n} there were few errors.", "", "log"),
    ],
)
def test_the_kind_is_told_from_the_text(among, row, end, kind):
    assert Output(among([], 200, row) + end.encode(), failed=False).kind == kind


@pytest.mark.parametrize(
    ("intent", "expected"), [("which tests fail and why", True), ("the slowest test", False)]
)
def test_a_question_about_failures_is_known(intent, expected):
    assert asks_about_failures(intent) is expected


@pytest.mark.parametrize(
    "unit", [b"a", b" ", b"'", b"[", b"<", b"1 ", b"a.", b"error", b"-", b"_ ", b"a.c:1", b"1"]
)
def test_degenerate_texts(unit):
    for text in (unit * 100_000, (b"FAIL x\nerror: " + unit * 300 + b"\n") * 100):
        assert len(Output(text, failed=True).digest().text.encode()) <= 4000


def test_memory_stays_near_the_size_of_the_text(among):
    text = among(["FATAL: out of inodes"], lines=20_000) * 10
    tracemalloc.start()
    try:
        assert "out of inodes" in Output(text, failed=True).digest().text
        assert tracemalloc.get_traced_memory()[1] < 2 * len(text)
    finally:
        tracemalloc.stop()


def test_hooks_can_afford_the_import():
    code = "import sys, ctxsieve.digest; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"dataclasses", "csv", "numpy", "ctxsieve.digest.data"} & set(loaded)


def test_a_digest_names_the_line_that_its_message_comes_from():
    lines = text_of("pytest-many-clinic.log").split(b"\n")
    number = lines.index(b"E       KeyError: 'follow_up'") + 1
    spans = output_of("pytest-many-clinic.log").digest().lines
    assert any(first <= number <= last for first, last in spans)
