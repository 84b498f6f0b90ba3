"""A text as a row of words, for aligning it with another."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property

from vnfake.text.normalize import normalize
from vnfake.text.terms import syllables
from vnfake.text.token_cache import token_cache

CONTEXT = 3  # words on each side by which two places are aligned

_WORD = re.compile(r"[^\W\d_][^\W_]*|\d+(?:[.,/-]\d+)*|%")


class Words:
    """``typed[n]`` is word n as the text has it, and ``folded[n]`` as it is compared."""

    def __init__(self, text: str) -> None:
        self.text = normalize(text)
        self.typed: list[str] = _WORD.findall(self.text)
        self.folded = list(map(_folded, self.typed))

    def __len__(self) -> int:
        return len(self.typed)

    def place_of(self, start: int, end: int) -> "Place":
        """The words that overlap the characters from ``start`` up to ``end``."""
        return Place(self, bisect_right(self._starts, start) - 1, bisect_left(self._starts, end))

    def gap_before(self, number: int) -> str:
        """The spaces and punctuation before a word. The text's two ends count as line breaks."""
        if not 0 < number < len(self):
            return "\n"
        return self.text[self._found[number - 1].end() : self._found[number].start()]

    def quote(self, start: int, end: int) -> str:
        """The text from word ``start`` up to word ``end``, on one line."""
        if start >= end:
            return ""
        return " ".join(self.text[self._found[start].start() : self._found[end - 1].end()].split())

    def places_of(self, folded: list[str]) -> list["Place"]:
        """Each place that has these words."""
        size = len(folded)
        starts = self._positions.get(folded[0], ())
        return [Place(self, n, n + size) for n in starts if self.folded[n : n + size] == folded]

    @cached_property
    def _found(self) -> list[re.Match[str]]:
        return list(_WORD.finditer(self.text))

    @cached_property
    def _starts(self) -> list[int]:
        return [word.start() for word in self._found]

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for number, word in enumerate(self.folded):
            positions.setdefault(word, []).append(number)
        return positions


@dataclass(frozen=True)
class Place:
    """The words from ``start`` up to ``end``."""

    words: Words
    start: int
    end: int

    @property
    def folded(self) -> list[str]:
        return self.words.folded[self.start : self.end]

    def before(self) -> list[str]:
        """The context on the left, nearest first."""
        return self.words.folded[max(0, self.start - CONTEXT) : self.start][::-1]

    def after(self) -> list[str]:
        """The context on the right."""
        return self.words.folded[self.end : self.end + CONTEXT]

    def shared_context(self, other: "Place") -> tuple[int, int]:
        """How many words on the left, and on the right, the two places have in common."""
        return common_start(self.before(), other.before()), common_start(
            self.after(), other.after()
        )

    def quote(self, before: int = 0, after: int = 0) -> str:
        """The words as typed, with up to this many more on each side that no punctuation parts."""
        start, end = self.start, self.end
        while start > self.start - before and self.words.gap_before(start) in ("", " "):
            start -= 1
        while end < self.end + after and self.words.gap_before(end) in ("", " "):
            end += 1
        return self.words.quote(start, end)


@token_cache
def _folded(word: str) -> str:
    return " ".join(syllables(word)) or word


def common_start(one: list[str], other: list[str]) -> int:
    """How many words the two rows begin with alike."""
    count = 0
    for own, others in zip(one, other, strict=False):
        if own != others:
            break
        count += 1
    return count
