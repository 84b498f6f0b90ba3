"""Choosing between the CPU and a GPU."""

import torch

from vnfake.errors import VnfakeError


def pick_device(name: str = "auto") -> torch.device:
    """``auto`` is CUDA when it is present."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cuda" and not torch.cuda.is_available():
        raise VnfakeError("torch finds no CUDA device. Use --device cpu, or install a CUDA build.")
    return torch.device(name)
