"""The neighbour search against brute force with POT, and against gensim."""

import numpy as np
import ot
import pytest
import scipy.sparse as sp
import torch
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from vnfake.wmd import Index, bounds, nearest_neighbors, table, transport
from vnfake.wmd.index import _arrays, join
from vnfake.wmd.simd import WIDTH, padded


def corpus(seed, articles, words, longest, dimensions=8, scale=1.0):
    """Zipf-like bags of words, with near-twin vectors among the words."""
    rng = np.random.default_rng(seed)
    vectors = rng.normal(size=(words, dimensions)) * scale + rng.normal() * scale
    vectors[-1] = vectors[0] * (1 + 1e-7)
    counts = np.zeros((articles, words))
    for row in counts:
        drawn = (words * rng.random(rng.integers(1, longest + 1)) ** 2).astype(int)
        np.add.at(row, drawn, rng.choice([1, 1, 7]))
    return sp.csr_matrix(counts / counts.sum(axis=1, keepdims=True)), vectors


def distance(a, b, vectors):
    if not a.nnz or not b.nnz:
        return np.inf
    return ot.emd2(a.data, b.data, cdist(vectors[a.indices], vectors[b.indices]))


def brute_force(weights, vectors):
    count = weights.shape[0]
    matrix = np.full((count, count), np.inf)
    for i, j in zip(*np.triu_indices(count, 1), strict=True):
        matrix[i, j] = matrix[j, i] = distance(weights[i], weights[j], vectors)
    return matrix


def assert_exact(weights, vectors, k):
    indices, distances = nearest_neighbors(weights, vectors, k)
    truth = np.pad(brute_force(weights, vectors), ((0, 0), (0, k + 1)), constant_values=np.inf)
    close = {"rtol": 1e-8, "atol": 1e-12 * np.abs(vectors).max()}
    np.testing.assert_allclose(distances, np.sort(truth)[:, :k], **close)
    np.testing.assert_allclose(distances, np.take_along_axis(truth, indices, 1), **close)
    assert ((indices == -1) == np.isinf(distances)).all()
    assert all(len(set(row[row >= 0])) == (row >= 0).sum() for row in indices)
    return indices, distances


shapes = st.tuples(
    st.integers(0, 10**6),
    st.integers(2, 12),
    st.sampled_from([2, 9, 70, 300]),
    st.sampled_from([1, 5, 150]),
    st.sampled_from([1, 3, 50]),
    st.sampled_from([1e-6, 1.0, 1e6]),
)


@given(shapes, st.integers(1, 13))
def test_neighbours_equal_brute_force(shape, k):
    assert_exact(*corpus(*shape), k)


def test_several_blocks_on_threads_equal_brute_force():
    assert_exact(*corpus(0, 3 * WIDTH + 5, 600, 90, 30), 4)


def test_rows_that_do_not_fit_the_kept_table_are_computed(monkeypatch):
    monkeypatch.setattr(table, "CACHE_BYTES", 5000)
    assert_exact(*corpus(1, WIDTH + 9, 400, 60), 3)


@given(shapes)
def test_no_bound_exceeds_pots_value(shape):
    weights, vectors = corpus(*shape)
    words = table.WordTable(vectors, len(vectors))
    own, mass = weights[0].indices.astype(np.int32), weights[0].data
    rows, by_article = words.rows(own), _arrays(weights)
    nearest = np.repeat(table.nearest(rows, own)[:, None], WIDTH, axis=1)
    relaxed = bounds.relaxed(by_article, nearest)[0].astype(float)
    overflowed = relaxed.copy()
    bounds.add_overflow(overflowed, _arrays(weights.tocsc()), rows, own, mass)
    buffer = np.empty(padded(len(vectors)) * padded(len(own)), np.uint8)
    costs, column = table.transposed(rows, own, buffer), np.full(len(vectors), -1, np.int32)
    column[own] = np.arange(len(own))
    query = bounds.Query(own, np.pad(mass, (0, padded(len(own)) - len(own))), column, costs)

    true_costs = cdist(vectors, vectors[own]) / words.step
    stored = query.costs[: len(vectors), : len(own)]
    assert (stored <= true_costs).all()
    assert (stored > np.minimum(true_costs, table.MAX_COST) - 2).all()
    for n in range(1, weights.shape[0]):
        residual = bounds.surplus(query, by_article, n)
        iterated, _ = bounds.sinkhorn(
            query.costs, residual, 0.0, np.inf, np.empty(len(residual.a), np.float32)
        )
        exact = distance(weights[0], weights[n], vectors) / words.step
        for bound in (relaxed[n], overflowed[n], bounds.greedy(query.costs, residual), iterated):
            assert bound <= exact + 1e-9


NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NO_GPU)])
@given(shapes)
def test_torchs_bounds_hold_and_give_the_same_neighbours(device, shape):
    weights, vectors = corpus(*shape)
    weights = sp.vstack([weights, weights[0], 0 * weights[0]], "csr")
    weights.eliminate_zeros()
    index, rows = Index(weights, vectors, device=device), np.arange(weights.shape[0])
    found = index._gpu_bounds.bounds(index._weights, rows, 2) * index._table.step
    assert (found <= brute_force(weights, vectors) * (1 + 1e-9)).all()
    ours, theirs = join(index.search_own(rows, 2), 2), nearest_neighbors(weights, vectors, 2)
    np.testing.assert_allclose(ours.distances, theirs.distances, rtol=1e-8, atol=1e-13 * shape[-1])


def test_torchs_bounds_leave_the_cpu_few_candidates():
    weights, vectors = corpus(0, 100, 600, 90, 30)
    index = Index(weights, vectors, device="cpu")
    found = index._gpu_bounds.bounds(index._weights[:8], np.arange(8), 3) * index._table.step
    third = nearest_neighbors(weights, vectors, 3).distances[:8, -1:]
    assert (found <= third).sum(axis=1).mean() < 8


def test_a_value_worked_out_by_hand():
    vectors = np.array([[0, 0], [3, 4], [6, 8]])
    weights = sp.csr_matrix([[0.5, 0.5, 0], [0, 0.25, 0.75]])
    assert nearest_neighbors(weights, vectors, 1).distances[0, 0] == 0.5 * 10 + 0.25 * 5


def test_agrees_with_gensim():
    rng = np.random.default_rng(0)
    keyed = KeyedVectors(20)
    keyed.add_vectors([f"w{n}" for n in range(80)], rng.normal(size=(80, 20)))
    texts = [rng.integers(80, size=40) for _ in range(8)]
    weights = sp.csr_matrix([np.bincount(text, minlength=80) / 40 for text in texts])
    indices, distances = nearest_neighbors(weights, keyed.get_normed_vectors(), 7)
    for other, found in zip(indices[0], distances[0], strict=True):
        theirs = keyed.wmdistance(*([f"w{n}" for n in texts[i]] for i in (0, other)))
        assert found == pytest.approx(theirs, abs=1e-6)


def test_identical_one_word_disjoint_and_empty_articles():
    weights = sp.csr_matrix([[1, 0, 0], [0, 0, 0], [1, 0, 0], [0, 0.5, 0.5], [1, 0, 0]])
    indices, distances = assert_exact(weights, np.eye(3), 4)
    assert indices.tolist() == [
        [2, 4, 3, -1], [-1, -1, -1, -1], [0, 4, 3, -1], [0, 2, 4, -1], [0, 2, 3, -1],
    ]  # fmt: skip
    assert distances[0, 0] == 0


def test_ties_between_copies_go_to_the_lower_index():
    weights, vectors = corpus(3, 25, 300, 120, 20)
    indices, distances = nearest_neighbors(sp.vstack([weights] * 3, "csr"), vectors, 4)
    assert (distances[:, 2] == distances[:, 3]).all()
    assert (indices[:, 2] < 25).all()
    assert (indices[:, 3] == indices[:, 2] + 25).all()


def test_outside_queries_may_use_words_that_the_corpus_lacks():
    weights, vectors = corpus(4, 12, 900, 40)
    found = join(Index(weights[:9], vectors).search(weights[9:], 3), 3)
    np.testing.assert_allclose(
        found.distances, np.sort(brute_force(weights, vectors)[9:, :9])[:, :3]
    )


