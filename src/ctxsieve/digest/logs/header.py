"""Tells a line's message from its header: the time, host, process, thread and logger."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from ctxsieve.digest.data.grouping import Group, Shape
from ctxsieve.digest.data.values import is_grave
from ctxsieve.digest.logs.fields import Level, is_of_fields, time_of

_SAMPLED_KINDS, _LEAST_KINDS = 16, 4
_USUAL_SHARE = 0.75  # of the kinds
_HEADER_TOKENS, _TAG_TOKENS = 40, 5
_SOURCE_WORDS = 4  # before the level; more make a sentence
_OPENING_WORDS = 6  # of which a level, a host or a program may be two or three
_NOISE = r"(?!(?:\d+\.){3})(?:[^A-Za-z]|[A-Za-z](?![A-Za-z]))*+"  # no word, and no address
_ORIGIN = r"\[.*|(?:[A-Za-z][\w$]*\.){2}\S*|\S+\.\w+:\d+"  # a thread, a logger, a place in source
_MARKS = {"-", "--", "---", "|", ":", ",", "]", ".", "#", "*"}
_FIELD = r'(?:"([\w@.$-]++)": ?|\b([\w.]++)=)(?:"(?:[^"\\]++|\\.)*+"|[^\s,{}\["]++),?'
_MESSAGE_KEYS = ("msg", "message", "event", "log", "text", "MESSAGE")
_ERROR_KEY = r"(?i)(?:err(?:or)?|exception|exc_info|cause|reason)$"
_DULL_KEY = r"(?i).*(?:id|time(?:stamp)?|ts|host(?:name)?|thread(?:_?name)?|caller)"
_MESSAGE, _ERROR, _OTHER, _DULL, _LEFT_OUT = range(5)  # the order of a line's fields


class Parts(NamedTuple):
    """Places among the tokens of a line. Those in no list say nothing."""

    clock: range
    source: list[int]
    """What the header says of who is speaking, such as a service or a client."""
    origin: list[int]
    """The rest of its words, such as a thread or a logger."""
    message: list[int]
    usual: Container[int] = ()
    """What most kinds have too: a host, or a field with the very same value."""
    is_of_fields: bool = False


class Headers:
    """Learns what nearly all kinds of line have in common, such as a host's name."""

    def __init__(self, groups: Sequence[Group[Level]]) -> None:
        records = [group for group in groups if group.label.word] or groups
        sample = records[:: len(records) // _SAMPLED_KINDS + 1]
        counts: Counter[str] = Counter()
        for group in sample if len(sample) >= _LEAST_KINDS else ():
            fields = re.finditer(_FIELD, group.example) if is_of_fields(group.example) else ()
            counts.update({*group.words[:_HEADER_TOKENS], *(field[0] for field in fields)})
        self._usual = {word for word, count in counts.items() if count > _USUAL_SHARE * len(sample)}

    def parts(self, group: Group[Level]) -> Parts:
        clock = _clock(group)
        if is_of_fields(group.example) and (parts := self._of_fields(group, clock)):
            return parts
        words, level = group.words, group.label.word
        named = (at for at, x in enumerate(words[:_HEADER_TOKENS]) if _names(x, level))
        at_level = next(named, -1)
        before = [x for x in words[clock.stop : max(at_level, 0)] if x.isalpha()]
        if len(set(before) - self._usual) > _SOURCE_WORDS or at_level == len(words) - 1:
            at_level = -1  # it stands in the message
        end = self._header_end(words, clock, at_level)
        source: list[int] = []
        origin: list[int] = []
        for at, word in enumerate(words[:end]):
            if not (at in clock or at == at_level or re.fullmatch(_NOISE, word)):
                is_named = words[at - 1] == "="  # and would say little without its name
                is_origin = is_named or word in self._usual or re.fullmatch(_ORIGIN, word)
                (origin if is_origin else source).append(at)
        usual = {at for at in origin if words[at] in self._usual or words[at - 1] == "="}
        return Parts(clock, source, origin, list(range(end, len(words))), usual)

    def _header_end(self, words: list[str], clock: range, at_level: int) -> int:
        end = max(clock.stop, at_level + 1)
        following = words[end : end + _TAG_TOKENS]
        if at_level < 0 < end and ":" in following and following[0] in self._usual:
            end += following.index(":") + 1  # syslog: host program[pid]:
        elif 0 <= at_level < clock.start and sum(map(str.isdigit, following[1:3])) == 2:
            end += 3  # Django: module process thread
        while 0 < end < len(words) - 1 and _extends_header(words[end], words[end + 1]):
            end += 1
        return end

    def _of_fields(self, group: Group[Level], clock: range) -> Parts | None:
        """The message comes first, then any error, and ids last."""
        fields = list(re.finditer(_FIELD, group.example))
        messages = [field for field in fields if (field[1] or field[2]) in _MESSAGE_KEYS]
        if not messages:
            return None
        level = group.label.word
        message = max(messages, key=lambda field: len(field[0]))
        ranks = dict.fromkeys(range(len(group.words)), _OTHER)
        usual: set[int] = set()
        for field in fields:
            places = group.places(*field.span())
            is_level = bool(level) and field[0].rstrip(',"').endswith((f'"{level}', f"={level}"))
            if field is message:
                ranks |= dict.fromkeys(places[:2], _LEFT_OUT) | dict.fromkeys(places[2:], _MESSAGE)
            elif is_level or (clock and clock.start in places):
                ranks |= dict.fromkeys(places, _LEFT_OUT)
            elif field[0] in self._usual:
                usual.update(places)
            elif re.match(_ERROR_KEY, field[1] or field[2]):
                ranks |= dict.fromkeys(places, _ERROR)
            elif re.fullmatch(_DULL_KEY, field[1] or field[2]):
                ranks |= dict.fromkeys(places, _DULL)
        start = group.places(*fields[0].span()).start  # Compose names the service before that
        source = [at for at in range(start) if at not in clock and group.words[at][0].isalpha()]
        usual.update(at for at in source if group.words[at] in self._usual)
        kept = [at for at, rank in ranks.items() if rank != _LEFT_OUT and at >= start]
        kept = [at for at in kept if at not in clock and group.words[at] not in "{}"]
        kept.sort(key=ranks.__getitem__)
        return Parts(clock, source, [], kept, usual, is_of_fields=True)


def opening(shape: Shape) -> int:
    """The number of tokens up to the first few words of the message, or 0 if it has fewer."""
    pairs = enumerate(pairwise(shape), 1)
    words = (at for at, (word, following) in pairs if word.isalpha() and following != "=")
    return next(islice(words, _OPENING_WORDS - 1, None), 0)


def _names(word: str, level: str) -> bool:
    return bool(level) and word.strip("[]<> ").endswith(level) and word[:1] != '"'


def _extends_header(word: str, following: str) -> bool:
    """A number mostly starts the message, and so does a quote or the name of an exception."""
    if word[0].isdigit() and "#" not in word:
        return following == "---"
    is_mark = word in _MARKS or (word[0] in "*0123456789" and len(word) > 1)
    return is_mark or bool(re.fullmatch(_ORIGIN, word) and not is_grave(word))


def _clock(group: Group[Level]) -> range:
    """The places of the tokens that hold the time and nothing else."""
    line, tokens = group.example, group.tokens
    if not (time := time_of(line)):
        return range(0)
    places = [
        at
        for at in group.places(time.start, time.end)
        if not any(map(str.isalpha, line[tokens[at].start() : time.start]))
        and not any(map(str.isalpha, line[time.end : tokens[at].end()]))
    ]
    return range(places[0], places[-1] + 1) if places else range(0)
