"""Cross-validation inside the visible labels, and probabilities from the scores that it gives."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit

FOLDS = 5
INITIAL_SCALE = 4.0  # log-odds for each unit of score: a score of 1 starts as 98% fake
BIAS_PENALTY = 2.0  # on the squared bias, in labelled articles' worth of loss


def grouped_folds(y: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
    """Deal the labelled nodes into folds, evenly for each class, with each group in one fold.

    scikit-learn's ``StratifiedGroupKFold`` refuses a handful of labels, and is slow with many.

    Parameters
    ----------
    y : ndarray of shape (n_nodes,)
        1, 0, or -1 for no label.
    groups : ndarray of shape (n_nodes,)
    seed : int

    Returns
    -------
    ndarray of shape (n_nodes,)
        Each node's fold, or -1 for none. There is no fold that holds the whole of a class, as
        hiding it would leave nothing to learn from.
    """
    labelled = np.flatnonzero(y >= 0)
    _, first, member = np.unique(groups[labelled], return_index=True, return_inverse=True)
    shuffle = np.random.default_rng(seed).random(len(first))
    group_fold = np.argsort(np.lexsort([shuffle, y[labelled[first]]])) % FOLDS
    folds = np.full(len(y), -1)
    folds[labelled] = group_fold[member]
    for label in (0, 1):
        if len(holding := np.unique(folds[y == label])) == 1:
            folds[folds == holding[0]] = -1
    return folds


def platt_scaling(scores: np.ndarray, y: np.ndarray, weight: np.ndarray) -> tuple[float, float]:
    """Fit log-odds = scale · score + intercept, with priors that keep a handful of labels modest.

    Parameters
    ----------
    scores : ndarray of shape (n_labels,)
        Out of fold, or NaN where there is none. 0 lies halfway between the classes.
    y, weight : ndarray of shape (n_labels,)

    Returns
    -------
    scale, intercept : float
    """
    real, fake = (weight[y == label].sum() for label in (0, 1))
    prior = np.log(fake / real)
    # Platt's targets: n labels of a class can show a rate of at most (n + 1) / (n + 2).
    targets = np.where(y == 1, (fake + 1) / (fake + 2), 1 / (real + 2))
    weight, scores = weight * ~np.isnan(scores), np.nan_to_num(scores)

    def loss(parameters: np.ndarray) -> float:
        log_scale, bias = parameters
        logits = INITIAL_SCALE * np.exp(log_scale) * scores + prior + bias
        likelihood = targets * log_expit(logits) + (1 - targets) * log_expit(-logits)
        return log_scale**2 + BIAS_PENALTY * bias**2 - weight @ likelihood

    log_scale, bias = minimize(loss, np.zeros(2), method="Nelder-Mead").x
    return float(INITIAL_SCALE * np.exp(log_scale)), float(prior + bias)