def test_float32_weights_and_very_unequal_sizes():
    rng = np.random.default_rng(0)
    weights = np.zeros((2, 965), np.float32)
    weights[0, :5], weights[1, 5:] = 1 / 5, 1 / 960
    vectors = rng.normal(size=(965, 10))
    found = nearest_neighbors(sp.csr_matrix(weights), vectors, 1).distances
    np.testing.assert_allclose(found, ot.emd2([], [], cdist(vectors[:5], vectors[5:])))


def test_pot_never_gets_a_padded_cost_or_an_empty_bin(monkeypatch):
    weights, vectors = corpus(6, 20, 300, 60)
    weights.data[weights.indptr[:-1][np.diff(weights.indptr) > 1]] = 0  # stored, not absent
    weights.data /= np.repeat(weights.sum(axis=1).A1, np.diff(weights.indptr))
    calls = []
    for name, at in (("emd_c", 2), ("emd_c_sparse", 4)):
        solver = getattr(transport, name)
        spy = lambda *a, solver=solver, at=at: calls.append((*a[:2], a[at])) or solver(*a)  # noqa: E731
        monkeypatch.setattr(transport, name, spy)
    assert_exact(weights, vectors, 3)
    assert min(min(b.min(), a.min()) for b, a, _ in calls) > 0
    assert max(costs.max() for *_, costs in calls) <= 2 * cdist(vectors, vectors).max()


def test_useless_potentials_still_give_the_optimum():
    rng = np.random.default_rng(0)
    vectors, b, a = rng.random((130, 5)), rng.dirichlet([0.3] * 60), rng.dirichlet([0.3] * 70)
    sources, targets = np.split(np.arange(130, dtype=np.int32), [60])
    costs, step = cdist(vectors[sources], vectors[targets]), 0.004
    cost_bounds = np.minimum(costs / step, table.MAX_COST).astype(np.uint8)
    for spread in (0, 20, 1000):
        g = rng.normal(0, spread, 70).astype(np.float32)
        problem = transport.TransportProblem(sources, b, targets, a, cost_bounds, g)
        found = transport.optimal_cost(problem, vectors, step)
        assert found == pytest.approx(ot.emd2(b, a, costs), rel=1e-10)


def test_an_unfinished_solve_is_an_error_and_never_a_distance(monkeypatch):
    monkeypatch.setattr(transport, "MAX_PIVOTS", 1)
    with pytest.raises(transport.SolverError):
        nearest_neighbors(*corpus(0, 4, 300, 200), 1)


def test_approximate_search_finds_nearly_all():
    weights, vectors = corpus(5, 150, 800, 80, 30)
    exact, rough = (nearest_neighbors(weights, vectors, 5, exact=e) for e in (True, False))
    assert (exact.indices[:, :, None] == rough.indices[:, None]).any(axis=2).mean() > 0.93
    np.testing.assert_allclose(rough.distances, exact.distances, rtol=0.1, atol=0.1)


@given(shapes, st.integers(1, 13))
def test_approximate_search_lists_distinct_others_with_low_estimates(shape, k):
    weights, vectors = corpus(*shape)
    weights = sp.vstack([weights, 0 * weights[0]], "csr")
    weights.eliminate_zeros()
    indices, distances = nearest_neighbors(weights, vectors, k, exact=False)
    truth, found = brute_force(weights, vectors), min(k, weights.shape[0] - 2)
    assert (indices[-1] == -1).all() and (indices[:, found:] == -1).all()
    for n, row in enumerate(indices[:-1, :found]):
        assert len({*row} - {n, -1, len(truth) - 1}) == found
        assert (distances[n, :found] <= truth[n, row] * (1 + 1e-8)).all()


@pytest.mark.parametrize(
    ("weights", "vectors", "message"),
    [
        (sp.csr_matrix([[2.0, 0]]), np.eye(2), "row 0 of weights sums to 2"),
        (sp.csr_matrix([[2.0, -1]]), np.eye(2), "negative"),
        (sp.csr_matrix([[1.0, 0]]), np.eye(3), "2 columns, but there are 3 vectors"),
        (sp.csr_matrix([[1.0, 0]]), [[0, 0], [np.nan, 0]], "word 1 is not finite"),
        (["two plain", "sentences"], np.eye(2), "sparse matrix"),
    ],
)
def test_bad_input_is_named(weights, vectors, message):
    with pytest.raises((ValueError, TypeError), match=message):
        nearest_neighbors(weights, vectors, 1)
