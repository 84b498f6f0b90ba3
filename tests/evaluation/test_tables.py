import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vnfake.evaluation import tables
from vnfake.training.metrics import Estimate, Scores, estimates

seed_scores = st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1)), min_size=2, max_size=4)


def ends(cell):
    mean, *rest = map(float, re.findall(r"[-+]?\d\.\d+", cell))
    return np.round([mean - rest[0], mean + rest[0]] if "±" in cell else rest, 9)


@given(seed_scores)
def test_an_interval_stays_in_its_range_as_numbers_and_as_text(pairs):
    ours, theirs = (
        [Scores(9, *[value] * 6) for value in side] for side in zip(*pairs, strict=True)
    )
    for less, lowest in (((), 0), (theirs, -1)):
        found = estimates(ours, less)["auc"]
        assert lowest <= found.low <= found.high <= 1
        shown = ends(tables.cell(found, signed=bool(less)))
        assert lowest <= shown[0] <= shown[1] <= 1
        np.testing.assert_allclose(shown, [found.low, found.high], atol=1.1e-3)


def test_an_interval_that_was_cut_off_shows_both_ends():
    assert tables.cell(Estimate(0.9, 0.85, 0.95)) == "0.900 ± 0.050"
    assert tables.cell(Estimate(0.98, 0.9, 1.0)) == "0.980 (0.900 to 1.000)"


def test_latex_escapes_names():
    table = tables.ScoreTable(["Model", "AUC"], [["a_b & c", "0.9 ± 0.1"]], "50% labelled")
    assert r"a\_b \& c & 0.9 $\pm$ 0.1 \\" in tables.as_latex(table)
