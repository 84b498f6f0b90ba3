"""Progress of long steps, with time left, on standard error."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

LOG_EVERY_SECONDS = 30

Advance = Callable[[int], None]
log = logging.getLogger(__name__)


@contextmanager
def track(description: str, total: int | None) -> Iterator[Advance]:
    """Yield a function that takes the number of units just finished.

    A terminal gets a bar. Anything else, such as a log file, gets a line now and then.
    """
    if not sys.stderr.isatty():
        yield _logger(description, total)
        return

    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(description, total=total)
        yield lambda units: bar.advance(task, units)


def _logger(description: str, total: int | None) -> Advance:
    started = logged = time.monotonic()
    done = 0

    def advance(units: int) -> None:
        nonlocal done, logged
        done += units
        now = time.monotonic()
        if not done or now - logged < LOG_EVERY_SECONDS:
            return
        logged = now
        if total is None:
            log.info("%s: %d", description, done)
        else:
            left = timedelta(seconds=round((now - started) / done * (total - done)))
            log.info("%s: %d of %d, %s left", description, done, total, left)

    return advance
