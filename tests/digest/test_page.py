"""The page keeps its budget and its order, and knows which lines it shows."""

from digest.checker import is_cut_from
from hypothesis import given
from hypothesis import strategies as st

from ctxsieve.digest.cuts import shorten
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.page import Page


@given(st.sampled_from(["a ", "인증,", "error "]), st.integers(0, 900), st.sampled_from([40, 300]))
def test_a_long_line_is_cut_and_says_by_how_much(unit, times, width):
    shown = shorten((unit * times).encode(), width)
    assert is_cut_from(unit * times, shown)
    assert len(shown.encode()) <= width + 100


def test_an_entry_grows_in_place_or_stays_as_it_was():
    page = Page(20)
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


def test_a_long_line_keeps_the_part_in_which_it_differs_from_its_neighbour():
    expected = ", ".join(f"item{n}" for n in range(300)).encode()
    assert "oddity" in shorten(expected.replace(b"item170", b"oddity"), 300, [expected])
