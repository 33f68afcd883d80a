"""The reply to one query: notes, passages, and the count of matches."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ctxsieve_retrieval.reply.passages import CUT, write
from ctxsieve_retrieval.reply.passages import Passage as Passage
from ctxsieve_retrieval.reply.selection import choose
from ctxsieve_retrieval.result import Hit, Result

_WEAK_BYTES = 600  # This is enough to see what the nearest passages are about.


class SearchReply(NamedTuple):
    text: str
    passages: list[Passage]
    """These are the ones that `text` shows, in its order."""

    @property
    def line_ranges(self) -> list[tuple[int, int]]:
        return [(passage.first_line, passage.last_line) for passage in self.passages]


def select(hits: list[Hit], budget: int, limit: int | None = None) -> list[Passage]:
    """Return passages of the hits' own chunks. `compose` also has the sections around them."""
    return compose(Result(hits, {}, []), budget, limit).passages


def render(result: Result, budget: int, limit: int | None = None) -> str:
    return compose(result, budget, limit).text


def compose(
    result: Result,
    budget: int,
    limit: int | None = None,
    arrange: Callable[[list[Passage]], list[Passage]] = list,
    shown: Sequence[Passage] = (),
) -> SearchReply:
    """Write the reply in at most `budget` bytes. `arrange` may reorder or retitle the passages.

    The reader has the `shown` passages already, so those are at most pointed to.
    """
    notes = "".join(f"{note}\n" for note in result.notes).encode()[: budget // 2]
    tally = result.tally
    room = budget - len(notes) - (len(tally.line(tally.total - 1).encode()) + 1 if tally else 0)
    if result.is_weak and not limit:
        room = min(room, _WEAK_BYTES - len(notes))
    passages = choose(result, room, limit, shown)
    while (excess := len((body := write(arrange(passages))).encode()) - room) > 0 and passages:
        last = passages.pop()
        if not passages:  # A part of the best line is better than nothing.
            passages = _cut_short(last, excess)
    count = tally and tally.line(sum(tally.count_in(p.text.encode()) for p in passages))
    text = "\n".join(filter(None, (notes.decode("utf-8", "ignore").rstrip(), body, count)))
    return SearchReply(text.encode()[:budget].decode("utf-8", "ignore"), arrange(passages))


def _cut_short(passage: Passage, excess: int) -> list[Passage]:
    text = passage.text.encode()[: -excess - len(CUT.encode())].decode("utf-8", "ignore").rstrip()
    last = passage.first_line + text.count("\n")
    return [passage._replace(text=text, last_line=last, ends_inside=True)] if text else []
