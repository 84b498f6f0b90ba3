import pytest
from hypothesis import given
from hypothesis import strategies as st

from vnfake.text.numbers import is_ambiguous, is_whole, parse_number


@given(st.integers(-(10**12), 10**12), st.sampled_from([",", ".", " ", "\xa0", ""]))
def test_a_whole_number_reads_back_however_its_thousands_are_set_apart(number, mark):
    text = f"{number:,}".replace(",", mark)
    assert is_whole(text)
    assert parse_number(text, whole=True) == number
    assert is_ambiguous(text) == (mark in (",", ".") and 1000 <= abs(number) < 10**6)


@given(st.integers(-(10**9), 10**9), st.booleans())
def test_a_fraction_reads_back_in_both_conventions(hundredths, whole):
    english = f"{hundredths / 100:,.2f}"
    vietnamese = english.translate(str.maketrans(",.", ".,"))
    for text in (english, vietnamese):
        assert not is_whole(text)
        assert parse_number(text, whole=whole) == pytest.approx(hundredths / 100)
