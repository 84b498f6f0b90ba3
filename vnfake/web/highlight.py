"""Cutting a text into pieces to highlight. They stay plain strings, which the templates escape."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from vnfake.inference.verdict import Phrase
from vnfake.lookup.keywords import keywords
from vnfake.text.normalize import normalize
from vnfake.text.terms import syllables, typed_syllables

EXCERPT_LENGTH = 240  # characters
LEAD_IN = 60  # characters shown before the match
MAX_HITS = 1000  # that are searched for the best place

_WORD = re.compile(r"\d+(?:[.,]\d{3})+|[^\W_]+")

Span = tuple[int, int, str]  # start, end, and the kind of highlight
Piece = tuple[str, str]  # some text, and its kind of highlight or ""


def phrases_in(text: str, phrases: Sequence[Phrase]) -> list[Piece]:
    """The text as the model reads it, with each phrase highlighted as ``fake`` or ``real``."""
    text = normalize(text)
    spans = (
        (*match.span(), "fake" if phrase.weight > 0 else "real")
        for phrase in phrases
        for match in re.finditer(rf"(?<!\w){re.escape(phrase.text)}(?!\w)", text, re.IGNORECASE)
    )
    return _pieces(text, sorted(spans))


def terms_in(text: str, query: str) -> list[Piece]:
    """The text with each syllable of the query highlighted as a ``hit``."""
    text = normalize(text)
    return _pieces(text, _hits(text, query))


def excerpt(text: str, query: str = "") -> str:
    """A line or two, from just before the place where the query matches best."""
    text = " ".join(normalize(text).split())
    starts = [start for start, _, _ in islice(_hits(text, query), MAX_HITS)]
    size = len(keywords(query))
    windows = zip(starts, starts[size - 1 :], strict=False)  # each holds as many hits as terms
    tightest, _ = min(windows, key=_length, default=(0, 0))
    start = text.rfind(" ", 0, tightest - LEAD_IN) + 1 if tightest > EXCERPT_LENGTH // 2 else 0
    shown = text[start : start + EXCERPT_LENGTH]
    if start + EXCERPT_LENGTH < len(text):
        shown = f"{shown.rsplit(' ', 1)[0]}…"
    return f"…{shown}" if start else shown


def _length(span: tuple[int, int]) -> int:
    return span[1] - span[0]


def _hits(text: str, query: str) -> Iterator[Span]:
    wanted = set(keywords(query))
    for match in _WORD.finditer(text) if wanted else ():
        if not wanted.isdisjoint(syllables(match[0]) + typed_syllables(match[0])):
            yield *match.span(), "hit"


def _pieces(text: str, spans: Iterable[Span]) -> list[Piece]:
    """Cut the text at the spans. A span that overlaps an earlier one is left out."""
    pieces, done = [], 0
    for start, end, kind in spans:
        if start >= done:
            pieces += [(text[done:start], ""), (text[start:end], kind)]
            done = end
    return [*pieces, (text[done:], "")]
