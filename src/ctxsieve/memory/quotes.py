"""Chooses which of the user's sentences to quote, when there is no room for them all.

Nothing is reworded or called a rule. The choice rests on signs that hold in any language: a
sentence unlike the others says more, and a message that set off no work was probably meant to last.
"""

import math
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ctxsieve.memory.event import MemoryEvent
from ctxsieve.text.budget import size

_TITLE = "The user wrote, oldest first:"
_SAID = ("user-prompt", "decision")
_WORK = ("file", "command", "error", "git", "env", "mcp", "subagent")
_SENTENCE_BYTES = 320
_REQUEST_BYTES = 200  # of the first and the latest request, this much is quoted whatever it says
_MAX_SENTENCES = 3000  # the newest that are ranked, so that a restore stays quick

# Factors of a sentence's worth. They are judgement, and the tests show what each has to achieve.
_OBLIGATION_FACTOR = 2.5  # lets an instruction beat a request that is twice as novel
_STANDING_FACTOR = 1.5  # a message that set off no work was probably meant to last
_QUESTION_FACTOR = 0.4  # it has been answered by now
_LEAST_NOVELTY = 0.1  # so that the other factors still order sentences with nothing new
_LONG_MESSAGE = 10  # sentences; past this, ever more of a message is pasted
# Common letters are no sign of sameness, so only a trigram in many sentences counts as used up.
_USED_UP_SHARE = 1 / 8
_USED_UP_SENTENCES = 3

_FENCED = r"(?s)```.*?(?:```|\Z)"
_ITEM = r"[-*•]|\d+[.)]"
_BREAK = r"(?<=[.!?।؟])(?<!\d\.)\s+(?![a-z])|(?<=[。！？])|\n"
# Words of obligation raise a sentence's rank. One in a language not listed here competes without.
_OBLIGATION = (
    r"(?i)\b(?:never|always|don'?t|not|no|must|only|avoid|prefer|instead|keep|from now|remember"
    r"|nunca|siempre|sempre|não|jamais|toujours|pas|nie(?:mals)?|immer|nicht|kein\w*|mai|non|nooit"
    r"|altijd|niet|nigdy|zawsze|asla|jangan|selalu|không|đừng|luôn|не|никогда|всегда|только|لا"
    r"|دائما)\b|कभी|हमेशा|मत |절대|항상|반드시|앞으로|금지|[지진] ?마|말고|말아|대신"
    r"|不要|必须|必須|禁止|永远|始终|别|勿|絶対|必ず|常に|ないで|ห้าม"
)
_COURTESY = (
    r"(?i)(?:\W|ok(?:ay)?|yes|yep|sure|thanks?|thx|you|great|good|nice|perfect|cool|looks?|lgtm"
    r"|please|continue|proceed|go|on|ahead|that|works|sí|gracias|vale|merci|oui|danke|ja|obrigad."
    r"|спасибо|да|네|응|좋아요?|좋네요|고마워요?|감사합니다|계속(?:해줘|해)?|好的?|谢谢|继续|はい"
    r"|ありがとう(?:ございます)?)*+|/[\w:-]+"
)


class _Sentence(NamedTuple):
    message: int
    place: int
    text: str
    heading: int | None
    """The place of the line that opens its list, without which an item could mean the opposite."""


