"""What each model of a comparison said about the test items, seed by seed."""

from collections import defaultdict

import numpy as np

from vnfake.training.metrics import THRESHOLD, Scores, score


class Predictions:
    """One model's test predictions. Those that are added under one seed are scored together."""

    def __init__(self) -> None:
        self._parts: defaultdict[int, list[np.ndarray]] = defaultdict(list)

    def add(self, seed: int, y: np.ndarray, p_fake: np.ndarray) -> None:
        """Record the test labels of one split, and the model's score for each."""
        self._parts[seed].append(np.stack([y, p_fake]))

    def by_seed(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """The labels and the scores for each seed."""
        joined = (np.hstack(parts) for _, parts in sorted(self._parts.items()))
        return [(y.astype(int), p_fake) for y, p_fake in joined]

    def scores(self, rows: np.ndarray | slice = slice(None)) -> list[Scores]:
        """Each seed's metrics, on all of its test items or on these ``rows`` of them."""
        return [score(y[rows], p_fake[rows]) for y, p_fake in self.by_seed()]

    def correct(self) -> list[np.ndarray]:
        """For each seed, which test items the model got right."""
        return [(p_fake > THRESHOLD) == y for y, p_fake in self.by_seed()]
