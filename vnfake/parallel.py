"""Running work on all cores, in threads."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from vnfake.resources import cores

ParallelMap = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


@contextmanager
def parallel(threads: int | None = None) -> Iterator[ParallelMap]:
    """Yield an ordered ``map`` over threads. Ctrl-C drops the tasks that have not started."""
    pool = ThreadPoolExecutor(threads or cores())
    with _blas().limit(limits=1):
        try:
            yield pool.map
        finally:
            pool.shutdown(cancel_futures=True)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")  # finding them takes milliseconds
