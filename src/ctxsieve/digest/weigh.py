"""What each line is worth: by itself, and as context for a line that is shown."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ctxsieve.digest.scan import Line
from ctxsieve.digest.signals import FAILURE, PLACE, TROUBLE, Signals

COMMON = 6  # lines of one kind; from here on they are routine
_NEIGHBOURS = 4
_RARE = 0.55  # a one-off line with only routine around it
_TYPICAL = 0.55  # a kind that makes up a tenth of the text
_ORDINARY = 0.06
_CONTINUED = 0.3  # what remains of a gutter's level when the line above has it too
_EARLY = 0.55  # what remains of a line's worth far from the end, where set-up noise lives
_EARLY_HINT = 0.15  # the same for a line that only sounds like trouble
_REPEAT = 0.9
_RECENT_LINES = 150
_TALLY = 1.1
_TALLIES = 4
_END = 0.9
_END_DECAY = 0.8
_END_FAR = 0.25
_END_FAR_DECAY = 0.975

_REACH = 1000  # lines; routine ones cost almost nothing, so that a huge diff is crossed
_FAINT = 0.08
_FORWARD, _BACKWARD = 0.93, 0.78  # what remains after each informative line
_OUTDENT = 0.6  # after a blank line, when the text no longer hangs under the anchor
_HEADING = 0.9
NAMING = 0.75  # context with a larger share says which test or file is meant


class Weights:
    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines = lines
        self.kinds: Counter[bytes] = Counter()
        self.messages: Counter[bytes] = Counter()
        for line in lines:
            self.kinds[line.signals.kind] += line.weight
            self.messages[line.signals.message] += line.weight
        self._routine = [
            line.signals.passing or self.kinds[line.signals.kind] >= COMMON for line in lines
        ]

    def own(self, *, survey: bool) -> list[float]:
        """Severity and rarity, leaning towards the end. A `survey` wants a line of every kind."""
        lines, total = self._lines, self._lines[-1].number
        values = [0.0] * len(lines)
        firsts: dict[bytes, int] = {}
        kinds: set[bytes] = set()
        level = 0.0
        for index, line in enumerate(lines):
            signals = line.signals
            value = signals.severity
            if signals.level:
                continued = signals.level == level
                value = max(value, signals.level * (_CONTINUED if continued else 0.9)) + value / 5
            level = signals.level or (level if signals.blank else 0)
            if not _is_prose(signals):
                continue
            rarity = self._rarity(index, total, survey) if signals.kind not in kinds else 0
            kinds.add(signals.kind)
            value = max(value, rarity) + min(value, rarity) / 3
            early = _EARLY if signals.place or value >= 0.9 * FAILURE or survey else _EARLY_HINT
            recency = _RECENT_LINES / (_RECENT_LINES + total - line.number)
            value *= early + (1 - early) * recency
            # The first of its repeats speaks for them all.
            first = firsts.setdefault(signals.message, index)
            values[index] = value * _REPEAT
            values[first] = max(values[first], value)
        return values

    def _rarity(self, index: int, total: int, survey: bool) -> float:
        count = self.kinds[self._lines[index].signals.kind]
        if count >= COMMON:
            return (_TYPICAL if count * 10 >= total else 2 * _ORDINARY) * survey
        around = self._routine[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1]
        return max(_ORDINARY * survey, _RARE * (sum(around) / (2 * _NEIGHBOURS)) ** 3)

    def closing(self, last: int) -> Iterator[tuple[int, float]]:
        """The lines that end a stream at index `last`, and its tallies."""
        near, far, tallies = _END, _END_FAR, _TALLIES
        for index in range(last, max(last - _REACH, -1), -1):
            signals = self._lines[index].signals
            if signals.blank:
                continue
            if signals.tally and tallies:
                tallies -= 1
                yield index, max(_TALLY * (far / _END_FAR) ** 0.2, near)
            else:
                share = 1 if near == _END else self._share(index)
                yield index, max(near, far) * share
            near *= _END_DECAY
            far *= 0.998 if self._routine[index] else _END_FAR_DECAY
            if far < _FAINT / 4:
                return

    def context(self, anchor: int) -> Iterator[tuple[int, float]]:
        """The lines that explain the one at `anchor`, each with its share of the anchor's worth."""
        yield from self._walk(anchor, 1, _FORWARD)
        yield from self._walk(
            anchor, -1, _FORWARD if self._lines[anchor].signals.exit else _BACKWARD
        )
        yield from self._headings(anchor)

    def _walk(self, anchor: int, step: int, decay: float) -> Iterator[tuple[int, float]]:
        lines = self._lines
        origin = lines[anchor].signals
        strength, frames, placed, parted = 1.0, 1.0, origin.place and not origin.library, False
        for index in range(anchor + step, min(max(anchor + step * _REACH, -1), len(lines)), step):
            signals = lines[index].signals
            if signals.blank:
                parted = True
                continue
            if signals.passing or strength < _FAINT:
                return
            if abs(lines[index].number - lines[index - step].number) > 1:
                strength *= _OUTDENT
            if parted and signals.indent <= origin.indent and not (signals.values or signals.frame):
                strength *= _OUTDENT
            parted = False
            share = self._share(index)
            finding = self._routine[index] and signals.severity > PLACE
            if signals.place and not (signals.library or placed or finding):
                placed = True
                yield index, max(strength**0.3, _HEADING * (strength > 0.3))
            elif signals.frame and not signals.library:
                frames *= 0.7
                yield index, strength * max(frames, share)
            else:
                # The next lines belong to the anchor even when every finding has such lines.
                yield index, strength * (max(share, 0.3) if abs(index - anchor) <= 2 else share)
            if signals.kind == origin.kind or (signals.place and 0 < signals.severity < TROUBLE):
                strength *= _OUTDENT
            strength *= decay if share > 0.5 else 0.999 if self._is_filler(index) else decay**0.3

    def _is_filler(self, index: int) -> bool:
        return (
            self._routine[index]
            and self._routine[index - 1]
            and not self._lines[index].signals.severity
        )

    def _share(self, index: int) -> float:
        """How much a line can add to its neighbour."""
        signals = self._lines[index].signals
        if signals.passing:
            return 0.05
        if signals.wordless or signals.library or signals.frame:
            return 0.25
        if signals.source:
            return 0.4
        if signals.values and self.kinds[signals.kind] < 4 * COMMON:
            return 1
        if self._routine[index]:
            return 0.15
        return 0.9 if signals.severity else 0.7

    def _headings(self, anchor: int) -> Iterator[tuple[int, float]]:
        """The lines above that the anchor hangs under: its file, its test, its suite."""
        lines = self._lines
        indent, share = lines[anchor].signals.indent, _HEADING
        for index in range(anchor - 1, max(anchor - 80, -1), -1):
            signals = lines[index].signals
            if signals.blank or signals.wordless or signals.source or signals.frame:
                continue
            if signals.kind[:3] in (b"___", b"---", b"===") and not signals.passing:
                yield index, _HEADING
                return
            if signals.indent < indent and not signals.passing and not signals.values:
                yield index, share
                indent, share = signals.indent, share * 0.7


def _is_prose(signals: Signals) -> bool:
    return not (
        signals.blank or signals.wordless or signals.passing or signals.frame or signals.source
    )
