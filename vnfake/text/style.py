"""How a text is written, apart from what it says: word shapes, lengths and punctuation."""

import math
import re
from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

MAX_DIGITS = 4  # longer numbers have the same shape

_TOKEN = re.compile(r"\w+|[^\w\s]|\n")
_SENTENCE_END = re.compile(r"[.!?\n](?:(?<=\n)|\s)")  # a leading set lets the search skip ahead
_MARKS = ("!", "?", ",", ".", ":", '"', "“”", "(", "#", "-–", "/")
# Traits: a syllable, its length, UPPER, Capitalised, digits, plain ASCII, one letter; then marks.
_TRAITS, _DIGITS = 7, 4
_MARK_COLUMNS = {mark: n for n, marks in enumerate(_MARKS, _TRAITS) for mark in marks}
# A habit's patterns stay apart, since a search is far quicker when it knows the first character.
_HABITS = [
    list(map(re.compile, patterns))
    for patterns in (
        (r"\.\.", "…"),
        (" [,.!?]",),
        (r",[^\W\d]", r"\.[^\W\d]"),
        ("  ",),
        ("<URL>", "http"),
        ("[\u2600-\u27bf\U0001f000-\U0001faff]",),
    )
]


def tokens(text: str) -> list[str]:
    """Syllables, numbers, single marks and line breaks."""
    return _TOKEN.findall(text)


def spans(text: str) -> list[tuple[int, int]]:
    """Where each of ``tokens`` starts and ends."""
    return [match.span() for match in _TOKEN.finditer(text)]


def shape(token: str) -> str:
    """``Xx`` for Hà, ``X`` for UBND, ``x`` for tin, ``99`` for 25; a mark is its own shape."""
    if token.isdigit():
        return "9" * min(len(token), MAX_DIGITS)
    if token.isalpha():
        return "x" if token.islower() else "X" if token.isupper() else "Xx"
    return "x9" if len(token) > 1 else token


def traits(words: Sequence[str]) -> np.ndarray:
    """What each token adds to the counts that ``measure`` takes: shape (n_words, n_traits)."""
    table = np.zeros((len(words), _TRAITS + len(_MARKS)), np.int32)
    for row, word in zip(table, words, strict=True):
        own = shape(word)
        if word.isalpha():
            row[:_TRAITS] = 1, len(word), own == "X", own == "Xx", 0, word.isascii(), len(word) == 1
        elif word.isdigit():
            row[_DIGITS] = 1
        elif own in _MARK_COLUMNS:
            row[_MARK_COLUMNS[own]] = 1
    return table


def measure(texts: Sequence[str], counts: sp.csr_matrix, word_traits: np.ndarray) -> np.ndarray:
    """Logarithms of lengths, and square roots of how often each habit shows per syllable.

    ``counts``, of shape (n_texts, n_words), counts the texts' ``tokens``, and ``word_traits`` is
    ``traits`` of those words. The result has a row for each text.
    """
    totals = counts @ word_traits
    syllables, letters = totals[:, :1] + 1, totals[:, 1:2]
    distinct = counts.sign() @ word_traits[:, :1]
    lengths, lower_starts, habits = map(np.array, zip(*map(_layout, texts), strict=True))
    rates = [distinct, totals[:, 2:_TRAITS], lower_starts[:, None], totals[:, _TRAITS:], habits]
    sizes = np.hstack([lengths, letters / syllables])
    return np.hstack([np.log1p(sizes), np.sqrt(np.hstack(rates) / syllables)])


def _layout(text: str) -> tuple[list[float], int, list[int]]:
    """A text's lengths, how many sentences start in lower case, and a count for each habit."""
    lines = [len(line) for line in text.split("\n") if line.strip()] or [0]
    sentences = [part for part in map(str.strip, _SENTENCE_END.split(text)) if part] or [""]
    sizes = list(map(len, sentences))
    spread = math.dist(sizes, [sum(sizes) / len(sizes)] * len(sizes)) / math.sqrt(len(sizes))
    per_line, per_sentence = len(text) / len(lines), len(text) / len(sentences)
    lengths = [len(text), len(lines), per_line, per_sentence, lines[0], lines[-1], spread]
    lower_starts = sum(sentence[:1].islower() for sentence in sentences)
    habits = [sum(len(pattern.findall(text)) for pattern in habit) for habit in _HABITS]
    return lengths, lower_starts, habits
