"""Spends a reply's bytes on the lines most likely to hold the answer.

A hit's chance is spread over its lines by their scores. Lines are then taken by chance per byte,
each with what it is not whole without. A line next to one already taken needs no heading, which
makes it cheaper: a sure hit grows into a whole passage, and unsure ones get a line or two each.
"""

import heapq
import math
from collections import Counter
from functools import cached_property
from itertools import pairwise, takewhile
from typing import NamedTuple

from ctxsieve_retrieval.chunking import Kind
from ctxsieve_retrieval.chunking.lines import wholes
from ctxsieve_retrieval.query.tally import MatchCount
from ctxsieve_retrieval.ranking.chances import look_of
from ctxsieve_retrieval.reply.headings import OLDER_RUN, folder_of, shortened
from ctxsieve_retrieval.result import Hit

_BYTES_PER_HIT = 100  # a reply cannot draw on more hits than one for each so many bytes
_RANGE = len("[:1000-1001] \n")

_SHARPNESS = 8.0  # a line's chance is e to the power of this times its score
_BREADTH = 0.6  # a power of each hit's chance; the ranking is surer than it has reason to be
# The part of a hit's chance that is spread evenly: the answer to a question is often in another
# sentence or field than the one that matches.
_EVEN = 0.2
_SIGNATURE = 0.6  # of the chance of a line of code, where the question is which definition
_SCRAP = 30  # bytes; a shorter line, such as `} else {`, is that much less likely to answer
_SMALL_GAP = 30  # bytes; a heading would take half as much
_REPEAT = 0.3  # of a line's chance, for each line like it that is shown
_ATTENTION = 30  # bytes; what any line costs the reader, however short, and a new passage again
_FAINT = 0.03  # stop where a whole reply of such lines would hold the answer less often than this


class Offer:
    """One hit's lines, and those of them that have been taken."""

    def __init__(self, hit: Hit) -> None:
        self.hit = hit
        self.lines = hit.focus.lines
        self.taken: set[int] = set()
        best = max(hit.focus.scores)
        own = [
            math.exp((score - best) * _SHARPNESS) * min(1, (1 + len(line.strip())) / _SCRAP)
            for score, line in zip(hit.focus.scores, self.lines, strict=True)
        ]
        even = _EVEN if hit.chunk.kind in (Kind.PROSE, Kind.RECORD) else 0
        per_byte, per_own = even / len(hit.chunk.text), (1 - even) / sum(own)
        self.chances = [
            hit.score**_BREADTH * (per_own * chance + per_byte * len(line))
            for chance, line in zip(own, self.lines, strict=True)
        ]
        if hit.is_wanted_code:
            for at, whole in enumerate(self.wholes):
                for signature in whole - {at}:
                    self.chances[signature] += _SIGNATURE * self.chances[at]
                    self.chances[at] *= 1 - _SIGNATURE

    @cached_property
    def wholes(self) -> list[set[int]]:
        return wholes(self.hit.chunk, self.lines)

    def bridged(self, new: set[int]) -> set[int]:
        """With the lines between them and others shown, where a heading would take as much room."""
        shown = sorted(self.taken | new)
        gaps = (range(one + 1, other) for one, other in pairwise(shown) if other - one > 1)
        small = (gap for gap in gaps if sum(len(self.lines[at]) for at in gap) <= _SMALL_GAP)
        return new.union(*small)

    def passages_added_by(self, new: set[int]) -> int:
        """Negative if `new` closes a gap."""
        taken = self.taken
        return sum((at - 1 not in taken and at - 1 not in new) - (at + 1 in taken) for at in new)

    def look(self, at: int) -> tuple[int, bytes]:
        return look_of(self.hit.source, self.hit.chunk, self.lines[at])


class _Purchase(NamedTuple):
    offer: Offer
    lines: set[int]
    passages: int
    cost: int
    """In bytes."""


