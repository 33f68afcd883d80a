"""Fills a page greedily: the most valuable line next, given what is already shown."""

from collections import Counter
from collections.abc import Iterable, Sequence
from heapq import heapify, heappop, heappush

from ctxsieve.digest.excerpt import excerpt
from ctxsieve.digest.page import Entry, Page
from ctxsieve.digest.scan import Line
from ctxsieve.digest.signals import words
from ctxsieve.digest.weigh import Weights

_WIDTH = 300  # bytes of a long line at first; it widens if room is left
_WIDER = 0.3  # the worth of seeing three times as much of a line
_TYPICAL_BYTES = 100
_LENGTH_POWER = 0.4  # a line twice as long must be worth a third more
_SAME_MESSAGE = 3.0  # worth is divided by one plus this for each repeat shown
_SAME_KIND = 0.3
_NO_NEW_WORD = 0.4
_ANCHOR = 0.15  # a line worth this much by itself brings its context
_FOLD = 3  # a line with this many repeats says so
_MISSES = 30  # lines that did not fit, after which the page counts as full

# A line is offered for what it says, for what it adds to another, or to be shown more fully.
_OWN, _CONTEXT, _WIDEN = range(3)


class Chooser:
    def __init__(self, text: bytes, lines: Sequence[Line], weights: Weights, page: Page) -> None:
        self._text, self._lines, self._weights, self._page = text, lines, weights, page
        self._widths: dict[int, int] = {}
        self._entries: dict[int, Entry] = {}
        self._messages: Counter[bytes] = Counter()
        self._kinds: Counter[bytes] = Counter()
        self._words: set[bytes] = set()

    def fill(
        self,
        own: Sequence[float],
        placed: Iterable[tuple[int, float]],
        barred: set[int],
        floor: float,
    ) -> None:
        """Shows lines worth at least `floor`: by their `own` value, or as `placed` in the text."""
        offers = [(value, index, _OWN) for index, value in enumerate(own)]
        offers += [(value, index, _CONTEXT) for index, value in placed]
        heap = [(-self._per_byte(*offer[:2]), *offer) for offer in offers if offer[0] >= floor]
        heapify(heap)
        misses = 0
        while heap and misses < _MISSES:
            _, value, index, role = heappop(heap)
            if index in barred or (index in self._widths and role == _CONTEXT):
                continue
            worth = value * self._novelty(index, role)
            if worth < floor:
                continue
            # Worth only falls as the page fills, so an offer is brought up to date when it is due.
            if heap and (rank := -self._per_byte(worth, index)) > heap[0][0]:
                heappush(heap, (rank, value, index, role))
                continue
            if index not in self._widths or role == _WIDEN:
                if not self._show(index):
                    misses += 1
                    continue
                line = self._lines[index]
                if len(self._entries[index].shown) < line.end - line.start:
                    heappush(heap, (-worth * _WIDER, worth * _WIDER, index, _WIDEN))
            if role == _OWN and worth >= _ANCHOR:
                for other, share in self._weights.context(index):
                    if (value := min(worth, 1) * share) >= floor and other not in self._widths:
                        heappush(heap, (-self._per_byte(value, other), value, other, _CONTEXT))

    def _per_byte(self, value: float, index: int) -> float:
        size = min(len(self._lines[index].text), _WIDTH)
        return float(value * (_TYPICAL_BYTES / max(size, _TYPICAL_BYTES)) ** _LENGTH_POWER)

    def _novelty(self, index: int, role: int) -> float:
        if role == _WIDEN:
            return 1
        line = self._lines[index]
        shown = index in self._widths
        novelty = 1 if shown or not self._words.issuperset(words(line.text)) else _NO_NEW_WORD
        messages = self._messages[line.signals.message] - shown
        kinds = self._kinds[line.signals.kind] - shown
        if role == _CONTEXT:
            return novelty / (1 + _SAME_KIND / 4 * messages)
        return novelty / (1 + _SAME_MESSAGE * messages + _SAME_KIND * kinds)

    def _show(self, index: int) -> bool:
        line = self._lines[index]
        signals = line.signals
        earlier = self._entries.get(index)
        width = self._widths[index] * 3 if earlier else min(_WIDTH, self._page.room // 2)
        if width < _WIDTH // 4 and line.end - line.start > self._page.room:
            return False
        neighbours = [*self._lines[max(index - 3, 0) : index], *self._lines[index + 1 : index + 4]]
        shown = excerpt(self._text, line, max(width, _WIDTH // 2), neighbours)
        repeats = earlier.repeats if earlier else self._repeats(line)
        entry = Entry(line.number, line.start, line.end, shown, repeats)
        if not self._page.add(entry):
            return False
        self._entries[index], self._widths[index] = entry, max(width, _WIDTH // 2)
        if not earlier:
            self._messages[signals.message] += 1
            self._kinds[signals.kind] += 1
            self._words.update(words(line.text))
        return True

    def _repeats(self, line: Line) -> int:
        """The count to give with the first line of a message."""
        message = line.signals.message
        count = self._weights.messages[message]
        says_something = message.count(b" ") >= 2 and not (
            line.signals.frame or line.signals.source
        )
        return count if count >= _FOLD and says_something and not self._messages[message] else 0
