"""Numbers and dates that differ."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from vnfake.lookup.differences.difference import Difference, Kind
from vnfake.lookup.words import Place, Words
from vnfake.text.quantities import Clock, Day, Quantity, quantities

ROUNDING = 0.1  # by how much a number after "about" or "over" may be off

_HEDGES = frozenset(["hon", "gan", "khoang", "tren", "duoi", "xi", "chung", "tam"])


@dataclass(frozen=True)
class _Figure:
    quantity: Quantity
    place: Place

    @property
    def kind(self) -> Kind:
        return "date" if isinstance(self.quantity.value, Day) else "number"

    @property
    def is_hedged(self) -> bool:
        return not _HEDGES.isdisjoint(self.place.before()[:1])

    def agrees_with(self, source: "_Figure") -> bool:
        """Whether it can be the source's value: the same, rounded, or a part of the same date."""
        match self.quantity.value, source.quantity.value:
            case Day() as own, Day() as other:
                return bool(shared := _shared_parts(own, other)) and all(a == b for a, b in shared)
            case float(own), float(other):
                is_rounded = self.is_hedged and not source.is_hedged
                return math.isclose(own, other, rel_tol=ROUNDING if is_rounded else 0)
            case (float(number), tuple(parts)) | (tuple(parts), float(number)):
                return number in parts
            case own, other:
                return own == other

    def alignment(self, source: "_Figure") -> int:
        """How surely the two stand in one place. At 0, nothing suggests it."""
        before, after = self.place.shared_context(source.place)
        if self.quantity.in_words or source.quantity.in_words:  # "ba" also means "father"
            return before + after - 1 if after else 0
        match self.quantity.value, source.quantity.value:
            case Day() as own, Day() as other:
                return before + after + 1 if _shared_parts(own, other) else 0
            case Clock(), Clock():
                return before + after + 1
        return before + after

    def quote(self) -> str:
        """The figure with its unit, or with the word that says which part of a date it is."""
        value = self.quantity.value
        if isinstance(value, Day):
            return self.place.quote(before=0 if value.day and value.month else 1)
        return self.place.quote(after=0 if isinstance(value, Clock) else 1)


def differences(claim: Words, passage: Words, article: Words) -> Iterator[Difference]:
    """Each figure whose place in the passage has another, or that the article lacks."""
    if not (claimed := _figures(claim)):
        return
    quoted, given = _figures(passage), _figures(article)
    for figure in claimed:
        agreeing = list(filter(figure.agrees_with, given))
        support = max(map(figure.alignment, agreeing), default=0)
        support += any(map(figure.agrees_with, quoted))
        rivals = [
            rival
            for rival in quoted
            if figure.alignment(rival) > support and not _is_matched(rival, figure, claimed)
        ]
        if rivals:
            yield Difference(figure.kind, figure.quote(), max(rivals, key=figure.alignment).quote())
        elif not agreeing and not figure.quantity.in_words:
            yield Difference(figure.kind, figure.quote(), "")


def _figures(words: Words) -> list[_Figure]:
    return [_Figure(one, words.place_of(one.start, one.end)) for one in quantities(words.text)]


def _is_matched(rival: _Figure, figure: _Figure, claimed: list[_Figure]) -> bool:
    """Whether the claim has the rival's value too, in nearly as good a place as ``figure``."""
    least = figure.alignment(rival) - 1
    return any(own.agrees_with(rival) and own.alignment(rival) >= least for own in claimed)


def _shared_parts(one: Day, other: Day) -> list[tuple[int, int]]:
    return [(own, others) for own, others in zip(one, other, strict=True) if own and others]
