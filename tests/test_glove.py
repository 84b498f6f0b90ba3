import numpy as np
import pytest

from vnfake import glove
from vnfake.errors import VnfakeError


def two_topics(texts=200, length=30, words=40):
    rng = np.random.default_rng(0)
    tokens = [rng.integers(words // 2, size=length) * 2 + n % 2 for n in range(texts)]
    return np.concatenate(tokens).astype(np.int32), np.arange(texts + 1) * length, words


def test_counts_equal_a_plain_loop():
    rng = np.random.default_rng(1)
    tokens, starts = rng.integers(37, size=400).astype(np.int32), np.array([0, 1, 1, 150, 400])
    expected = np.zeros((37, 37))
    for text in np.split(tokens, starts[1:-1]):
        for i, j in np.ndindex(len(text), len(text)):
            if 0 < abs(i - j) <= 4:
                expected[text[i], text[j]] += 1 / abs(i - j)
    found, weights = np.zeros((37, 37)), np.zeros((37, 37))
    for part, row in enumerate(glove.cooccurrences(tokens, starts, 37, 4, 0, 2)):
        for other, cells in enumerate(row):
            at = cells["word"] * glove.PARTS + part, cells["context"] * glove.PARTS + other
            found[at], weights[at] = np.exp(cells["log"]), cells["weight"]
    np.testing.assert_allclose(found, expected, rtol=1e-5)
    np.testing.assert_allclose(weights, np.minimum(expected / glove.X_MAX, 1) ** 0.75, rtol=1e-5)


def test_one_step_is_torchs_adagrad_on_the_glove_loss():
    import torch

    state = np.ones((2, 1, 2, 6), np.float32)
    state[:, 0, 0] = np.random.default_rng(0).normal(size=(2, 6))
    both = torch.tensor(state[:, 0, 0], requires_grad=True)
    optimizer = torch.optim.Adagrad([both], glove.LEARNING_RATE, initial_accumulator_value=1)
    loss = 0.4 * (both[0, :5] @ both[1, :5] + both[:, 5].sum() - 1.5) ** 2
    (loss / 2).backward()
    optimizer.step()
    found = glove._descend(np.array([(0, 0, 1.5, 0.4)], glove._CELL), state[0], state[1])
    assert found == pytest.approx(loss.item(), rel=1e-5)
    np.testing.assert_allclose(state[:, 0, 0], both.detach(), rtol=1e-5)


def test_words_of_one_topic_end_up_together():
    losses = []
    vectors = glove.train(*two_topics(), dimensions=16, on_epoch=losses.append)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    nearest = np.argsort(-vectors @ vectors.T)[:, 1:6]
    assert (nearest % 2 == np.arange(40)[:, None] % 2).all()
    assert losses[-1] < losses[0] / 10


def test_the_seed_decides_and_the_thread_count_does_not():
    one, many, other = (
        glove.train(*two_topics(), epochs=3, threads=threads, seed=seed)
        for threads, seed in ((1, 0), (5, 0), (1, 1))
    )
    assert one.tobytes() == many.tobytes() != other.tobytes()


def test_many_dimensions_on_a_small_corpus_stay_finite():
    assert np.isfinite(glove.train(*two_topics(words=6), dimensions=500)).all()


def test_a_loss_that_blows_up_stops_training(monkeypatch):
    monkeypatch.setattr(glove, "_descend", lambda *_: np.nan)
    with pytest.raises(VnfakeError, match="not finite"):
        glove.train(*two_topics())


def test_one_word_texts_are_refused():
    with pytest.raises(VnfakeError, match="No two known words"):
        glove.train(np.array([0, 1, 0], np.int32), np.arange(4), 2)
