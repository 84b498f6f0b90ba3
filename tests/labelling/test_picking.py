import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vnfake.labelling.picking import CENTRALITY, COVERED, pick


def picks(count, indices, *, p_fake=None, labelled=(), groups=None):
    nodes = np.arange(len(indices))
    known = np.isin(nodes, labelled)
    groups = nodes if groups is None else np.array(groups)
    p_fake = None if p_fake is None else np.array(p_fake)
    return pick(count, np.array(indices), groups, askable=~known, labelled=known, p_fake=p_fake)


PAIRS = [[1], [0], [3], [2], [5], [4]]


def test_the_least_certain_come_first_but_not_two_neighbours_in_a_row():
    assert picks(4, PAIRS, p_fake=[0.5, 0.52, 0.6, 0.99, 0.01, 0.3]) == [0, 2, 5, 1]


def test_without_a_model_the_hubs_of_different_clusters_come_first():
    stars = [[1], [0], [0], [0], [0], [6], [5], [5]]
    assert picks(2, stars) == [0, 5]


def test_without_a_model_a_cluster_that_has_a_label_waits():
    assert picks(5, PAIRS, labelled=[0])[:3] == [2, 4, 1]


def test_copies_of_a_labelled_node_and_nodes_without_neighbours_come_last():
    indices, p_fake = [[1], [0], [-1], [4], [3]], [0.5, 0.5, 0.5, 0.99, 0.0]
    order = picks(9, indices, p_fake=p_fake, labelled=[0], groups=[0, 0, 1, 2, 3])
    assert (order[:2], sorted(order[2:])) == ([3, 4], [1, 2])


@given(st.integers(0, 10**6), st.integers(1, 40))
def test_it_matches_a_plain_greedy_search(seed, count):
    rng, size = np.random.default_rng(seed), 30
    indices = [rng.choice(np.delete(np.arange(size), n), 3, replace=False) for n in range(size)]
    p, groups = rng.uniform(0.01, 0.99, size), rng.integers(0, 20, size)
    linked = [{*indices[n], *(m for m in range(size) if n in indices[m])} for n in range(size)]

    odds = p / (1 - p) / np.sqrt(p.mean() / (1 - p.mean()))
    q = odds / (1 + odds)

    def worth(n):
        centrality = (1 + len(linked[n])) ** CENTRALITY
        return q[n] * (1 - q[n]) * centrality * COVERED ** len(linked[n] & set(expected))

    expected = []
    while len(expected) < min(count, len(set(groups))):
        expected.append(max(np.flatnonzero(~np.isin(groups, groups[expected])), key=worth))
    assert picks(count, indices, p_fake=p, groups=groups) == expected
