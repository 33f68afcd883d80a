"""Cuts out what is not a failed test: findings of compilers and linters, and other errors."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile

from ctxsieve.digest.lines import Span
from ctxsieve.digest.runs.events import Event, Numbered, Sort, explained
from ctxsieve.digest.runs.patterns import pattern
from ctxsieve.digest.runs.places import Place, is_path
from ctxsieve.digest.runs.reading import ARROWS, PANIC, RAISED, Gravity, Line, Role
from ctxsieve.digest.runs.transcript import Transcript

_LONGEST = 400  # lines of one event
_HEADING_REACH = 5000  # lines from a file's name down to a finding under it
_POINTER_REACH = 200  # lines from a place down to a caret that carries the message
_USE_REACH = 4
_WRAPPED_LINES = 5
_INSIDE = (Role.TEXT, Role.FILLER, Role.SOURCE, Role.FRAME)
_ASIDES = ("help:", "note:", "Caused by", "Call Stack")

_POSITION = pattern(r"(\d+:\d+):? +(?=\S)")
_POINTER = pattern(r"\^[-^~]* +(?=[A-Z]+\d+)")
_BEFORE_PLACE = pattern(r"(?:[ew]: |(?i:error|warning):? |\W{1,3} +|/\S+: )?(?:file:(?://)?)?")
_NOT_A_FINDING = pattern(r"(?:note|help|hint)\b|(?:In|in|required) |.{0,3}$")
_GOES_ON = pattern(r".*(?:(?:error|warning):(?: \[.*\])?|━)$")
_SEVERITIES = {
    Gravity.ERROR: r"(?i:(?:fatal |syntax |parse )?error)\b|\w+Error:|assert |undefined reference"
    r"|[eEF]:|[EF]\d{4}:|[✖×x❌] ",
    Gravity.WARNING: r"(?i:warn(?:ing)?)\b|\w+Warning:|[wW]:|W\d{4}:|[⚠!] ",
    Gravity.CALM: r"(?:style|info)\b|[CR]:|[CR]\d{4}:|i ",
}
_SEVERITY = pattern(
    r"(?:[A-Z]+\d+ \(|.*━ )?(?:"
    + "|".join(f"(?P<{x.name}>{y})" for x, y in _SEVERITIES.items())
    + ")"
)
_RULE = pattern(
    r"^(?:(?i:fatal |error|warning)[ \[:]*)?([A-Z]{1,6}\d{3,5})\b",  # error[E0308], TS2339, F401
    r"^warning: \[([\w-]+)\]",
    r"^[CWEFR]: (?:\[\w+\] )?(\w+/\w+):",  # C: Style/Not
    r"^(lint/\S+)|^\S [\w-]+\(([\w/-]+)\):",
    r"\[(-W[\w=+-]+|[a-z][\w/.-]+)\]$",  # [-Wunused], [arg-type]
    r"  ([@a-z][\w/@-]+)$",  # in a column of its own
    r" \(([a-z@][\w@]*[-/][\w/-]+|[a-z]{5}[A-Za-z]*)\)$",
)
_LATE_RULE = pattern(r" \(([a-z]+[A-Z]\w+)\)$", r"help: .*\.html#(\w+)$")  # under the message
# "mismatched types" and "cannot find symbol" say further down which are meant.
_PARTICULARS = pattern(r"(?:(?<=\^ )expected .*, found|^symbol:) .*")
_CLOSING_RULE = pattern(r"(?:^| )\[[a-z-]+\]$")


def find_findings(transcript: Transcript, reports: Sequence[Span], *, sure: bool) -> list[Event]:
    """The events outside the `reports` of failed tests, which are sorted.

    Unless it is `sure` that those are what they seem, a compiler's errors count inside them too.
    """
    reader = _Reader(transcript)
    events: list[Event] = []
    pending, reported, done = list(reversed(reports)), 0, 0
    for number in transcript.notable:
        while pending and pending[-1][0] <= number:
            reported = max(reported, pending.pop()[1])
        inside = number <= reported
        if number <= done or (inside and sure):
            continue
        event = reader.event_at(number, pending[-1][0] if pending else transcript.total + 1)
        if event and (not inside or (event.sort, event.gravity) == (Sort.FINDING, Gravity.ERROR)):
            events.append(event)
            done = event.last
    return events


class _Reader:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._heading = 0, ""  # the last line that was looked up from, and the file above it

    def event_at(self, number: int, stop: int) -> Event | None:
        """The event that opens at this line, and ends before `stop`."""
        if self._transcript[number].text.startswith(ARROWS):
            number -= 1  # the message above has no word that would have made it notable
        line = self._transcript[number]
        if opened := self._opens_finding(number):
            return self._finding(number, *opened, stop)
        panics = line.role is Role.FRAME and PANIC in line.text
        if line.role is not Role.TEXT and not panics:
            return None
        raised = line.level.startswith("err") and self._transcript[number - 1].level != line.level
        if (line.gravity is Gravity.ERROR and ": note: " not in line.text) or raised or panics:
            body = [(number, line), *self._hanging(number, line, stop)]
            return explained(Event(Sort.ERROR, number, number), body)._replace(last=body[-1][0])
        if line.gravity is Gravity.WARNING or line.level.startswith("warn"):
            return Event(
                Sort.ERROR, number, number, line.text, None, (number,), gravity=Gravity.WARNING
            )
        return None

    def _opens_finding(self, number: int) -> tuple[Place, str] | None:
        """The place and the message, if the line opens a finding."""
        line, below = self._transcript[number], self._transcript[number + 1]
        text, place, message = line.text, None, ""
        if below.place and below.text.startswith(ARROWS):
            place, message = below.place, text
        elif line.role is not Role.TEXT:
            return None
        elif line.place and _BEFORE_PLACE.fullmatch(text, 0, line.place.start):
            place, message = line.place, text[line.place.end :].lstrip(":- ")
        elif (position := _POSITION.match(text)) and (file := self._file_above(number)):
            place, message = Place(file, f"{file}:{position[1]}"), text[position.end() :]
        elif pointer := _POINTER.match(text):
            lines = (self._transcript[number - up] for up in range(1, _POINTER_REACH))
            above = (each.place for each in lines if each.role is Role.FRAME)
            place, message = next(filter(None, above), None), text[pointer.end() :]
        if place and line.indent and not _SEVERITY.match(message) and self._announces_tests:
            return None  # what a test logs under its name
        return (place, message) if place and not _NOT_A_FINDING.match(message) else None

    @cached_property
    def _announces_tests(self) -> bool:
        return bool(self._transcript.starts())

    def _file_above(self, number: int) -> str:
        known, file = self._heading
        texts = (
            self._transcript[at].text.removesuffix(":")
            for at in range(number - 1, max(known, number - _HEADING_REACH), -1)
        )
        self._heading = max(number, known), next(filter(is_path, texts), file)
        return self._heading[1]

    def _finding(self, number: int, place: Place, message: str, stop: int) -> Event:
        line = self._transcript[number]
        rest = self._rest_of_message(number, message)
        message = re.sub(
            " {3,}", "  ", " ".join([message, *(self._transcript[at].text for at in rest)])
        )
        end = max([number, *rest])
        below = list(self._hanging(end, line, stop))
        texts = [each.text for _, each in below]
        rule = _RULE.search(message) or next(filter(None, map(_LATE_RULE.search, texts)), None)
        particulars = (found[0] for text in texts if (found := _PARTICULARS.search(text)))
        labels = (_SEVERITY.match(text) for text in (message, line.level, line.text))
        severity = next(filter(None, labels), None)
        if place.library:  # a template or a macro: the project's own use of it is named nearby
            above = range(number - 1, number - _USE_REACH, -1)
            own = takewhile(lambda at: not self._opens_finding(at), above)
            near = [*(self._transcript[at] for at in own), *(x for _, x in below)]
            place = next((x.place for x in near if x.place and not x.place.library), place)
        return Event(
            Sort.FINDING,
            first=number,
            last=below[-1][0] if below else end,
            message=re.sub(" ?━+", "", message),
            place=place,
            statement=(number, *rest),
            opening=1 + len(rest),
            values=tuple(islice(particulars, 1)),
            name=rule[rule.lastindex or 0] if rule else "",
            gravity=Gravity[severity.lastgroup or ""] if severity else Gravity.TROUBLE,
        )

    def _rest_of_message(self, number: int, message: str) -> Sequence[int]:
        """A message may begin under its label, or be wrapped up to the rule that closes it."""
        below = range(number + 1, number + _WRAPPED_LINES + 1)
        if _GOES_ON.match(message):
            return [at for at in below[:2] if self._transcript[at].text][:1]
        for at in () if _RULE.search(message) else below:
            line = self._transcript[at]
            if line.indent > 1 or line.place or not line.text:
                break
            if _CLOSING_RULE.search(line.text):
                return range(number + 1, at + 1)
        return ()

    def _hanging(self, number: int, opening: Line, stop: int) -> Iterator[Numbered]:
        """The lines after `number` that belong under `opening`, across single blank lines."""
        transcript = self._transcript
        tracing = opening.text.startswith("Traceback")
        for at in range(number + 1, min(number + _LONGEST, stop)):
            line, parted = transcript[at], not transcript[at - 1].text
            if not line.text and not parted:
                continue
            if line.role not in _INSIDE or (not tracing and self._opens_finding(at)):
                return
            if line.level == RAISED != opening.level:
                return
            outdented = line.indent <= opening.indent
            if outdented and not tracing and not self._belongs(at, opening, parted=parted):
                return
            if parted:
                yield at - 1, transcript[at - 1]
            yield at, line
            if outdented and tracing:  # the exception, which ends a Python trace
                return

    def _belongs(self, number: int, opening: Line, *, parted: bool) -> bool:
        """Whether a line goes on with `opening`, though it is not indented under it."""
        line = self._transcript[number]
        pointed_at = self._transcript[number + 1].text.startswith(("^", "~"))
        panic = PANIC in self._transcript[number - 1].text
        if line.role is Role.SOURCE or pointed_at or panic or line.text.startswith(_ASIDES):
            return True
        if line.role is not Role.TEXT:
            return not parted
        wrapped = line.level == opening.level and line.level.startswith("err") and not opening.place
        return ": note:" in line.text or (wrapped and not parted and line.gravity < Gravity.ERROR)
