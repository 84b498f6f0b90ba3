"""Training many seeds of a network of ``GCNConv`` layers at once, without changing its code.

Â acts on each channel alone, so several networks can lie side by side in one wide network that
shares each sparse product. Only the linear maps and dropout have to tell its members apart. On a
small graph this is several times faster than a loop, or than ``torch.vmap``.
"""

import math
from collections.abc import Callable, Sequence
from threading import Lock
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import GCNConv

from vnfake.device import seeded
from vnfake.models.products import SymmetricProduct

NARROW = 16  # an output with at most this many columns in all comes quicker from one product
BYTE_VALUES, BYTES_PER_DRAW = 256, 8

_SEEDING = Lock()  # all threads draw first weights from torch's one generator


def side_by_side(build: Callable[[], nn.Module], seeds: Sequence[int]) -> nn.Module:
    """Join one network for each seed into a wide one.

    Parameters
    ----------
    build : callable
        Makes a network of ``GCNConv`` and ``Dropout`` modules, with element-wise steps between.
    seeds : sequence of int
        A member's first weights and its dropout depend on its seed alone.

    Returns
    -------
    torch.nn.Module
        Takes the same input as one member, always with one undirected graph as a sparse CSR
        tensor. It returns shape (n_nodes, n_seeds * n_out).
    """
    members = []
    for seed in seeds:
        with _SEEDING, seeded(seed):
            members.append(build())
    wide = members[0]
    for name, layer in list(wide.named_children()):
        alike = [getattr(member, name) for member in members]
        if isinstance(layer, GCNConv):
            layer.lin = _SeparateLinear(torch.stack([conv.lin.weight.T for conv in alike]))
            layer.bias = nn.Parameter(torch.cat([conv.bias for conv in alike]))
            layer.message_and_aggregate = SymmetricProduct.apply
        elif isinstance(layer, nn.Dropout):
            setattr(wide, name, _SeparateDropout(layer.p, seeds))
    return wide


def layer_parameters(wide: nn.Module, member: int) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Take one member's parameters out of a wide network.

    Parameters
    ----------
    wide : torch.nn.Module
        From ``side_by_side``.
    member : int
        The position of its seed.

    Returns
    -------
    weights : list of ndarray of shape (n_in, n_out)
    biases : list of ndarray of shape (n_out,)
    """
    convs = [layer for layer in wide.children() if isinstance(layer, GCNConv)]
    weights = [conv.lin.weight[member] for conv in convs]
    biases = [conv.bias.view(-1, conv.out_channels)[member] for conv in convs]
    return [w.numpy(force=True) for w in weights], [b.numpy(force=True) for b in biases]


class _SeparateProduct(torch.autograd.Function):
    """Each member's columns times its own matrix, without the copies that ``einsum`` makes."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(x, weight)
        return _times_each(x, weight)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        x, weight = ctx.saved_tensors
        of_weight = _by_member(x, len(weight)).mT @ _by_member(gradient, len(weight))
        return _times_each(gradient, weight.mT), of_weight


def _times_each(x: Tensor, weight: Tensor) -> Tensor:
    members, _, width = weight.shape
    product = x.new_empty(len(x), members * width)
    torch.bmm(_by_member(x, members), weight, out=_by_member(product, members))
    return product


def _by_member(x: Tensor, members: int) -> Tensor:
    """View shape (n_nodes, n_members * width) as (n_members, n_nodes, width)."""
    return x.unflatten(1, (members, -1)).transpose(0, 1)


class _SeparateLinear(nn.Module):
    """A matrix for each member. An input of one member's width goes to all of them."""

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.weight = nn.Parameter(weight)  # members x in x out

    def forward(self, x: Tensor) -> Tensor:
        members, n_in, n_out = self.weight.shape
        if x.shape[1] == n_in:
            return x @ self.weight.transpose(0, 1).flatten(1)
        if members * n_out <= NARROW:
            return x @ torch.block_diag(*self.weight)
        return _SeparateProduct.apply(x, self.weight)


class _SeparateDropout(nn.Module):
    """Dropout in which each member's mask comes from its own seed, the same on any device.

    Each unit draws one random byte, so ``rate`` is rounded to a multiple of 1/256.
    """

    def __init__(self, rate: float, seeds: Sequence[int]) -> None:
        super().__init__()
        self.least_kept = round(rate * BYTE_VALUES)
        self.seeds, self.streams = seeds, {seed: np.random.PCG64(seed) for seed in seeds}

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return x
        count, drawn = x.numel() // len(self.seeds), {}
        for seed, stream in self.streams.items():
            raw = stream.random_raw(math.ceil(count / BYTES_PER_DRAW))
            drawn[seed] = raw.view(np.uint8)[:count].reshape(len(x), -1)
        joined = np.hstack([drawn[seed] for seed in self.seeds])
        kept = torch.from_numpy(joined).to(x.device).ge_(self.least_kept)
        return x * kept.to(x.dtype).mul_(BYTE_VALUES / (BYTE_VALUES - self.least_kept))
