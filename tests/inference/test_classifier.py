import json

import numpy as np
import pytest
from conftest import SAMPLE
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

from vnfake.api import Article, Checker, FakeNewsClassifier

ROWS = [json.loads(line) for line in SAMPLE.read_bytes().splitlines()]
TEXTS = [f"{row['title']}\n{row['text']}" for row in ROWS if row["label"]]
WORDS = np.array([row["label"] for row in ROWS if row["label"]])


def test_it_works_in_cross_val_score():
    assert cross_val_score(FakeNewsClassifier(), TEXTS, WORDS, cv=2, scoring="roc_auc").min() > 0.9


def test_unlabelled_texts_copies_and_blanks_all_get_an_answer():
    truth = (WORDS == "fake").astype(int)
    y = [*truth[:30], *[-1] * (len(truth) - 30 + 2)]
    model = FakeNewsClassifier(k=3).fit([*TEXTS, TEXTS[40], ""], y)
    assert model.classes_.tolist() == [0, 1]
    assert np.mean(model.transduction_[30:-2] == truth[30:]) > 0.9
    assert model.label_distributions_[40, 1] == model.label_distributions_[-2, 1]
    np.testing.assert_allclose(model.predict_proba(TEXTS[:3]).sum(axis=1), 1)
    assert model.predict([]).shape == (0,)


def test_bad_calls_are_explained():
    with pytest.raises(NotFittedError):
        FakeNewsClassifier().predict(TEXTS)
    with pytest.raises(ValueError, match="two classes"):
        FakeNewsClassifier().fit(TEXTS[:2], [1, -1])
    with pytest.raises(ValueError, match="flat list"):
        FakeNewsClassifier().fit(TEXTS[0], [0, 1])


def test_the_distance_of_two_texts_is_the_graphs(trained_once):
    checker = Checker.of(trained_once)
    first, second = (
        Article(title=ROWS[n]["title"], text=ROWS[n]["text"])
        for n in (0, checker.graph.indices[0, 0])
    )
    assert checker.distance(first, second) == pytest.approx(checker.graph.distances[0, 0])
