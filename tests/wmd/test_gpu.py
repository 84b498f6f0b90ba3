"""The bounds in torch, on its CPU device and on a card, and what happens when a card fails."""

import time

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from cards import on_each_device, pretend_to_have_a_card
from hypothesis import given
from wmd.bags import brute_force, corpus, shapes

from vnfake.graph import search
from vnfake.wmd import Index, gpu_bounds, nearest_neighbors
from vnfake.wmd.gpu_bounds import TorchBounds
from vnfake.wmd.index import BLOCK, _arrays, join
from vnfake.wmd.relaxed import block_tolls, relaxed


def first_bounds(index):
    """The first bound of the first block, as distances: from the device, and from the CPU."""
    queries = _arrays(index._weights[:BLOCK])
    rows = index._table.rows(queries.indices)
    tolls = block_tolls(queries, rows, index._sample)
    on_cpu = relaxed(index._by_article, queries, tolls, rows)
    found = index._gpu_bounds.bounds(queries, tolls, lambda: on_cpu)
    assert not index._gpu_bounds.failed
    return found * index._table.step, on_cpu[: len(found)] * index._table.step


@on_each_device
@given(shapes)
def test_torchs_bounds_hold_and_give_the_same_neighbours(device, shape):
    weights, vectors = corpus(*shape)
    weights = sp.vstack([weights, weights[0], 0 * weights[0]], "csr")
    weights.eliminate_zeros()
    index, rows = Index(weights, vectors, device=device), np.arange(weights.shape[0])
    assert (first_bounds(index)[0] <= brute_force(weights, vectors)[:BLOCK] * (1 + 1e-9)).all()
    ours, theirs = join(index.search_own(rows, 2), 2), nearest_neighbors(weights, vectors, 2)
    np.testing.assert_allclose(ours.distances, theirs.distances, rtol=1e-8, atol=1e-13 * shape[-1])
    assert not index._gpu_bounds.failed


@on_each_device
def test_torchs_bounds_are_as_tight_as_the_cpus_in_batches_of_any_size(device, monkeypatch):
    monkeypatch.setattr(gpu_bounds, "CELLS_AT_ONCE", 50_000)
    index = Index(*corpus(0, 100, 600, 90, 30), device=device)
    found, on_cpu = first_bounds(index)
    others = ~np.eye(*found.shape, dtype=bool)
    np.testing.assert_allclose(found[others], on_cpu[others], atol=2 * index._table.step)
    assert found.mean() > on_cpu.mean()


@on_each_device
def test_new_queries_may_hold_words_that_the_corpus_lacks(device):
    weights, vectors = corpus(1, 60, 2000, 20)
    index = Index(weights[:10], vectors, device=device)
    found = join(index.search(weights[10:], 3), 3).distances
    np.testing.assert_allclose(found, np.sort(brute_force(weights, vectors)[10:, :10])[:, :3])
    assert not index._gpu_bounds.failed


def searched_with(monkeypatch, around):
    """Search with ``around`` wrapped round each call to the card, and check the result."""
    weights, vectors = corpus(0, 100, 300, 40)
    bounds = TorchBounds.bounds
    monkeypatch.setattr(TorchBounds, "bounds", lambda *args: around(lambda: bounds(*args)))
    index = Index(weights, vectors, device="cpu", threads=4)
    found = join(index.search_own(np.arange(100), 3), 3)
    np.testing.assert_array_equal(found.indices, nearest_neighbors(weights, vectors, 3).indices)
    return index._gpu_bounds


def test_threads_take_turns_at_full_precision_and_the_setting_is_put_back(monkeypatch):
    inside, seen = [], []

    def watch(compute):
        inside.append(1)
        time.sleep(0.01)
        seen.append((len(inside), torch.get_float32_matmul_precision()))
        inside.pop()
        return compute()

    torch.set_float32_matmul_precision("high")
    try:
        assert not searched_with(monkeypatch, watch).failed
        assert torch.get_float32_matmul_precision() == "high"
    finally:
        torch.set_float32_matmul_precision("highest")
    assert seen == [(1, "highest")] * 4


def test_the_cpu_goes_on_when_the_card_runs_out_of_memory(monkeypatch, caplog):
    calls = []

    def fail_later(compute):
        calls.append(1)
        if len(calls) == 2:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return compute()

    assert searched_with(monkeypatch, fail_later).failed
    assert len(calls) == 2 and "out of memory" in caplog.text


@pytest.mark.parametrize("errors", [[3], [np.nan], [0, np.nan]])
def test_a_card_whose_bounds_are_wrong_is_not_trusted(monkeypatch, caplog, errors):
    each = iter(errors)
    assert searched_with(monkeypatch, lambda compute: compute() + next(each)).failed
    assert "not precise enough" in caplog.text


def test_a_card_that_multiplies_in_half_precision_is_not_trusted(monkeypatch):
    addmm = torch.addmm

    def rough(start, left, right, **options):
        return addmm(start, left.half().float(), right.half().float(), **options)

    monkeypatch.setattr(torch, "addmm", rough)
    assert searched_with(monkeypatch, lambda compute: compute()).failed


@pytest.mark.parametrize(
    ("asked", "exact", "spare_work", "used"),
    [
        ("auto", True, 0, "cuda"),
        ("auto", True, -1, None),
        ("cuda", True, -1, "cuda"),
        ("cuda", False, 0, None),
    ],
)
def test_a_card_is_used_for_a_long_exact_search(monkeypatch, asked, exact, spare_work, used):
    weights, vectors = corpus(0, 20, 100, 10)
    given = []
    pretend_to_have_a_card(monkeypatch)
    monkeypatch.setattr(search, "LEAST_WORK_FOR_GPU", 20 * weights.nnz - spare_work)
    monkeypatch.setattr(search, "Index", lambda *args, device: given.append(device) or Index(*args))
    search.Search(weights, vectors, exact, asked).whole(2)
    assert given == [used]
