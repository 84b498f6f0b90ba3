"""How compiled kernels are declared."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba

_F = TypeVar("_F", bound=Callable[..., Any])


def kernel(function: _F) -> _F:
    """Compile on first use, keep the result on disk, and run without the interpreter lock.

    Sums may be reordered so that they vectorise; infinities and NaNs keep their meaning.
    Write plain loops: a slice assignment or a NumPy sort adds seconds to a user's first run.
    """
    flags = {"reassoc", "contract", "nsz", "arcp"}
    compiled = numba.njit(nogil=True, fastmath=flags, error_model="numpy", no_cfunc_wrapper=True)(
        function
    )
    with suppress(RuntimeError):  # neither the package nor the home folder can be written to
        compiled.enable_caching()
    return compiled
