"""Choosing between the CPU and a GPU, and using a GPU safely. Only a call loads torch."""

import inspect
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from typing import ParamSpec, TypeVar

from vnfake.errors import VnfakeError

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

log = logging.getLogger(__name__)
_warn_once = cache(log.warning)


def device_name(name: str = "auto", *, is_large: bool = True) -> str:
    """Return ``cpu`` or ``cuda``. ``cpu`` never touches CUDA.

    ``auto`` is CUDA where it works, if the job ``is_large`` enough to gain from it.
    """
    if name not in ("auto", "cpu", "cuda"):
        raise ValueError(f"device must be 'auto', 'cpu' or 'cuda', not {name!r}")
    if name == "cpu" or (name == "auto" and not is_large):
        return "cpu"
    import torch

    if not torch.cuda.is_available():
        if name == "cuda":
            raise VnfakeError(
                "torch finds no CUDA device. Use --device cpu, or install a CUDA build."
            )
        return "cpu"
    if not (fault := _card_fault()):
        return "cuda"
    if name == "cuda":
        raise VnfakeError(
            f"torch cannot compute on this GPU: {fault} Use --device cpu, or install a build of "
            "torch that supports the card."
        )
    _warn_once(f"torch cannot compute on this GPU, so the CPU is used: {fault}")
    return "cpu"


def require_device(name: str) -> None:
    """Refuse, before any work, a device that was asked for by name and cannot be had."""
    device_name(name, is_large=False)


@cache
def _card_fault() -> str | None:
    """What goes wrong with one small operation, as when torch has no kernels for the card."""
    import torch

    try:
        ones = torch.ones(2, 2, device="cuda")
        (ones @ ones).sum().item()
    except (RuntimeError, AssertionError) as error:
        return first_line(error)
    return None


def first_line(error: Exception) -> str:
    """The gist of one of torch's errors, without its advice on debugging."""
    return str(error).strip().partition("\n")[0]


def falls_back_to_cpu(job: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Run ``job`` again with ``device="cpu"`` if the GPU runs out of memory.

    The job must be safe to start again at any point.
    """

    @wraps(job)
    def run(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        try:
            return job(*args, **kwargs)
        except RuntimeError as error:
            import torch

            if not isinstance(error, torch.OutOfMemoryError):
                raise
        log.warning("The GPU ran out of memory, so the work goes on on the CPU.")
        torch.cuda.empty_cache()
        again = inspect.signature(job).bind(*args, **kwargs)
        again.arguments["device"] = "cpu"
        return job(*again.args, **again.kwargs)

    return run


@contextmanager
def full_precision() -> Iterator[None]:
    """Multiply float32 matrices in float32 for the block, even where TF32 has been allowed."""
    import torch

    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("highest")
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(before)


@contextmanager
def seeded(seed: int, device: str = "cpu") -> Iterator[None]:
    """Seed torch's generators for the block, and then put the caller's back."""
    import torch

    cards = [] if device == "cpu" else [torch.cuda.current_device()]
    with torch.random.fork_rng(devices=cards):
        torch.default_generator.manual_seed(seed)
        if cards:
            torch.cuda.manual_seed(seed)
        yield
