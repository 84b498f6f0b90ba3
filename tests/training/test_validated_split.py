"""The three-sided split of models that validate."""

import numpy as np
import pytest

from vnfake.training.splits import validated_split


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("own_sides", [[""], ["", "validation"], ["train", "validation", "test"]])
def test_sides_never_share_a_row_and_pinned_rows_always_train(own_sides, seed):
    rng = np.random.default_rng(seed)
    y, groups = rng.integers(-1, 2, 120), rng.integers(0, 90, 120)
    sides, pinned = rng.choice(own_sides, 120), (rng.random(120) < 0.1) & (y >= 0)
    split = validated_split(sides, y, groups, seed, pinned)
    held_out = np.r_[split.validation, split.test]
    rows = np.r_[split.visible, held_out]
    assert len(set(rows)) == len(rows)
    assert (y[rows] >= 0).all()
    assert np.isin(np.flatnonzero(pinned), split.visible).all()
    assert not np.isin(groups[held_out], groups[pinned]).any()
    seen = groups[np.r_[split.visible, split.validation]]
    assert split.overlap == np.isin(groups[split.test], seen).sum()
    if "test" in own_sides:
        assert (set(sides[split.test]), split.given) == ({"test"}, len(split.test))
    else:
        assert (split.overlap, len(rows)) == (0, np.sum(y >= 0))


def test_labels_added_after_the_datas_own_split_are_tested_on_too():
    sides = np.array(["train"] * 20 + ["test"] * 10 + [""] * 20)
    split = validated_split(sides, np.arange(50) % 2, np.arange(50), 0, np.zeros(50, bool))
    assert (split.given, len(split.test)) == (10, 16)
