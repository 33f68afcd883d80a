"""Chooses which of the user's sentences to quote, when there is no room for them all.

Nothing is reworded or called a rule. The choice rests on signs that hold in any language: a
sentence unlike the others says more, and a message that set off no work was probably meant to last.
"""

import math
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from ctxsieve.memory.journal import MemoryEvent
from ctxsieve.text.budget import size

_TITLE = "The user wrote, oldest first:"
_WORK = ("file", "command", "error", "git", "env", "mcp", "subagent")
_SENTENCE_BYTES = 320
_REQUEST_BYTES = 200  # This much of the first and the latest request is quoted, whatever it says.
_MAX_SENTENCES = 3000  # Only the newest are ranked, so that a restore stays quick.

_OBLIGATION_FACTOR = 2.5  # This lets an instruction beat a request that is twice as novel.
_NO_WORK_FACTOR = 1.5  # A message that set off no work was probably meant to last.
_QUESTION_FACTOR = 0.4  # A question has been answered by now.
_LEAST_NOVELTY = 0.1  # The other factors must still order sentences that have nothing new.
_LONG_MESSAGE = 10  # The further a message goes past this many sentences, the more is pasted.
# A trigram is common once it is in this share of the sentences, and in more than this many.
_COMMON_SHARE, _COMMON_COUNT = 1 / 8, 3

_FENCED = r"(?s)```.*?(?:```|\Z)"
_ITEM = r"[-*•]|\d+[.)]"
_BREAK = r"(?<=[.!?।؟])(?<!\d\.)\s+(?![a-z])|(?<=[。！？])|\n"
# Words of obligation raise a sentence's rank. Other languages compete without that help.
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
    """This is the index of its message among the events."""
    place: int
    text: str
    heading: int | None
    """The line at this place opens its list. Without it, an item could mean the opposite."""


def quotes(events: Sequence[MemoryEvent], budget: int) -> str:
    """Quote the user's messages in at most `budget` bytes, with … for what is left out of one."""
    messages: dict[int, list[_Sentence]] = {}
    led_to_work, latest = set(), -1
    for index, event in enumerate(events):
        if event.category in ("user-prompt", "decision"):
            latest = index
            if found := list(_sentences(index, event.text)):
                messages[index] = found
        elif event.category in _WORK and latest in messages:
            led_to_work.add(latest)
    if not messages:
        return ""
    first, latest = min(messages), max(messages)
    labels = {first: " first", latest: " latest"}

    def line(index: int, chosen: Sequence[_Sentence]) -> str:
        places = {place for each in chosen for place in (each.place, each.heading)}
        parts = [each.text if each.place in places else "…" for each in messages[index]]
        text = re.sub("…(?: …)+", "…", " ".join(parts))
        clock = time.strftime("%H:%M", time.gmtime(events[index].time))
        return f'\n{clock}{labels.get(index, "")}: "{text}"'

    requests = [latest, first, max(led_to_work, default=latest)]
    openings = [each for index in requests for each in _opening(messages[index])]
    others = [each for found in messages.values() for each in found][-_MAX_SENTENCES:]
    lines: dict[int, str] = {}
    chosen: dict[str, _Sentence] = {}
    room = budget - size(_TITLE)
    for sentence in [*openings, *_ranked({*messages[first], *others}, led_to_work)]:
        index = sentence.message
        if sentence.text in chosen or size(sentence.text) > room:
            continue
        longer = line(index, [sentence, *(s for s in chosen.values() if s.message == index)])
        if (cost := size(longer) - size(lines.get(index, ""))) <= room:
            chosen[sentence.text], lines[index], room = sentence, longer, room - cost
    return _TITLE + "".join(lines[index] for index in sorted(lines)) if lines else ""


def shortened(text: str, limit: int) -> str:
    """Fit `text` in `limit` bytes, by leaving out its middle if need be."""
    encoded = text.encode()
    if len(encoded) <= limit:
        return text
    half = (limit - size(" … ")) // 2
    return " … ".join(end.decode("utf-8", "ignore") for end in (encoded[:half], encoded[-half:]))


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


def _opening(sentences: Sequence[_Sentence]) -> Sequence[_Sentence]:
    ends = accumulate(size(sentence.text) for sentence in sentences)
    return sentences[: max(1, sum(end <= _REQUEST_BYTES for end in ends))]


def _ranked(sentences: set[_Sentence], led_to_work: set[int]) -> list[_Sentence]:
    # Trigrams need no word breaks. Without its digits, "step 7" is the same as "step 8".
    letters = {each: re.sub(r"[\W\d_]+", " ", each.text.lower()) for each in sentences}
    trigrams = {
        each: {text[at : at + 3] for at in range(len(text) - 2)} for each, text in letters.items()
    }
    frequency = Counter(trigram for found in trigrams.values() for trigram in found)
    common = max(_COMMON_COUNT, len(sentences) * _COMMON_SHARE)
    copies = Counter(letters[each] for each in {each.text: each for each in sentences}.values())
    lengths = Counter(each.message for each in sentences)

    def score(sentence: _Sentence) -> tuple[float, int, int]:
        found = trigrams[sentence]
        value = _LEAST_NOVELTY + sum(frequency[each] <= common for each in found) / (len(found) + 1)
        value *= _OBLIGATION_FACTOR if re.search(_OBLIGATION, sentence.text) else 1
        value *= 1 if sentence.message in led_to_work else _NO_WORK_FACTOR
        value *= _QUESTION_FACTOR if sentence.text.endswith(("?", "？", "؟")) else 1
        value /= copies[letters[sentence]] * math.log10(_LONG_MESSAGE + lengths[sentence.message])
        return value, sentence.message, -sentence.place

    return sorted(sentences, key=score, reverse=True)
