"""Writes what was found in rows or records: the odd ones, and a line for each column."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ctxsieve.digest.data.markers import Markers
from ctxsieve.digest.data.tally import EXAMPLES, EXTREME, GRAVE, RARE, UNREADABLE, Oddity
from ctxsieve.digest.data.values import is_grave
from ctxsieve.digest.kind import Wish
from ctxsieve.digest.lines import Span
from ctxsieve.digest.page import WIDTH, Page
from ctxsieve.digest.wording import counted, listing
from ctxsieve.text.budget import size

# The parts of the page, from the top.
TITLE, UNREAD, FIELDS, ODD, SAMPLES = range(5)

_FIELD_SHARE, _FIELD_SHARE_BESIDE_ALARMS = 0.65, 0.45
_FIELD_ROOMS = (50, 120, 300)  # every field gets the least before any gets more
# Of the room that is left, the share that rows of each urgency may take.
_UNREAD_SHARE, _GRAVE_SHARE, _RARE_SHARE = 0.35, 0.7, 0.6
_SOME_ROWS, _FEW_ROWS = 2, 12  # a rare value in more than a few rows shows in only some
_MAX_ODDITIES = 40  # more than a page holds
_SHORT_ROW = 120  # bytes
_ASIDE_LINES = 6
_OTHER_MARKERS = 100  # bytes for the title and the heading of the first rows
_MORE_BYTES = 120


class Field(NamedTuple):
    name: str
    describe: Callable[[int], str]
    depth: int = 0
    """Those with less come first."""
    is_dull: bool = False


class Finding(NamedTuple):
    subject: str
    oddity: Oddity
    show: Callable[[Any, str, int], tuple[str, Sequence[Span]]]
    """Renders a row, given its odd value and some room, and names the lines that this repeats."""


class SetAside:
    """Lines of one sort, such as those that cannot be read: their count, and the first few."""

    def __init__(self) -> None:
        self.count = 0
        self._first: list[int] = []
        self._grave: list[int] = []
        self._last = 0

    def add(self, number: int, text: str = "") -> None:
        self.count += 1
        self._last = number
        if len(self._grave) < EXAMPLES and is_grave(text):
            self._grave.append(number)
        elif len(self._first) < _ASIDE_LINES:
            self._first.append(number)

    def oddity(self, urgency: int, claim: str) -> Oddity:
        numbers = list(dict.fromkeys([*self._grave, *self._first, self._last]))
        return Oddity(urgency, claim, self.count, numbers, [""] * len(numbers))


def write_summary(
    page: Page,
    wish: Wish,
    noun: str,
    fields: Sequence[Field],
    findings: Sequence[Finding],
    write_samples: Callable[[], None],
) -> None:
    """`noun` is what a row is called. Ordinary rows, and then long values, get the spare room."""
    markers = Markers(page)
    shown: set[int] = set()
    written: dict[int, int] = {}

    def write_findings(share: float, *urgencies: int) -> None:
        chosen = [x for urgency in urgencies for x in findings if x.oddity.urgency == urgency]
        with page.within(share), markers.holding_back(_OTHER_MARKERS):
            _write_findings(markers, chosen[:_MAX_ODDITIES], noun, shown)

    write_findings(_UNREAD_SHARE, UNREADABLE)
    if wish.essentials:
        write_findings(_UNREAD_SHARE, GRAVE)
        return
    alarms = sum(x.oddity.total for x in findings if x.oddity.urgency == GRAVE)
    share = _FIELD_SHARE_BESIDE_ALARMS if alarms > _SOME_ROWS else _FIELD_SHARE
    _write_fields(page, fields, int(page.room * share), _FIELD_ROOMS, written)
    write_findings(_GRAVE_SHARE, GRAVE)
    write_findings(_RARE_SHARE, RARE, EXTREME)
    write_samples()
    if page.room > WIDTH:
        rooms = [_FIELD_ROOMS[0], *(page.room * tenths // 10 for tenths in (1, 2, 4, 6, 8, 10))]
        _write_fields(page, fields, page.room, rooms, written)


def _write_fields(
    page: Page, fields: Sequence[Field], room: int, rooms: Sequence[int], written: dict[int, int]
) -> None:
    """Where there is no room for all, the dull ones are left out, then the deepest and the last."""
    floor = page.room - room + _MORE_BYTES
    order = sorted(range(len(fields)), key=lambda at: fields[at].depth)
    if len(fields) * rooms[0] > room:
        order = [at for at in order if not fields[at].is_dull]
    for each in rooms:
        for at in order:
            text = f"{fields[at].name}: {fields[at].describe(each)}"
            if written.get(at, 0) < size(text) <= written.get(at, 0) + page.room - floor:
                page.put((FIELDS, at), text)
                written[at] = size(text)
            elif at not in written:
                break
        if not written.keys() >= set(order):
            break
    if rest := [field.name for at, field in enumerate(fields) if at not in written]:
        names = listing(rest, _MORE_BYTES // 2)
        page.put((FIELDS, len(fields)), f"[not summed up] {names}")
    else:
        page.put((FIELDS, len(fields)), "")


def _write_findings(
    markers: Markers, findings: Sequence[Finding], noun: str, shown: set[int]
) -> None:
    """Each finding gets a row before any gets a second. No long line is shown twice."""
    texts: list[list[str]] = [[] for _ in findings]
    spans: list[list[Span]] = [[] for _ in findings]
    most = max(_SOME_ROWS, EXAMPLES // max(len(findings), 1) ** 2)
    for rank in range(max((len(x.oddity.rows) for x in findings), default=0)):
        for at, (subject, oddity, show) in enumerate(findings):
            is_ranking = not oddity.total
            is_enough = oddity.urgency == RARE and oddity.total > _FEW_ROWS and rank >= most
            is_enough |= not is_ranking and rank >= EXAMPLES
            if rank >= len(oddity.rows) or is_enough or (is_ranking and len(texts[at]) < rank):
                continue
            row = oddity.rows[rank]
            identity = row if isinstance(row, int) else id(row)
            if identity in shown and not is_ranking:
                continue
            room = _SHORT_ROW if texts[at] and len(oddity.rows) > _FEW_ROWS // 2 else WIDTH
            text, lines = show(row, oddity.values[rank], room)
            if isinstance(row, int) and identity in shown and size(text) > _SHORT_ROW:
                text = f"{text.partition(': ')[0]}: {oddity.values[rank]} (also shown elsewhere)"
            rows = [*texts[at], text]
            heading, entry = _heading(subject, oddity, len(rows), noun), "\n".join(["", *rows])
            part = UNREAD if oddity.urgency == UNREADABLE else ODD
            if markers.put(
                (part, oddity.urgency, at), heading, after=entry, shows=spans[at] + [*lines]
            ):
                texts[at] = rows
                spans[at] += lines
                shown.add(identity)


def _heading(subject: str, oddity: Oddity, shown: int, noun: str) -> str:
    rows = f"{counted(oddity.total, noun)} with " * bool(subject and oddity.total)
    return f"[{rows}{oddity.claim.format(subject)}{', such as' * (shown < oddity.total)}]"
