"""Many trees as a few flat tensors, which stay on the device and are cut into batches there."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import torch

NODES_AT_ONCE = 16_384  # when scoring


@dataclass(frozen=True)
class Forest:
    """Each tree's nodes are consecutive, and its root comes first.

    ``x`` is nodes x features. ``up`` is the step from a node to its parent, 0 at a root, so it
    holds in any batch. ``sizes`` counts each tree's nodes.
    """

    x: torch.Tensor
    up: torch.Tensor
    sizes: torch.Tensor

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def roots(self) -> torch.Tensor:
        return self.sizes.cumsum(0) - self.sizes

    @cached_property
    def owner(self) -> torch.Tensor:
        """The tree of each node."""
        return torch.repeat_interleave(self.sizes)

    @cached_property
    def edges(self) -> torch.Tensor:
        """2 x edges, from source to target: every link upwards, then downwards, then self-loops."""
        nodes = torch.arange(len(self.up), device=self.up.device)
        child = nodes[self.up != 0]
        parent = child + self.up[child]
        return torch.stack([torch.cat([child, parent, nodes]), torch.cat([parent, child, nodes])])

    def __getitem__(self, trees: torch.Tensor) -> Self:
        sizes = self.sizes[trees]
        shift = torch.repeat_interleave(self.roots[trees] - (sizes.cumsum(0) - sizes), sizes)
        nodes = shift + torch.arange(len(shift), device=shift.device)
        return type(self)(self.x.index_select(0, nodes), self.up[nodes], sizes)

    def blocks(self) -> Iterator[Self]:
        """All the trees in order, a bounded number of nodes at a time."""
        counts = torch.unique_consecutive(self.roots // NODES_AT_ONCE, return_counts=True)[1]
        for trees in torch.arange(len(self), device=self.up.device).split(counts.tolist()):
            yield self[trees]

    def to(self, device: torch.device) -> Self:
        return type(self)(self.x.to(device), self.up.to(device), self.sizes.to(device))