class _Basket:
    def __init__(self, budget: int, limit: int | None) -> None:
        self.room = budget
        self.offers: list[Offer] = []
        """Those drawn on, in that order."""
        self._is_limited = bool(limit)
        self._passages_left = limit or math.inf
        self._repeats: Counter[tuple[int, bytes]] = Counter()

    def price(self, offer: Offer, lines: set[int]) -> _Purchase:
        lines = offer.bridged(lines)
        passages = offer.passages_added_by(lines)
        cost = sum(len(offer.lines[at]) for at in lines) + _RANGE * passages
        heading = 0 if offer.taken else self._heading(offer.hit)
        return _Purchase(offer, lines, passages, cost + heading)

    def affords(self, purchase: _Purchase) -> bool:
        return purchase.passages <= self._passages_left and purchase.cost <= self.room

    def worth(self, purchase: _Purchase) -> float:
        """Chance per byte."""
        offer, lines, passages, cost = purchase
        chance = sum(offer.chances[at] * _REPEAT ** self._repeats[offer.look(at)] for at in lines)
        return chance / (max(0, cost) + _ATTENTION * (2 if passages > 0 else 1))

    def take(self, purchase: _Purchase) -> None:
        offer, lines, passages, cost = purchase
        self.room -= cost
        self._passages_left -= passages
        self._repeats.update(map(offer.look, lines))
        if not offer.taken:
            self.offers.append(offer)
        offer.taken |= lines

    def take_best_line(self, offer: Offer, most_bytes: int) -> None:
        """With what belongs to it, if that fits. Only the very first is taken whatever it costs."""
        best, chunk = offer.hit.focus.best, offer.hit.chunk
        is_short_definition = chunk.kind == Kind.CODE and len(chunk.text) < most_bytes // 3
        whole = set(range(len(offer.lines))) if is_short_definition and not self.offers else None
        purchase = self.price(offer, whole or offer.wholes[best])
        if purchase.cost > most_bytes or (self._is_limited and purchase.passages > 1):
            purchase = self.price(offer, {best})
        if self.affords(purchase) or not self.offers:
            self.take(purchase)

    def take_if_affordable(self, purchase: _Purchase) -> None:
        if self.affords(purchase):
            self.take(purchase)

    def _heading(self, hit: Hit) -> int:
        """Its bytes. A folder, label or header is given only once."""
        parts = [shortened(hit.chunk.title)]
        beside = [other.hit for other in self.offers if other.hit.source.id == hit.source.id]
        if not beside:
            folder = folder_of(hit.source)
            is_given = any(folder_of(other.hit.source) == folder for other in self.offers)
            parts.append(hit.source.label.removeprefix(folder if is_given else ""))
        if all(other.chunk.header != hit.chunk.header for other in beside):
            parts.append(hit.chunk.header)
        if hit.newer_run:
            parts.append(OLDER_RUN.format(hit.newer_run))
        return len(" ".join(parts).encode())


def choose(
    hits: list[Hit], budget: int, limit: int | None, counted: MatchCount | None
) -> list[Offer]:
    """The hits that get a place, the first drawn on first."""
    offers = [Offer(hit) for hit in hits[: max(limit or 1, 1 + budget // _BYTES_PER_HIT)]]
    basket = _Basket(budget, limit)
    # The best hit is shown whatever it costs, and with a limit so are as many as were asked for.
    for offer in offers[: limit or 1]:
        basket.take_best_line(offer, budget // (limit or 1))
    _fill(basket, offers, _FAINT / max(1, budget))
    # Where room is left, a reader would rather see more matches than miss them.
    for offer in takewhile(lambda _: basket.room > _ATTENTION, offers):
        for at, line in enumerate(offer.lines):
            if counted and at not in offer.taken and counted.count_in(line):
                basket.take_if_affordable(basket.price(offer, offer.wholes[at] - offer.taken))
    return basket.offers


def _fill(basket: _Basket, offers: list[Offer], least_worth: float) -> None:
    # The queue holds estimates. A line is priced in full only once it comes to the top.
    queue = [
        (-chance / (len(line) + _ATTENTION), place, at)
        for place, offer in enumerate(offers)
        for at, (chance, line) in enumerate(zip(offer.chances, offer.lines, strict=True))
    ]
    heapq.heapify(queue)
    while queue and basket.room > _ATTENTION and -queue[0][0] > least_worth:
        estimate, place, at = heapq.heappop(queue)
        offer = offers[place]
        if at in offer.taken or len(offer.lines[at]) > basket.room:
            continue
        if not basket.affords(purchase := basket.price(offer, offer.wholes[at] - offer.taken)):
            continue
        if (worth := basket.worth(purchase)) < -estimate:
            heapq.heappush(queue, (-worth, place, at))
            continue
        basket.take(purchase)
        for beside in {line + step for line in purchase.lines for step in (-1, 1)} - offer.taken:
            if 0 <= beside < len(offer.lines):
                heapq.heappush(queue, (-math.inf, place, beside))
