"""What holds for every digest: the budget, verbatim lines, and gaps that account for the rest."""

import json
import random
import re
import subprocess
import sys
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxsieve.digest import digest, kept_lines

GAP = re.compile(r"\[… (\d+)(?:-(\d+))?\]")
FOLD = re.compile(r"\[×\d+ like this\]")
CUT = re.compile(r"\[… (\d+) B cut\]")
PHRASES = [
    *("", " ", "^^^", "[stderr]", "ok 12 fine", "error: no such table", "  at f (a.js:3:1)"),
    *("FAILED test_a", "3 failed, 9 passed", "+ 1", "# Title", "## Part", "```", "def f():"),
    *("a,1,2", "a\tb", '{"a": 1}', "[", "]", "인증 실패 🙂", "exit code 2", "E   ", "17"),
]
lines = st.one_of(
    st.sampled_from(PHRASES),
    st.text(st.characters(codec="utf-8", exclude_characters="\n…×"), max_size=40),
    st.builds(str.__mul__, st.sampled_from(PHRASES), st.integers(2, 300)),
)
runs = st.lists(st.tuples(lines, st.sampled_from([1, 1, 1, 2, 9, 60])), max_size=30)
texts = st.builds(
    lambda runs, end: "\n".join(line for line, times in runs for _ in range(times)) + end,
    runs,
    st.sampled_from(["", "\n"]),
)
outcomes = st.sampled_from([True, False, None])
documents = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=9),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from([*"ab*", "", "[]"]), inner),
)


def shown_numbers(text, reply):
    """Walks a digest up from its end, checking each line against the text."""
    source = text.removesuffix("\n").split("\n") if text else []
    number, shown, body = len(source), [], reply.split("\n")[1:]
    while number:
        line = body.pop()
        if gap := GAP.fullmatch(line):
            assert int(gap[2] or gap[1]) == number >= int(gap[1])
            number = int(gap[1]) - 1
        elif not FOLD.fullmatch(line):
            pattern = b"".join(
                b".{%s}" % part.encode() if at % 2 else re.escape(part.encode())
                for at, part in enumerate(CUT.split(line))
            )
            assert re.fullmatch(pattern, source[number - 1].encode(), re.DOTALL)
            shown.append(number)
            number -= 1
    return shown[::-1]


@settings(max_examples=300)
@given(texts, st.integers(200, 5000), outcomes)
def test_lines_are_verbatim_and_gaps_cover_the_rest(text, budget, failed):
    reply = digest(text.encode(), budget=budget, failed=failed)
    assert len(reply.encode()) <= budget
    assert shown_numbers(text, reply) == kept_lines(text.encode(), budget=budget, failed=failed)


@given(texts, st.integers(0, 600), st.text(max_size=400), outcomes)
def test_the_budget_holds_whatever_the_label(text, budget, label, failed):
    reply = digest(text.encode(), budget=budget, label=label, status="exit 1", failed=failed)
    assert len(reply.encode()) <= budget


@given(st.lists(documents, min_size=1, max_size=5), st.integers(1, 20), st.sampled_from([None, 2]))
def test_any_json_fits(items, times, indent):
    text = json.dumps({"items": items * times, "last": items[0]}, indent=indent)
    reply = digest(text.encode(), budget=1500)
    assert "[JSON" in reply
    assert len(reply.encode()) <= 1500
    shown_numbers(text, reply)


@pytest.mark.parametrize("seed", range(4))
def test_a_sampled_text_keeps_its_line_numbers(seed):
    pick = random.Random(seed)
    rows = [f"{pick.choice(PHRASES[4:])} {pick.getrandbits(64):o}" for _ in range(60_000)]
    rows[pick.randrange(60_000)] = "error, " * 200_000
    text = "\n".join(rows) + "\n" * (seed % 2)
    assert len(shown_numbers(text, digest(text.encode(), failed=True))) > 5


def test_the_head_says_how_to_get_more(among):
    head = digest(among([]), label="execute:shell#1", status="exit 3").split("\n")[0]
    assert all(part in head for part in ("exit 3", "600 lines", "ctx_read", "execute:shell#1"))


def test_a_long_label_leaves_room_for_the_failure(among):
    assert "error: disk full" in digest(among(["error: disk full"]), label="u" * 5000, failed=True)


def test_lines_shown_above_are_not_repeated(among):
    text = among(["error: first fault", "error: another thing broke"])
    reply = digest(text, failed=True, first=[(301, 301)])
    assert "first fault" not in reply
    assert "another thing broke" in reply


@pytest.mark.parametrize(
    "unit", [b"a", b" ", b"'", b"[", b'{"a":', b"1 ", b"a.", b"error", b"-", b"\t", b"a,"]
)
def test_degenerate_texts(unit):
    for text in (unit * 300_000, (unit * 70 + b"\n") * 500):
        assert len(digest(text).encode()) <= 4000


def test_memory_does_not_follow_the_text(among):
    text = among(["FATAL: out of inodes"], lines=20_000) * 20
    tracemalloc.start()
    try:
        assert "out of inodes" in digest(text, failed=True)
        assert tracemalloc.get_traced_memory()[1] < len(text) * 0.75
    finally:
        tracemalloc.stop()


def test_hooks_can_afford_the_import():
    code = "import sys, ctxsieve.digest; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"dataclasses", "csv", "json", "numpy"} & set(loaded)
