"""The features of a line. Retrievers see a chunk as a bag of words; these look inside it."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from ctxsieve_retrieval.models.embedding import similarities
from ctxsieve_retrieval.query.analysis import Query
from ctxsieve_retrieval.ranking.candidates import Candidate
from ctxsieve_retrieval.ranking.features import Features
from ctxsieve_retrieval.storage.scope import names_of
from ctxsieve_retrieval.storage.vectors import embed
from ctxsieve_retrieval.terms import ONLY_WORDS, composed, split_identifiers, with_bigrams, words

Matrix = NDArray[np.float32]

_LINE_START = "\0"  # This stands for a word, and sorts before all others.
_WIDE_PUNCTUATION = re.compile(r"[^\x00-\x7f\w]")
_STRING = re.compile(r"""(["'`])((?:\\.|(?!\1)[^\\\n])*)\1""")
_PLACEHOLDER = re.compile(r"[$#]?\{[^}]*\}|%(?:\(\w+\))?[-+#\d.]*[a-zA-Z]|\$[\w>-]+|\\.")
_BY_CHANCE = 2  # A string of so few words can be in a query by chance.
_PROOF = 6  # The feature grows no further after this many more words.
_SHORTEST_STEM = 4  # A shorter one starts too many other words.
_INEXACT = 0.8  # A related word, another case or a part of a word counts at most this much.


class _Words:
    """The words of many lines in one array, so that every measure takes one pass."""

    def __init__(self, lines: Sequence[bytes]) -> None:
        self.split = split_identifiers([line.replace(b"\n", b" ") for line in lines])
        text = with_bigrams(b"\n".join(self.split)).translate(ONLY_WORDS).decode().lower()
        if not text.isascii():
            text = _WIDE_PUNCTUATION.sub(" ", text)
        tokens = f"\n{text}".replace("\n", f" {_LINE_START} ").split()
        self.distinct = sorted(set(tokens))
        self.ids = {word: id for id, word in enumerate(self.distinct)}
        self.sequence = np.fromiter(map(self.ids.__getitem__, tokens), np.intp, len(tokens))
        self.starts = np.flatnonzero(self.sequence == 0)
        self.is_letters = np.array(list(map(str.isalpha, self.distinct)))

    def sum_by_line(self, by_word: NDArray[np.generic]) -> Matrix:
        return np.asarray(np.add.reduceat(by_word[self.sequence], self.starts), np.float32)

    def max_by_line(self, by_token: NDArray[np.generic]) -> Matrix:
        return np.asarray(np.maximum.reduceat(by_token, self.starts), np.float32)


def line_features(
    query: Query, candidates: Sequence[Candidate], lines: Sequence[list[bytes]]
) -> Features:
    # A chunk's path and title go before its lines, and their words count for each line.
    groups = [
        [f"{names_of(c.source)} {c.chunk.title} {c.chunk.header}".encode(), *own]
        for c, own in zip(candidates, lines, strict=True)
    ]
    sizes = np.array(list(map(len, groups)))
    titles = sizes.cumsum() - sizes
    texts = list(map(composed, chain.from_iterable(groups)))
    text = _Words(texts)

    word_matches = _word_matches(query, text)[text.sequence]
    literals = _literals(query)
    own = np.column_stack([text.max_by_line(word_matches), *(_holds(s, texts) for s in literals)])
    weights = np.array([*query.word_weights.values(), *literals.values()], np.float32)
    weights /= weights.sum() or 1
    in_chunk = np.maximum.reduceat(own, titles)

    lengths = text.sum_by_line(text.is_letters)
    rarity = np.log(1 + len(texts) / (1 + np.bincount(text.sequence))) * text.is_letters
    meaning = np.zeros(len(texts), np.float32)
    if query.embedder and query.needs_meaning:
        meaning = similarities(embed(query.embedder, text.split), query.vector)
    said = words(query.text)
    pairs = _shared_pairs(said, text)
    formats = np.zeros(len(texts), np.float32)
    for at in np.flatnonzero(pairs):
        formats[at] = _format_string(texts[at], f" {' '.join(said)} ")
    with_title = np.maximum(own, own[titles].repeat(sizes, axis=0))
    features = {
        "line_coverage": np.vecdot(with_title, weights),
        "chunk_coverage": np.vecdot(in_chunk, weights).repeat(sizes),
        "phrase": pairs / np.sqrt(np.maximum(3, lengths) * max(1, len(said) - 1)),
        "format_string": formats,
        "line_meaning": meaning,
        "line_rarity": text.sum_by_line(rarity) / np.maximum(1, lengths),
        "line_length": np.log1p(lengths),
    }
    return {name: np.delete(values, titles) for name, values in features.items()}


def _word_matches(query: Query, text: _Words) -> Matrix:
    """How far each distinct word of the text stands for each word of the query, from 0 to 1."""
    asked = list(query.word_weights)
    matches = np.zeros((len(text.distinct), len(asked)), np.float32)
    columns = [at for at, word in enumerate(asked) if word.isalpha() and word < "\u1100"]
    if query.embedder and query.needs_meaning and columns:
        rows = np.flatnonzero(text.is_letters).tolist()
        theirs = query.embedder.encode([text.distinct[at] for at in rows])
        ours = query.embedder.encode([asked[at] for at in columns])
        matches[np.ix_(rows, columns)] = similarities(theirs[:, None], ours).clip(0, _INEXACT)
    for column, (word, stem) in enumerate(query.stems.items()):
        if len(stem) >= _SHORTEST_STEM and stem.isalpha():
            first, end = bisect_left(text.distinct, stem), bisect_left(text.distinct, f"{stem}~")
            matches[first:end, column] = 1
        for form in {word, f"{word}s", word.removesuffix("s")} & text.ids.keys():
            matches[text.ids[form], column] = 1
    return matches


def _literals(query: Query) -> dict[str, float]:
    """The identifiers, numbers and fragments that a line should hold as written, with weights."""
    return {
        token.text: query.idf(token.terms[0].matches if token.terms else 1)
        for token in query.corrected_tokens
        if query.is_short
        or not (token.is_cjk or (token.is_plain and len(token.terms) == 1))
        or (token in query.completions and not query.is_ordinary(token))
    }


def _holds(literal: str, lines: Sequence[bytes]) -> Matrix:
    wanted = literal.encode()
    whole, lowered = re.compile(rb"(?<!\w)%s(?!\w)" % re.escape(wanted)), wanted.lower()
    found = np.zeros(len(lines), np.float32)
    for at, line in enumerate(lines):
        if lowered in line.lower():
            found[at] = 1 if whole.search(line) else _INEXACT
    return found


def _format_string(line: bytes, said: str) -> float:
    """Count the fixed words of the line's longest string that could have printed `said`."""
    longest = 0
    for _, string in _STRING.findall(line.decode()):
        fixed = [part for part in map(words, _PLACEHOLDER.split(string)) if part]
        if all(f" {' '.join(part)} " in said for part in fixed):
            longest = max(longest, sum(map(len, fixed)))
    return min(max(0, longest - _BY_CHANCE), _PROOF)


def _shared_pairs(said: list[str], text: _Words) -> Matrix:
    """Count, for each line, the query's pairs of neighbouring words that it has."""
    size = len(text.distinct)
    codes = np.roll(text.sequence, 1) * size + text.sequence
    known = pairwise(map(text.ids.get, said))
    wanted = np.array([*{one * size + other for one, other in known if one and other}], np.intp)
    return np.asarray(text.max_by_line(codes[:, None] == wanted).sum(axis=1))
