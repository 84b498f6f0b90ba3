"""Highlights and wording, with no server."""

from typing import get_args

from hypothesis import given
from hypothesis import strategies as st

from vnfake.inference.verdict import REASONS, Phrase
from vnfake.labelling.queue import Reason
from vnfake.models.views import KINDS
from vnfake.store.article import Standing
from vnfake.text.normalize import normalize
from vnfake.web import highlight
from vnfake.web.language import Language


@given(st.text(), st.text())
def test_no_query_fails_and_marking_loses_no_text(text, query):
    assert len(highlight.excerpt(text, query)) <= highlight.EXCERPT_LENGTH + 2
    for pieces in (highlight.terms_in(text, query), highlight.phrases_in(text, [Phrase(query, 1)])):
        assert "".join(piece for piece, _ in pieces) == normalize(text)


def test_phrases_are_marked_as_whole_syllables():
    pieces = highlight.phrases_in(
        "Sốc! An toàn, ban đêm, sốc.", [Phrase("sốc", 1), Phrase("an", -1)]
    )
    assert [p for p in pieces if p[1]] == [("Sốc", "fake"), ("An", "real"), ("sốc", "fake")]


def test_an_excerpt_goes_to_where_the_syllables_stand_together():
    shown = highlight.excerpt(
        "Đi học. " + "Trời nắng. " * 60 + "Trao học bổng. " + "Mưa. " * 90, "hoc bong"
    )
    assert shown[0] == shown[-1] == "…" and "học bổng" in shown


def test_both_languages_say_everything():
    vi, en = (Language(code).words for code in ("vi", "en"))
    assert vi.keys() == en.keys()
    assert all(vi[name].keys() == en[name].keys() for name in vi if isinstance(vi[name], dict))
    assert vi["reason"].keys() == REASONS.keys()
    assert vi["influence"].keys() == {*KINDS.values(), "neighbors", "baseline"}
    assert vi["standing"].keys() == set(get_args(Standing))
    assert vi["why"].keys() == set(get_args(Reason))


def test_numbers_and_dates_follow_the_language():
    vi, en = Language("vi"), Language("en")
    assert (vi.number(1234.5), en.number(1234.5)) == ("1.234,5", "1,234.5")
    assert (vi.day("2024-03-09T10:00"), en.day("2024-03-09T10:00")) == ("09/03/2024", "2024-03-09")
    assert [en.percent(p) for p in (0.0, 0.424, 0.9999)] == ["<1%", "42%", ">99%"]
