"""What is worked out once for each distinct token is what the whole text gives."""

from hypothesis import given
from hypothesis import strategies as st

from vnfake.models import wording
from vnfake.text import style
from vnfake.text.folding import fold
from vnfake.text.language import measure_spelling
from vnfake.training.text_range import measure

PIECES = [
    "Tin",
    "giả",
    "ko",
    "mn",
    "t1ền",
    "word",
    "25",
    "https://a.vn/b",
    "<URL>",
    *" \n\t\xa0.,!…😀_",
]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@given(st.lists(texts, min_size=1, max_size=5))
def test_tokens(some):
    each = some * (wording.ROWS_AT_ONCE // len(some) + 1)  # more than one batch
    found = wording._tokenized(each)
    words = [found.words[n] for n in found.numbers]
    spans = zip(found.starts, found.starts[1:], strict=False)
    assert [words[start:stop] for start, stop in spans] == list(map(style.tokens, each))


@given(texts)
def test_spelling(text):
    assert measure(text) == (*measure_spelling(fold(text))[:2], measure_spelling(text).accented)
