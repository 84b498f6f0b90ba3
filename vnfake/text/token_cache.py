"""A cache for functions of one token, which run once for every word of a corpus."""

from collections.abc import Callable

MOST_TOKENS = 2**17


def token_cache(function: Callable[[str], str]) -> Callable[[str], str]:
    """Like ``lru_cache``, but a hit is a plain dict lookup, which takes about half the time."""

    class Results(dict[str, str]):
        def __missing__(self, token: str) -> str:
            if len(self) >= MOST_TOKENS:
                self.clear()
            self[token] = result = function(token)
            return result

    return Results().__getitem__
