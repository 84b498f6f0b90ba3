"""How a text is written, apart from what it says: word shapes, lengths and punctuation."""

import re
from collections import Counter
from functools import lru_cache

import numpy as np

MAX_DIGITS = 4  # longer numbers have the same shape

_TOKEN = re.compile(r"\w+|[^\w\s]|\n")
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_MARKS = ("!", "?", ",", ".", ":", '"', "“”", "(", "#", "-–", "/")
_HABITS = [
    re.compile(pattern)
    for pattern in (
        r"\.\.|…",
        " [,.!?]",
        r"[,.][^\W\d]",
        "  ",
        "<URL>|http",
        "[\u2600-\u27bf\U0001f000-\U0001faff]",
    )
]


def tokens(text: str) -> list[str]:
    """Syllables, numbers, single marks and line breaks."""
    return _TOKEN.findall(text)


def spans(text: str) -> list[tuple[int, int]]:
    """Where each of ``tokens`` starts and ends."""
    return [match.span() for match in _TOKEN.finditer(text)]


@lru_cache(maxsize=2**17)
def shape(token: str) -> str:
    """``Xx`` for Hà, ``X`` for UBND, ``x`` for tin, ``99`` for 25; a mark is its own shape."""
    if token.isdigit():
        return "9" * min(len(token), MAX_DIGITS)
    if token.isalpha():
        return "x" if token.islower() else "X" if token.isupper() else "Xx"
    return "x9" if len(token) > 1 else token


def measure(text: str) -> np.ndarray:
    """Logarithms of lengths, and square roots of how often each habit shows per syllable."""
    every = tokens(text)
    shapes = Counter(map(shape, every))
    syllables = Counter(filter(str.isalpha, every))
    count = syllables.total() + 1
    lines = [len(line) for line in text.split("\n") if line.strip()] or [0]
    sentences = [part.strip() for part in _SENTENCE_END.split(text) if part.strip()] or [""]
    lengths: list[float] = [
        len(text),
        len(lines),
        len(text) / len(lines),
        len(text) / len(sentences),
        lines[0],
        lines[-1],
        float(np.std([len(sentence) for sentence in sentences])),
        sum(len(syllable) * n for syllable, n in syllables.items()) / count,
    ]
    habits = [
        len(syllables),
        shapes["X"],
        shapes["Xx"],
        sum(shapes["9" * digits] for digits in range(1, MAX_DIGITS + 1)),
        sum(n for syllable, n in syllables.items() if syllable.isascii()),
        sum(n for syllable, n in syllables.items() if len(syllable) == 1),
        sum(sentence[:1].islower() for sentence in sentences),
        *(sum(shapes[mark] for mark in marks) for marks in _MARKS),
        *(len(habit.findall(text)) for habit in _HABITS),
    ]
    return np.concatenate([np.log1p(lengths), np.sqrt(np.divide(habits, count))])
