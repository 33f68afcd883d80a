"""Spends a reply's bytes on the lines most likely to hold the answer.

A hit's chance is spread over its lines by their scores. Lines are then taken by chance per byte,
each with what it is not whole without. A line next to one already taken needs no heading, which
makes it cheaper: a sure hit grows into a whole passage, and unsure ones get a line or two each.
"""

import heapq
import math
from collections import Counter
from functools import cached_property

from ctxsieve_retrieval.chunking import Kind
from ctxsieve_retrieval.chunking.lines import wholes
from ctxsieve_retrieval.ranking.shortlist import look_of
from ctxsieve_retrieval.result import Hit
from ctxsieve_retrieval.storage.sources import Source

MAX_TITLE = 60
OLDER_RUN = "(older run; the newest is {})"
_MAX_HITS = 24  # more than a reply of the usual size ever draws on
_RANGE = len("[:1000-1001] \n")

_SHARPNESS = 7.0  # a line's chance falls by a factor of e to this, for each unit of its score
_FOLLOWING = 0.2  # of a line's chance, for the line after it
# The part of a hit's chance that is spread evenly: the answer to a question is often in another
# sentence or field than the one that matches, but seldom in another line of a log or of code.
_EVEN = 0.3
_EVEN_IN_OUTPUT = 0.1
_REPEAT = 0.5  # of a line's chance, for each line like it that is shown
_ATTENTION = 30  # bytes; what any line costs the reader, however short
_FAINT = 0.002  # stop where a whole reply of such lines would hold the answer less often than this


def folder_of(source: Source) -> str:
    """What stands before a file's own name in its label. The name alone serves to read it."""
    has_folder = source.origin and source.name and source.label.endswith(source.name)
    return source.label.removesuffix(source.name) if has_folder else ""


class Offer:
    """One hit's lines, and those of them that have been taken."""

    def __init__(self, hit: Hit) -> None:
        self.hit = hit
        self.lines = hit.focus.lines
        self.taken: set[int] = set()
        best = max(hit.focus.scores)
        own = [math.exp((score - best) * _SHARPNESS) for score in hit.focus.scores]
        # The answer often follows the line that matches, as a value follows its key.
        near = [
            max(this, _FOLLOWING * before) for this, before in zip(own, [0, *own], strict=False)
        ]
        even, total = (
            _EVEN if hit.chunk.kind in (Kind.PROSE, Kind.RECORD) else _EVEN_IN_OUTPUT,
            sum(near),
        )
        self.chances = [
            hit.score * ((1 - even) * chance / total + even * len(line) / len(hit.chunk.text))
            for chance, line in zip(near, self.lines, strict=True)
        ]

    @cached_property
    def wholes(self) -> list[set[int]]:
        return wholes(self.hit.chunk, self.lines)

    def passages_added_by(self, new: set[int]) -> int:
        """Negative if `new` closes a gap."""
        after = self.taken | new
        return sum(at - 1 not in after for at in after) - sum(
            at - 1 not in self.taken for at in self.taken
        )

    def look(self, at: int) -> tuple[int, bytes]:
        return look_of(self.hit.source, self.hit.chunk, self.lines[at])


class _Basket:
    def __init__(self, budget: int, limit: int | None) -> None:
        self.room = budget
        self.offers: list[Offer] = []
        """Those drawn on, in that order."""
        self._passages_left = limit or math.inf
        self._repeats: Counter[tuple[int, bytes]] = Counter()

    def fits(self, offer: Offer, new: set[int]) -> bool:
        has_place = offer.passages_added_by(new) <= self._passages_left
        return has_place and self._cost(offer, new) <= self.room

    def worth(self, offer: Offer, new: set[int]) -> float:
        """Chance per byte."""
        chance = sum(offer.chances[at] * _REPEAT ** self._repeats[offer.look(at)] for at in new)
        return chance / (max(0, self._cost(offer, new)) + _ATTENTION)

    def take(self, offer: Offer, new: set[int]) -> None:
        self.room -= self._cost(offer, new)
        self._passages_left -= offer.passages_added_by(new)
        self._repeats.update(map(offer.look, new))
        if not offer.taken:
            self.offers.append(offer)
        offer.taken |= new

    def _cost(self, offer: Offer, new: set[int]) -> int:
        """In bytes. A label, title or header is given once."""
        cost = sum(len(offer.lines[at]) for at in new) + _RANGE * offer.passages_added_by(new)
        if not offer.taken:
            hit = offer.hit
            cost += len(hit.chunk.title[-MAX_TITLE:].encode())
            beside = [other.hit for other in self.offers if other.hit.source.id == hit.source.id]
            if not beside:
                folder = folder_of(hit.source)
                is_given = self.offers and folder_of(self.offers[-1].hit.source) == folder
                cost += len(hit.source.label.removeprefix(folder if is_given else "").encode())
                cost += len(OLDER_RUN.format(hit.newer_run)) if hit.newer_run else 0
            if all(other.chunk.header != hit.chunk.header for other in beside):
                cost += len(hit.chunk.header.encode())
        return cost


def choose(hits: list[Hit], budget: int, limit: int | None) -> list[Offer]:
    """The hits that get a place, the first drawn on first."""
    offers = [Offer(hit) for hit in hits[: max(_MAX_HITS, limit or 0, budget // 200)]]
    basket = _Basket(budget, limit)
    # The best hit is shown whatever it costs, as are as many as were asked for.
    for offer in offers[: limit or 1]:
        best = offer.hit.focus.best
        whole = offer.wholes[best]
        if limit and sum(len(offer.lines[at]) for at in whole) > budget // limit // 2:
            whole = {best}
        new = whole if basket.fits(offer, whole) else {best}
        if basket.fits(offer, new) or not basket.offers:
            basket.take(offer, new)

    # The queue holds estimates. A line is priced in full only once it comes to the top.
    queue = [
        (-chance / (len(line) + _ATTENTION), place, at)
        for place, offer in enumerate(offers)
        for at, (chance, line) in enumerate(zip(offer.chances, offer.lines, strict=True))
    ]
    heapq.heapify(queue)
    while queue and -queue[0][0] * budget > _FAINT:
        estimate, place, at = heapq.heappop(queue)
        offer = offers[place]
        if at in offer.taken or len(offer.lines[at]) > basket.room:
            continue
        new = offer.wholes[at] - offer.taken
        if not basket.fits(offer, new):
            continue
        if (worth := basket.worth(offer, new)) < -estimate:
            heapq.heappush(queue, (-worth, place, at))
            continue
        basket.take(offer, new)
        for beside in {line + step for line in new for step in (-1, 1)} - offer.taken:
            if 0 <= beside < len(offer.lines):
                heapq.heappush(queue, (-math.inf, place, beside))
    return basket.offers
