import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vnfake.text.folding import fold

PLAIN = "moi nguoi khong duoc chuyen tien cho co quan nao"


@pytest.mark.parametrize(
    "typed",
    [
        "Mọi người không được chuyển tiền cho cơ quan nào",
        unicodedata.normalize("NFD", "MỌI NGƯỜI KHÔNG ĐƯỢC CHUYỂN TIỀN CHO CƠ QUAN NÀO"),
        "Mọi ռgười ƙhôռg ᵭ\u200cược cհυyểռ ᴛɪềɴ ƈħø cơ զսaη ռào",
        "mn ko đc chuyển tiền cho cơ quan nào",
        "mọi ng k0 dc chuy3n t1ền ch0 c0 qu@n n4o",
        "Моi nguоi khоng Ðuоc сhuyеn tiеn сhо со quаn nао",
        "𝐌𝐨̣𝐢 ｎｇｕｏｉ  kh\u200bông\xa0được chuyển tiền cho cơ quan nào",
    ],
)
def test_every_way_of_typing_folds_to_one(typed):
    assert fold(typed) == PLAIN


@pytest.mark.parametrize(
    "kept", ["h5n1 covid-19 f0", "50k 5kg 12h30 1.200", "a1 t3 u23 ql1", "an@bao.vn a.k.a", "a\nb"]
)
def test_codes_numbers_and_addresses_stay(kept):
    assert fold(kept.upper()) == kept


@settings(derandomize=True, max_examples=200)
@given(st.text("aăkoOđĐcjng013@ .,\nắ\u0301со"))
def test_folding_twice_changes_no_word(text):
    assert fold(fold(text)).split() == fold(text).split()
