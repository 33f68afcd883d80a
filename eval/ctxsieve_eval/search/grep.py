"""The strongest simple baseline: a patient reader with `grep -in`."""

import re
from collections.abc import Iterable

from ctxsieve_retrieval.terms import STOP_WORDS

_WORD = re.compile(r"\w[\w.:/-]*\w|\w")
_MAX_LINE = 300  # bytes, as with `cut`: one minified line would otherwise fill the reply
_FEW = 8  # matching lines; so few are shown with the line before and after, as by `-C 1`


def grep(files: Iterable[tuple[str, bytes]], query: str, budget: int) -> str:
    """Greps for the query's rarest word, then narrows by each further word that leaves a match."""
    texts = {name: (text, text.lower()) for name, text in files}
    asked = {word.encode() for word in _WORD.findall(query.lower()) if word not in STOP_WORDS}
    counts = {word: sum(lowered.count(word) for _, lowered in texts.values()) for word in asked}
    words = sorted(filter(counts.get, asked), key=lambda word: (counts[word], word))
    if not words:
        return "No match."
    lines = {name: text.split(b"\n") for name, (text, low) in texts.items() if words[0] in low}
    found = [(name, at) for name in lines for at in range(len(lines[name]))]
    for word in words:
        found = [(name, at) for name, at in found if word in lines[name][at].lower()] or found
    reach = range(-1, 2) if len(found) <= _FEW else range(1)
    shown = dict.fromkeys((name, at + step) for name, at in found[:budget] for step in reach)
    reply = b"".join(
        b"%s:%d:%s\n" % (name.encode(), at + 1, lines[name][at][:_MAX_LINE])
        for name, at in shown
        if 0 <= at < len(lines[name])
    )
    return reply[:budget].decode("utf-8", "ignore")
