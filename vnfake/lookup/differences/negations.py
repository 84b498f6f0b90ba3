"""Phrases that one text negates and the other affirms, and words turned into their opposites."""

from collections.abc import Iterator
from functools import partial

from vnfake.lookup.differences.difference import Difference
from vnfake.lookup.words import Place, Words
from vnfake.text.terms import syllables

REACH = 3  # words after a negation that it may apply to
LEAST_CONTEXT = 2  # words that two places must have around them in common

_NEGATIONS = ("không", "chưa", "chẳng")
_IN_OTHER_WORDS = (  # as in "air" and "aviation", or as in "not only"
    "không khí, không gian, không quân, không chỉ, không những, không ít, không ngừng, "
    "chẳng hạn, hàng không, phòng không, hay không, trên không"
)
_IMPLIED = frozenset(["ngừng", "ngưng", "dừng", "cấm", "hủy", "bác", "miễn", "bất", "vô", "đừng"])
_AUXILIARIES = "hề phải có được còn thể cần bị từng bao giờ là nên quá"
_OPPOSITES = (
    "tăng giảm, thắng thua, cao thấp, mua bán, trước sau, trên dưới, hơn dưới, nhiều ít, lớn nhỏ, "
    "dài ngắn, nhanh chậm, sớm muộn, đóng mở, dễ khó, mạnh yếu, tốt xấu, đúng sai, lãi lỗ, "
    "nặng nhẹ, thừa thiếu, đắt rẻ, xuất nhập, mới cũ, đầu cuối, nóng lạnh"
)

_FOLDED_NEGATIONS = frozenset(syllables(" ".join(_NEGATIONS)))
_NOT_NEGATING = frozenset(tuple(syllables(word)) for word in _IN_OTHER_WORDS.split(","))
_SKIPPED = frozenset(syllables(_AUXILIARIES))
_OPPOSITE_PAIRS = [pair.split()[::way] for pair in _OPPOSITES.split(",") for way in (1, -1)]


def differences(claim: Words, passage: Words, article: Words) -> Iterator[Difference]:
    """Each place where one of the claim and the passage says the contrary of the other."""
    # A passage negates much that the claim is not about, so its negations need more context.
    for negated, affirmed in _negated_in(claim, passage, article, LEAST_CONTEXT - 1):
        yield Difference("negation", negated.quote(1, 2), affirmed.quote(2, 2))
    for negated, affirmed in _negated_in(passage, claim, claim, LEAST_CONTEXT):
        yield Difference("negation", affirmed.quote(2, 2), negated.quote(1, 2))
    for own, other in _opposites(claim, passage, article):
        yield Difference("negation", own.quote(2, 2), other.quote(2, 2))


def _negated_in(
    one: Words, other: Words, around: Words, least_context: int
) -> Iterator[tuple[Place, Place]]:
    """Each phrase that ``one`` negates, and that ``other`` and the text around it only affirm."""
    for negation in (number for number in range(len(one)) if _negates(one, number)):
        for head in range(negation + 1, min(negation + 1 + REACH, len(one))):
            scope, word = Place(one, negation, head + 1), one.folded[head]
            places = other.places_of([word])
            best = max(places, key=partial(_fit, scope), default=None)
            if best and _is_aligned(scope, best, least_context):
                least = _fit(scope, best) - 1
                alike = (place for place in around.places_of([word]) if _fit(scope, place) >= least)
                if not any(map(_is_negated, alike)):
                    yield scope, best
                break
            if word not in _SKIPPED:
                break


def _opposites(claim: Words, passage: Words, article: Words) -> Iterator[tuple[Place, Place]]:
    """Each word of the claim that has its opposite in its place, as "rise" has "fall"."""
    for word, opposite in _OPPOSITE_PAIRS:
        for own in _spelt(claim, word):
            for other in _spelt(passage, opposite):
                support = [
                    *_fits(own, _spelt(article, word)),
                    *_fits(other, _spelt(claim, opposite)),
                ]
                fits = sum(own.shared_context(other)) >= LEAST_CONTEXT + max(support, default=0)
                if fits and _is_negated(own) == _is_negated(other):
                    yield own, other


def _is_aligned(scope: Place, place: Place, least_context: int) -> bool:
    """Whether the place says what is negated. An auxiliary such as "có" says nothing alone."""
    goes_on_alike = scope.shared_context(place)[1] > 0
    if place.folded[0] in _SKIPPED:
        return goes_on_alike and _fit(scope, place) >= LEAST_CONTEXT
    return _fit(scope, place) >= (least_context if goes_on_alike else LEAST_CONTEXT)


def _fit(scope: Place, place: Place) -> int:
    """The context that a place shares with a negated one, allowing for a word put in before."""
    before = set(scope.before()[:2]) & set(place.before())
    return len(before) + scope.shared_context(place)[1]


def _fits(place: Place, others: list[Place]) -> Iterator[int]:
    return (sum(place.shared_context(other)) for other in others)


def _spelt(words: Words, syllable: str) -> list[Place]:
    """The places that have this syllable, with its own diacritics or with none."""
    places = words.places_of(syllables(syllable))
    return [p for p in places if _can_be(words.typed[p.start], (syllable,))]


def _can_be(typed: str, wanted: tuple[str, ...]) -> bool:
    return typed.isascii() or typed.lower() in wanted


def _is_negated(place: Place) -> bool:
    """Whether a negation stands shortly before it, or a word such as "stop" right before."""
    if place.start and place.words.typed[place.start - 1].lower() in _IMPLIED:
        return True
    reach = range(max(0, place.start - REACH - 1), place.start)
    return any(_negates(place.words, number) for number in reach)


def _negates(words: Words, number: int) -> bool:
    """Whether the word is a negation. At the end of a clause, it only asks a question."""
    folded, typed = words.folded, words.typed[number]
    if folded[number] not in _FOLDED_NEGATIONS or not _can_be(typed, _NEGATIONS):
        return False
    if words.gap_before(number + 1) != " " or not words.gap_before(number) or typed == "K":
        return False
    in_pairs = (tuple(folded[max(0, start) : start + 2]) for start in (number - 1, number))
    return _NOT_NEGATING.isdisjoint(in_pairs)
