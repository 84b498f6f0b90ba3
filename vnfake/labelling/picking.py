"""Which nodes to ask about. Arrays in, row numbers out.

    worth = q (1 - q) · (1 + degree)^CENTRALITY · COVERED^(neighbours labelled or already picked)

``q`` is the model's probability of fake, less half of the corpus's lean to one class (in
log-odds). Aiming at a plain 0.5 would ask too little about the commoner class. With no model, a
random factor stands in for ``q``: the most central articles alone are often all of one class.
"""

import heapq

import numpy as np
from scipy.special import log_expit, logit

from vnfake.graph.links import links

CENTRALITY = 0.3
COVERED = 0.75
LUCK = 0.3  # the scale of the random factor, on the logarithm of the worth
DEPTH = 5  # neighbours that count, so that the picks do not depend on a larger K
LAST = 1000.0  # taken off the logarithm of the worth, it puts a node behind all others


def pick(
    count: int,
    indices: np.ndarray,
    groups: np.ndarray,
    *,
    askable: np.ndarray,
    labelled: np.ndarray,
    p_fake: np.ndarray | None,
) -> list[int]:
    """Up to ``count`` of the ``askable`` rows, best first, no two of one near-copy group.

    ``indices`` holds each node's neighbours. Nodes with none, and near-copies of ``labelled``
    nodes, come last.
    """
    adjacency = links(indices[:, :DEPTH])
    degree = np.diff(adjacency.indptr)

    worth = CENTRALITY * np.log1p(degree) + np.log(COVERED) * (adjacency @ labelled.astype(float))
    if p_fake is not None:
        p = np.clip(p_fake.astype(float), 1e-9, 1 - 1e-9)
        odds = logit(p) - logit(p.mean()) / 2
        worth += log_expit(odds) + log_expit(-odds)
    else:
        worth += LUCK * np.random.default_rng(0).gumbel(size=len(worth))
    worth[(degree == 0) | np.isin(groups, groups[labelled])] -= LAST

    waiting = [(-worth[row], row) for row in np.flatnonzero(askable).tolist()]
    heapq.heapify(waiting)
    picked: dict[int, int] = {}
    while waiting and len(picked) < count:
        promised, row = heapq.heappop(waiting)
        if -promised > worth[row]:  # it has lost worth since it was queued
            heapq.heappush(waiting, (-worth[row], row))
        elif groups[row] not in picked:
            picked[groups[row]] = row
            start, stop = adjacency.indptr[row : row + 2]
            worth[adjacency.indices[start:stop]] += np.log(COVERED)
    return list(picked.values())