def quotes(events: Sequence[MemoryEvent], budget: int) -> str:
    """The user's messages in at most `budget` bytes, with … for what is left out of one."""
    messages, led_to_work = _messages(events)
    sentences = {index: list(_sentences(index, event.text)) for index, event in messages.items()}
    if not (sentences := {index: found for index, found in sentences.items() if found}):
        return ""
    first, *_, latest = *sentences, max(sentences)
    requests = [latest, first, max(led_to_work & sentences.keys(), default=latest)]
    labels = {first: " first", latest: " latest"}

    def line(index: int, chosen: Sequence[_Sentence]) -> str:
        places = {place for each in chosen for place in (each.place, each.heading)}
        parts = [each.text if each.place in places else "…" for each in sentences[index]]
        text = re.sub("…(?: …)+", "…", " ".join(parts))
        clock = time.strftime("%H:%M", time.gmtime(messages[index].time))
        return f'\n{clock}{labels.get(index, "")}: "{text}"'

    lines: dict[int, str] = {}
    chosen: dict[int, list[_Sentence]] = {index: [] for index in sentences}
    room = budget - size(_TITLE)
    openings = [each for index in requests for each in _opening(sentences[index])]
    others = [each for found in sentences.values() for each in found][-_MAX_SENTENCES:]
    seen = set()
    for sentence in [*openings, *_ranked([*sentences[first], *others], led_to_work)]:
        index = sentence.message
        if sentence.text in seen or size(sentence.text) > room:
            continue
        longer = line(index, [*chosen[index], sentence])
        if (cost := size(longer) - size(lines.get(index, ""))) <= room:
            chosen[index].append(sentence)
            seen.add(sentence.text)
            lines[index], room = longer, room - cost
    return _TITLE + "".join(lines[index] for index in sorted(lines)) if lines else ""


def shortened(text: str, limit: int) -> str:
    """`text` in at most `limit` bytes, without its middle if need be."""
    encoded = text.encode()
    if len(encoded) <= limit:
        return text
    half = (limit - size(" … ")) // 2
    return " … ".join(end.decode("utf-8", "ignore") for end in (encoded[:half], encoded[-half:]))


def _messages(events: Sequence[MemoryEvent]) -> tuple[dict[int, MemoryEvent], set[int]]:
    messages: dict[int, MemoryEvent] = {}
    led_to_work = set()
    for event in events:
        if event.category in _SAID:
            messages[len(messages)] = event
        elif event.category in _WORK:
            led_to_work.add(len(messages) - 1)
    return messages, led_to_work


def _sentences(message: int, text: str) -> Iterator[_Sentence]:
    prose = re.sub(_FENCED, "\n", text).strip() or text
    heading = None
    for place, part in enumerate(re.split(_BREAK, prose)):
        if re.fullmatch(_COURTESY, part := " ".join(part.split())):
            continue
        is_item = re.match(_ITEM, part)
        yield _Sentence(
            message, place, shortened(part, _SENTENCE_BYTES), heading if is_item else None
        )
        if not is_item and (part.endswith((":", "：")) or part.startswith("#")):
            heading = place


def _opening(sentences: Sequence[_Sentence]) -> Iterator[_Sentence]:
    room = _REQUEST_BYTES
    for place, sentence in enumerate(sentences):
        room -= size(sentence.text)
        if place and room < 0:
            return
        yield sentence


def _ranked(sentences: Sequence[_Sentence], led_to_work: set[int]) -> list[_Sentence]:
    # Three letters at a time need no word breaks. Without digits, "step 7" is like "step 8".
    letters = {each: re.sub(r"[\W\d_]+", " ", each.text.lower()) for each in sentences}
    grams = {
        each: {text[at : at + 3] for at in range(len(text) - 2)} for each, text in letters.items()
    }
    distinct = {letters[each]: found for each, found in grams.items()}
    frequency = Counter(gram for found in distinct.values() for gram in found)
    copies = Counter(letters[each] for each in {each.text: each for each in letters}.values())
    lengths = Counter(each.message for each in letters)
    used_up = max(_USED_UP_SENTENCES, len(distinct) * _USED_UP_SHARE)

    def worth(sentence: _Sentence) -> tuple[float, int]:
        found, text = grams[sentence], sentence.text
        novelty = sum(frequency[gram] <= used_up for gram in found) / (len(found) + 1)
        letter_share = len(letters[sentence]) / len(text)  # low in code and logs
        value = (_LEAST_NOVELTY + novelty) * letter_share**2 / copies[letters[sentence]]
        value *= _OBLIGATION_FACTOR if re.search(_OBLIGATION, text) else 1
        value *= 1 if sentence.message in led_to_work else _STANDING_FACTOR
        value *= _QUESTION_FACTOR if text.endswith(("?", "？", "؟")) else 1
        return value / math.log10(_LONG_MESSAGE + lengths[sentence.message]), sentence.message

    return sorted(letters, key=worth, reverse=True)
