"""Splits follow from the texts, and one much-copied message does not take a side over."""

import json
import random

import numpy as np
import pytest
from conftest import SAMPLE, Cli

from vnfake.ingest.near_copies import near_copy_groups
from vnfake.store import Workspace
from vnfake.training import splits


def sides(folder, rows, seed):
    folder.mkdir()
    (folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    workspace = Workspace(folder / "workspace")
    Cli(workspace)("import", folder / "rows.jsonl")
    with workspace.corpus() as corpus:
        articles = list(corpus.articles())
    groups = near_copy_groups(workspace, articles)
    split = splits.random_split(splits.classes(articles), groups, 0.2, seed)
    return [{articles[n].text for n in side} for side in (split.visible, split.test)]


def test_order_and_ids_do_not_matter_and_the_seed_does(tmp_path):
    rows = [json.loads(line) for line in SAMPLE.read_bytes().splitlines()]
    first = sides(tmp_path / "a", rows, 0)
    random.Random(0).shuffle(rows)
    rows = [row | {"id": n} for n, row in enumerate(rows)]
    assert sides(tmp_path / "b", rows, 0) == first
    assert sides(tmp_path / "c", rows, 1)[1] != first[1]


@pytest.mark.parametrize("seed", range(5))
def test_a_hundred_copies_count_as_one_story(seed):
    y, groups = np.repeat([1, 0], [142, 100]), np.maximum(np.arange(242) - 99, 0)
    split = splits.random_split(y, groups, 0.5, seed)
    assert np.bincount(y[split.test]).tolist() == [30, 13]  # of 100 real and 43 fake stories
    assert np.bincount(y[split.visible]).tolist() == [50, 22]


@pytest.mark.parametrize("stories, labeled", [(2, 0.5), (4, 0.5), (40, 0.001)])
def test_both_sides_get_both_classes_where_every_story_is_copied(stories, labeled):
    groups = np.repeat(np.arange(2 * stories), 5)
    y = groups % 2
    split = splits.random_split(y, groups, labeled, 0)
    assert set(y[split.test]) == set(y[split.visible]) == {0, 1}
    assert not set(groups[split.test]) & set(groups[split.visible])
