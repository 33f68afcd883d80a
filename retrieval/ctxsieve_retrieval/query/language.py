"""Tells a query that an English model cannot understand."""

import re

from ctxsieve_retrieval.terms import STOP_WORDS

_WORD = re.compile(r"\w+")
_OTHER_SCRIPT = re.compile(r"[^\x00-\u024f]")
# The commonest words of German, French, Spanish, Italian, Portuguese and Dutch questions, less
# those that are also English or turn up in code.
_OTHER_STOP_WORDS = frozenset(
    """wie ich der das dass ein eine einen ist nicht und warum wird wo für von mit beim auf es gibt
    le les la est une des du de que quel quelle comment pour dans si el los las una un por para cómo
    qué se en il che di um uma não como het een hoe ik""".split()  # noqa: SIM905
)


def is_english(text: str) -> bool:
    """Identifiers and numbers count as English: no model would understand them better."""
    words = _WORD.findall(text.lower())
    english = sum(word in STOP_WORDS for word in words if len(word) > 1)
    other = sum(word in _OTHER_STOP_WORDS or not word.isascii() for word in words)
    return other <= english or (other == 1 and not _OTHER_SCRIPT.search("".join(words)))
