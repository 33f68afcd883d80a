"""Fills a page greedily: the most valuable line next, given what is already shown."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from ctxsieve.digest.context import NAMING, context
from ctxsieve.digest.excerpt import excerpt
from ctxsieve.digest.oldpage import Entry, Page
from ctxsieve.digest.scan import Line
from ctxsieve.digest.signals import FAILURE, ID_BYTES, Signals, Sort, words
from ctxsieve.digest.weigh import COMMON, Census

_WIDTH = 300  # bytes of a long line at first; it widens if room is left
_WIDER = 0.3  # the worth of seeing three times as much of a line
_TYPICAL_BYTES = 100
_LENGTH_POWER = 0.4  # a line twice as long must be worth a third more
# Worth is divided by one plus these, for each such line already shown.
_SAME_MESSAGE = 3.0
_SAME_KIND = 0.2
_ANOTHER_HINT = 0.3

_NO_NEW_WORD = 0.5  # what remains of a line whose words have all been shown
_ELSEWHERE = 0.22  # the same finding in another place or test keeps at least this much
_SMALL_GAP = 6  # lines
_BRIDGE = 0.7  # what the lines in a small gap are worth, as a share of the one that made it small
_BRIDGE_AT_MOST = 0.3  # so that they never displace another failure
_ANCHOR = 0.1  # a line worth this much by itself brings its context
_FOLD, _FOLD_CALM = 3, 10  # a finding, or any other line, with this many repeats says so
_MISSES = 30  # lines that did not fit, after which the page counts as full


class Role(Enum):
    """Why a line is offered, which decides how much a repeat of it is worth."""

    OWN = auto()  # for what it says; it brings its context
    CONTEXT = auto()  # for being near something
    MARK = auto()  # for its place in a structure, however much it looks like other lines
    WIDEN = auto()  # shown already, but cut


class Offer(NamedTuple):
    worth: float
    line: int  # an index into the scanned lines
    role: Role


class Chooser:
    def __init__(
        self, text: bytes, census: Census, page: Page, *, folds: bool, failed: bool
    ) -> None:
        self._text, self._lines, self._census, self._page = text, census.lines, census, page
        self._folds, self._failed = folds, failed
        self._width = max(_WIDTH, page.room // (2 * len(census.lines)))
        self._widths: dict[int, int] = {}
        self._entries: dict[int, Entry] = {}
        self._messages: Counter[bytes] = Counter()
        self._kinds: Counter[bytes] = Counter()
        self._hints = 0
        self._firsts: dict[bytes, int] = {}
        self._shapes: set[bytes] = set()
        self._words: set[bytes] = set()

    def fill(self, offers: Iterable[Offer], barred: set[int], floor: float) -> None:
        """Shows what is worth at least `floor`, until the page is full."""
        heap: list[tuple[float, int, Offer]] = []
        order = count()

        def push(offer: Offer, worth: float) -> None:
            if worth >= floor and offer.line not in barred:
                heappush(heap, (-self._per_byte(worth, offer.line), next(order), offer))

        for offer in offers:
            push(offer, offer.worth)
        misses = 0
        while heap and misses < _MISSES and self._page.room > 0:
            offer = heappop(heap)[-1]
            _, index, role = offer
            if index in self._entries and role in (Role.CONTEXT, Role.MARK):
                continue
            # Worth only falls as the page fills, so an offer is brought up to date when it is due.
            worth = offer.worth * self._novelty(index, role)
            if worth < floor or (heap and -self._per_byte(worth, index) > heap[0][0]):
                push(offer, worth)
                continue
            if index not in self._entries or role is Role.WIDEN:
                if not self._show(index):
                    misses += 1
                    continue
                for other in self._small_gaps(index) if self._failed else ():
                    bridging = min(worth * _BRIDGE, _BRIDGE_AT_MOST)
                    push(Offer(bridging, other, Role.MARK), bridging)
                line = self._lines[index]
                if len(self._entries[index].shown) < line.end - line.start:
                    push(Offer(worth * _WIDER, index, Role.WIDEN), worth * _WIDER)
            if role is Role.OWN and worth >= _ANCHOR:
                self._hints += self._failed and _is_hint(self._lines[index].signals)
                # A failure that looks like an earlier one still has its own message and values.
                worth = min(worth * offer.worth, 1) ** 0.5
                for other, share in context(self._census, index):
                    if other not in self._entries:
                        role = Role.MARK if share > NAMING else Role.CONTEXT
                        push(Offer(worth * share, other, role), worth * share)

    def _small_gaps(self, index: int) -> Iterator[int]:
        """The few lines between this one and the next shown: a block reads best unbroken."""
        for step in (1, -1):
            for far in range(index + step, index + step * (_SMALL_GAP + 2), step):
                if far in self._entries:
                    between = range(index + step, far, step)
                    if all(self._lines[at].signals.sort != Sort.PASSING for at in between):
                        yield from between
                    break

    def _per_byte(self, worth: float, index: int) -> float:
        size = min(len(self._lines[index].text), _WIDTH)
        return float(worth * (_TYPICAL_BYTES / max(size, _TYPICAL_BYTES)) ** _LENGTH_POWER)

    def _novelty(self, index: int, role: Role) -> float:
        """What remains of an offer's worth, given the lines that are shown."""
        if role is Role.WIDEN:
            return 1
        line = self._lines[index]
        signals = line.signals
        shown = index in self._entries
        messages = self._messages[signals.message] - shown
        kinds = self._kinds[signals.kind] - shown
        repeats = self._census.messages[signals.message]
        clipped = len(line.text) < line.end - line.start
        is_new = shown or clipped or not self._words.issuperset(_words(line))
        novelty = 1 if is_new else _NO_NEW_WORD / (1 + messages)
        if role is Role.MARK:
            return novelty
        if role is Role.CONTEXT:
            routine = self._census.kinds[signals.kind] >= COMMON and signals.sort == Sort.TEXT
            same = _SAME_MESSAGE * (repeats >= COMMON)
            return novelty / (1 + same * messages + _SAME_KIND * kinds * routine)
        failure = signals.severity >= FAILURE
        # Two tests that differ in a number are two failures; forty are one.
        same = min(_SAME_MESSAGE, repeats / 8) if failure or signals.values else _SAME_MESSAGE
        hints = self._hints * _is_hint(signals)
        repeated = 1 / (1 + same * messages + _SAME_KIND * kinds + _ANOTHER_HINT * hints)
        elsewhere = signals.place or (failure and _shape(line) not in self._shapes)
        return novelty * (max(repeated, _ELSEWHERE) if elsewhere and is_new else repeated)

    def _show(self, index: int) -> bool:
        """Adds a line, or more of one that is cut."""
        line = self._lines[index]
        earlier = self._entries.get(index)
        width = 3 * self._widths[index] if earlier else min(self._width, self._page.room // 2)
        width = max(width, _WIDTH // 2)
        neighbours = [*self._lines[max(index - 3, 0) : index], *self._lines[index + 1 : index + 4]]
        shown = excerpt(self._text, line, width, neighbours)
        repeats = earlier.repeats if earlier else self._repeats(line)
        entry = Entry(line.number, line.start, line.end, shown, repeats)
        if not self._page.add(entry):
            return False
        self._entries[index], self._widths[index] = entry, width
        if not earlier:
            self._remember(index)
        return True

    def _remember(self, index: int) -> None:
        line = self._lines[index]
        message = line.signals.message
        self._messages[message] += 1
        self._kinds[line.signals.kind] += 1
        self._words.update(_words(line))
        self._shapes.add(_shape(line))
        first = self._firsts.setdefault(message, index)
        if self._entries[first].repeats == self._messages[message]:  # nothing is folded any more
            self._entries[first] = self._entries[first]._replace(repeats=0)
            self._page.add(self._entries[first])

    def _repeats(self, line: Line) -> int:
        """The count to give with the first line of a message."""
        signals = line.signals
        repeats = self._census.messages[signals.message]
        least = _FOLD if signals.severity or signals.level else _FOLD_CALM
        says_something = b" " in signals.message and signals.sort == Sort.TEXT
        folds = self._folds and says_something and not self._messages[signals.message]
        return repeats if folds and repeats >= least else 0


def _words(line: Line) -> list[bytes]:
    """A file and its line number are one word."""
    return words(line.text.replace(b":", b"."))


def _shape(line: Line) -> bytes:
    return line.text.translate(None, ID_BYTES)


def _is_hint(signals: Signals) -> bool:
    """Whether a line is only rare, or only sounds like trouble. Many of those mean little."""
    return max(signals.severity, signals.level) < FAILURE and not (signals.place or signals.exit)
