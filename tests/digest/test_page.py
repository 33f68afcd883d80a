"""The page keeps its budget, and its gaps account for every line that it does not quote."""

import re

from hypothesis import given
from hypothesis import strategies as st

from ctxsieve.digest.lines import Lines
from ctxsieve.digest.page import Page

GAP = re.compile(r"\[… lines? (\d+)(?:-(\d+))?\]")
CUT = re.compile(r"\[… (\d+) B cut\]")
rows = st.lists(
    st.builds(str.__mul__, st.sampled_from(["", "a ", "인증,", "error "]), st.integers(0, 200)),
    min_size=1,
    max_size=60,
)
quotes = st.lists(st.tuples(st.integers(1, 60), st.integers(0, 4), st.sampled_from([40, 300, 900])))


@given(rows, quotes, st.integers(0, 3000))
def test_quotes_are_verbatim_and_gaps_cover_the_rest(rows, quotes, budget):
    page = Page(Lines("".join(row + "\n" for row in rows).encode()), budget)
    for first, more, width in quotes:
        page.quote(first, first + more, width)
    reply, number = page.render(), 1
    assert len(reply.encode()) == budget - page.room <= budget
    for line in reply.split("\n")[1:]:
        if gap := GAP.fullmatch(line):
            assert int(gap[1]) == number
            number = int(gap[2] or gap[1])
        else:
            parts = enumerate(CUT.split(line))
            pattern = b"".join(
                b".{%s}" % x.encode() if at % 2 else re.escape(x.encode()) for at, x in parts
            )
            assert re.fullmatch(pattern, rows[number - 1].encode())
        number += 1
    assert number == len(rows) + 1 or not reply


def test_gaps_take_little_of_a_page(among):
    page = Page(Lines(among([], 2000)), 4000)
    for number in range(1, 2000, 10):
        page.quote(number)
    assert sum(len(gap[0].encode()) for gap in GAP.finditer(page.render())) <= 0.15 * 4000


def test_an_entry_grows_in_place_or_stays_as_it_was():
    page = Page(Lines(b""), 20)
    assert page.put((2,), "second") and page.put((1,), "1st") and page.put((1,), "first")
    assert not page.put((1,), "first, at some length")
    assert page.render() == "\nfirst\nsecond"


@given(
    st.lists(st.sampled_from([b"", b"a", b"b" * 40_000]), max_size=12),
    st.sampled_from([b"", b"\n"]),
)
def test_lines_are_those_of_a_plain_split(rows, end):
    text = b"\n".join(rows) + end
    expected = text.removesuffix(b"\n").split(b"\n") if text else []
    lines = Lines(text)
    assert list(lines) == lines.between(1, 99) == expected
    assert lines.total == len(expected)


def test_a_line_that_an_entry_holds_only_in_part_is_lifted_and_not_shown():
    page = Page(Lines(b"E   KeyError: zone\n  zone = zones[name]\nthe end\n"), 100)
    page.lift((1,), "KeyError: zone\nzone = zones[name]", [1, 2])
    assert (page.spans(), page.lifted()) == ([(2, 2)], [1])
    page.put((1,), "")
    assert (page.spans(), page.lifted()) == ([], [])
