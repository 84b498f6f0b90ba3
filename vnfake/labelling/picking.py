"""Which nodes to ask about. Arrays in, row numbers out.

    worth = p (1 - p) · (1 + degree)^CENTRALITY,   halved for each neighbour already picked

``p`` is the model's probability of fake. With no model, the first factor is halved for each
neighbour that has a label instead, so the picks spread over the parts of the graph that have none.
"""

import heapq

import numpy as np
import scipy.sparse as sp

CENTRALITY = 0.3
DEPTH = 5  # neighbours that count, so that the picks do not depend on a larger K
HALF = np.log(2)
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
    links = _links(indices[:, :DEPTH])
    degree = np.diff(links.indptr)

    worth = CENTRALITY * np.log1p(degree)
    if p_fake is None:
        worth -= HALF * (links @ labelled.astype(float))
    else:
        worth += np.log(np.maximum(p_fake * (1 - p_fake), 1e-12))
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
            worth[links.indices[links.indptr[row] : links.indptr[row + 1]]] -= HALF
    return list(picked.values())


def _links(indices: np.ndarray) -> sp.csr_matrix:
    rows, ranks = np.nonzero(indices >= 0)
    one_way = sp.csr_matrix((np.ones(len(rows)), (rows, indices[rows, ranks])), (len(indices),) * 2)
    return one_way.maximum(one_way.T)
