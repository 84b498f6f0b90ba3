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


def test_without_a_model_hubs_are_favoured_but_not_alone():
    stars = [[node + 1 if node % 5 == 0 else node - node % 5] for node in range(5000)]
    hubs = np.mean([row % 5 == 0 for row in picks(200, stars)])
    assert 0.3 < hubs < 0.9  # a fifth of the nodes are hubs


def test_without_a_model_neighbours_of_labels_wait():
    pairs = [[node ^ 1] for node in range(4000)]
    beside_a_label = np.mean([row < 2000 for row in picks(200, pairs, labelled=range(0, 2000, 2))])
    assert beside_a_label < 0.25  # a third of the askable nodes are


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
