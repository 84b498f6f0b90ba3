"""A cache for functions of one token, which run once for every word of a corpus."""

from collections.abc import Callable
from typing import TypeVar

MOST_TOKENS = 2**17

_Result = TypeVar("_Result")


def token_cache(function: Callable[[str], _Result]) -> Callable[[str], _Result]:
    """Like ``lru_cache``, but a hit is a plain dict lookup, which takes about half the time."""

    class Results(dict[str, _Result]):
        def __missing__(self, token: str) -> _Result:
            if len(self) >= MOST_TOKENS:
                self.clear()
            self[token] = result = function(token)
            return result

    return Results().__getitem__
