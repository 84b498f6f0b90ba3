"""Sending blocks of the neighbour search to a Dask cluster."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from vnfake.errors import VnfakeError, require_extra
from vnfake.wmd.index import BLOCK, Index, Neighbors

BLOCKS_PER_TASK = 4
CONNECT_SECONDS = 10


def search_on_cluster(
    address: str, weights: sp.csr_matrix, vectors: np.ndarray, rows: np.ndarray, k: int, exact: bool
) -> Iterator[Neighbors]:
    """What ``Index.search_own`` yields, computed by the cluster's workers.

    The index is a task's result and not scattered data, so Dask rebuilds it if its worker dies.
    """
    require_extra("cluster", "distributed")
    from distributed import Client, KilledWorker

    size = BLOCK * BLOCKS_PER_TASK
    try:
        with Client(address, timeout=CONNECT_SECONDS, set_as_default=False) as client:
            if not client.nthreads():
                raise VnfakeError(f"{address} has no workers. Start one with `dask worker`.")
            index = client.submit(Index, weights, vectors, threads=1, pure=False)
            tasks = [
                client.submit(_search, index, rows[at : at + size], k, exact, priority=-at)
                for at in range(0, len(rows), size)
            ]
            for task in tasks:
                yield from task.result()
    except (OSError, ValueError, KilledWorker) as error:
        raise VnfakeError(
            f"The cluster at {address} failed: {error}. Check it and run the command again; "
            "finished blocks are kept."
        ) from error


def _search(index: Index, rows: np.ndarray, k: int, exact: bool) -> list[Neighbors]:
    return list(index.search_own(rows, k, exact=exact))
