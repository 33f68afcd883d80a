"""What each line is worth by itself: its severity and rarity, leaning towards the end."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ctxsieve.digest.scan import Line
from ctxsieve.digest.signals import FAILURE, PLACE, Signals, Sort

COMMON = 6  # lines of one kind; from here on they are routine
_LISTED = 25  # calm lines of one form; from here on they are a list, whatever their words
_REPETITIVE = 0.6  # the share of routine lines from which any other line is news
_SELDOM = 20
_NEIGHBOURS = 4

_RARE = 0.55  # a one-off line with only routine around it
_TYPICAL = 0.55  # in a survey, the first line of a kind that makes up a tenth of the text
_ONSET = 0.12  # the first line of any other routine kind
_VARIANT = 0.4
_ORDINARY = 0.06

# Each of these is what remains of a line's worth.
_CONTINUED = 0.3  # of a gutter's level, when the line above has it too
_TITLE = 0.25  # of trouble words in a list or among passing lines
_REPEAT = 0.9
_EARLY = 0.55  # far from the end, where set-up noise lives
_EARLY_HINT = 0.1  # the same, for a line that only sounds like trouble
_RECENT_LINES = 150


class Census:
    """How often each message and kind occurs, and so which lines are routine."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.kinds: Counter[bytes] = Counter()
        self.messages: Counter[bytes] = Counter()
        self.variants: Counter[bytes] = Counter()  # the distinct messages of a kind
        calm: Counter[bytes] = Counter()
        weights: defaultdict[Signals, int] = defaultdict(int)
        for line in lines:
            weights[line.signals] += line.weight
        for signals, weight in weights.items():
            self.kinds[signals.kind] += weight
            self.variants[signals.kind] += signals.message not in self.messages
            self.messages[signals.message] += weight
            calm[signals.form] += 0 if signals.severity or signals.place else weight
        common = {kind for kind, count in self.kinds.items() if count >= COMMON}
        lists = {form for form, count in calm.items() if count >= _LISTED}
        self.routine = [x.signals.kind in common or x.signals.sort != Sort.TEXT for x in lines]
        self.listed = [line.signals.form in lists for line in lines]


def worths(census: Census, *, survey: bool) -> dict[int, float]:
    """By index. A `survey` wants a line of every kind, not only what went wrong."""
    lines, total = census.lines, census.lines[-1].number
    repetitive = sum(census.routine) >= _REPETITIVE * len(lines)
    values: dict[int, float] = {}
    firsts: dict[bytes, int] = {}
    kinds: set[bytes] = set()
    level = 0.0
    for index, line in enumerate(lines):
        signals = line.signals
        continued = signals.level == level
        level = level if signals.sort == Sort.BLANK else signals.level
        if signals.sort != Sort.TEXT:
            continue
        new_kind = signals.kind not in kinds
        raised = level and not (continued and signals.message in firsts)
        odd = signals.message not in firsts and _is_odd_variant(census, signals)
        if not (new_kind or odd or signals.severity or raised):
            continue
        kinds.add(signals.kind)
        value, located = _severity(census, index, continued)
        rarity = _rarity(census, index, survey, repetitive) if new_kind else _VARIANT * odd
        value = max(value, rarity) + min(value, rarity) / 3
        sure = located or survey or value >= _REPEAT * FAILURE or (repetitive and rarity >= _ONSET)
        early = _EARLY if sure else _EARLY_HINT
        value *= early + (1 - early) * _RECENT_LINES / (_RECENT_LINES + total - line.number)
        # The first of its repeats speaks for them all.
        first = firsts.setdefault(signals.message, index)
        values[index] = value * _REPEAT
        values[first] = max(values[first], value)
    return values


def _severity(census: Census, index: int, continued: bool) -> tuple[float, bool]:
    """The line's severity in its surroundings, and whether it comes with a location."""
    lines = census.lines
    signals = lines[index].signals
    above, below = lines[index - 1].signals, lines[(index + 1) % len(lines)].signals
    # A location on a line of its own belongs to the message above it.
    bare_place = below.place and below.sort == Sort.TEXT and b" " not in below.kind[4:]
    located = (signals.place or bare_place) and not signals.library
    value = signals.severity
    if located:
        value = value or PLACE
    elif value < FAILURE and (census.listed[index] or above.sort == below.sort == Sort.PASSING):
        value *= _TITLE
    if signals.level:
        value = max(value, signals.level * (_CONTINUED if continued else _REPEAT)) + value / 5
    return value, located


def _is_odd_variant(census: Census, signals: Signals) -> bool:
    """A rare name or value in a kind of line that otherwise keeps to a few."""
    count = census.kinds[signals.kind]
    return count >= _SELDOM * census.messages[signals.message] and (
        count >= _SELDOM / 2 * census.variants[signals.kind]
    )


def _rarity(census: Census, index: int, survey: bool, repetitive: bool) -> float:
    count = census.kinds[census.lines[index].signals.kind]
    if count >= COMMON:
        typical = survey and count * 10 >= census.lines[-1].number
        return _TYPICAL if typical else _ONSET * (survey or repetitive)
    if census.listed[index] and not survey:
        return 0
    around = census.routine[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1]
    return max(_ORDINARY * survey, _RARE * (sum(around) / (2 * _NEIGHBOURS)) ** 3)
