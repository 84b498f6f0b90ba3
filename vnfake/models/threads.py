"""Running independent fits at once. Most of one fit's work would keep only one core busy."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from threading import Event
from typing import TypeVar

import torch

from vnfake.parallel import parallel
from vnfake.progress import watched_by
from vnfake.resources import cores

MOST_THREADS = 4  # each holds the memory of a whole fit

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


def thread_count(device: str) -> int:
    """Say how many fits run at once.

    Parameters
    ----------
    device : str
        The torch device on which they train.

    Returns
    -------
    int
    """
    return min(cores(), MOST_THREADS) if device == "cpu" else 1


def in_threads(
    fit: Callable[[_Task], _Result], tasks: Sequence[_Task], device: str
) -> Iterator[_Result]:
    """Call ``fit`` on each task. Once the caller stops, training stops at its next epoch.

    Parameters
    ----------
    fit : callable
        It must be safe to call from several threads at once.
    tasks : sequence
    device : str

    Yields
    ------
    The result of each task, in order.
    """
    threads = min(thread_count(device), len(tasks))
    if threads < 2:
        yield from map(fit, tasks)
        return
    stopped = Event()

    def stop_if_asked(*_progress: object) -> None:
        if stopped.is_set():
            raise CancelledError

    def fit_quietly(task: _Task) -> _Result:
        with watched_by(stop_if_asked):
            return fit(task)

    torch_threads = torch.get_num_threads()
    # Threads share one list of warning filters, so it is put back here, after they have all ended.
    with warnings.catch_warnings(), parallel(threads) as each:
        torch.set_num_threads(max(torch_threads // threads, 1))
        try:
            yield from each(fit_quietly, tasks)
        finally:
            stopped.set()
            torch.set_num_threads(torch_threads)
