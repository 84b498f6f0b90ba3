r"""GATv2 (Brody, Alon and Yahav, 2022) with its message passing fused into one pass on the CPU.

For an edge j -> i and one head, with l = W_l x and r = W_r x:

    e_ij = a . LeakyReLU(l_j + r_i)      alpha_ij = softmax over j of e_ij
    out_i = sum over j of alpha_ij l_j

torch-geometric writes several edges x heads x channels tensors for this, and keeps them for the
gradient. The kernels here write only the edges x heads weights.
"""

from typing import Any

import numpy as np
import torch
from torch_geometric.nn import GATv2Conv, global_max_pool

from vnfake.jit import kernel

_SLOPE = np.float32(0.2)  # GATv2Conv's default


class FusedGATv2(GATv2Conv):
    """``GATv2Conv`` with the same parameters and results. The edges must hold the self-loops."""

    def __init__(self, inputs: int, outputs: int, heads: int) -> None:
        super().__init__(inputs, outputs // heads, heads, add_self_loops=False)

    def forward(self, x: torch.Tensor, edges: torch.Tensor) -> torch.Tensor:
        return self.attend(x, edges)[0]

    def attend(self, x: torch.Tensor, edges: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The new states, nodes x outputs, and the weights, edges x heads."""
        if x.device.type != "cpu":
            states, (_, weights) = super().forward(x, edges, return_attention_weights=True)
            return states, weights
        states, weights = _Attend.apply(self.lin_l(x), self.lin_r(x), self.att[0], edges)
        return states + self.bias, weights


def max_pool(x: torch.Tensor, owner: torch.Tensor, graphs: int) -> torch.Tensor:
    """Each graph's largest value of each column. ``owner`` gives the graph of each node."""
    if x.device.type != "cpu":
        return global_max_pool(x, owner, graphs)
    return x.gather(0, torch.from_numpy(_largest(graphs, *_arrays(x, owner))))


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        left, right, att, edges = _arrays(*inputs)
        shape = _constant(att.shape)
        weights = torch.from_numpy(_scores(shape, left, right, att, edges)).exp_()
        states = torch.from_numpy(_gather(shape, left, weights.numpy(), edges))
        ctx.shape = shape
        ctx.save_for_backward(*inputs, weights, states)
        ctx.mark_non_differentiable(weights)
        return states, weights

    @staticmethod
    def backward(ctx: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        found = _gradients(ctx.shape, *_arrays(gradients[0], *ctx.saved_tensors))
        return (*map(torch.from_numpy, found), None)


def _arrays(*tensors: torch.Tensor) -> list[np.ndarray]:
    return [tensor.detach().contiguous().numpy() for tensor in tensors]


def _constant(shape: tuple[int, ...]) -> tuple:
    """Sizes as the lengths of tuples, which Numba compiles in, so that inner loops vectorise."""
    return tuple((0,) * size for size in shape)


@kernel
def _scores(
    shape: tuple, left: np.ndarray, right: np.ndarray, att: np.ndarray, edges: np.ndarray
) -> np.ndarray:
    """e_ij less the largest at i, so that its exponential cannot overflow."""
    heads, width = len(shape[0]), len(shape[1])
    scores = np.empty((edges.shape[1], heads), np.float32)
    largest = np.full((len(left), heads), -np.inf, np.float32)
    for edge in range(edges.shape[1]):
        j, i = np.uint64(edges[0, edge]), np.uint64(edges[1, edge])
        for head in range(heads):
            total = np.float32(0)
            for c in range(width):
                joint = left[j, head * width + c] + right[i, head * width + c]
                total += att[head, c] * (joint if joint > 0 else _SLOPE * joint)
            scores[edge, head] = total
            largest[i, head] = max(largest[i, head], total)
    for edge in range(edges.shape[1]):
        for head in range(heads):
            scores[edge, head] -= largest[np.uint64(edges[1, edge]), head]
    return scores


@kernel
def _gather(shape: tuple, left: np.ndarray, weights: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Make each node's weights sum to 1, in place, and take the weighted sums."""
    heads, width = len(shape[0]), len(shape[1])
    totals, states = np.zeros((len(left), heads), np.float32), np.zeros_like(left)
    for edge in range(edges.shape[1]):
        for head in range(heads):
            totals[np.uint64(edges[1, edge]), head] += weights[edge, head]
    for edge in range(edges.shape[1]):
        j, i = np.uint64(edges[0, edge]), np.uint64(edges[1, edge])
        for head in range(heads):
            weights[edge, head] = weight = weights[edge, head] / totals[i, head]
            for c in range(width):
                states[i, head * width + c] += weight * left[j, head * width + c]
    return states


@kernel
def _gradients(
    shape: tuple,
    d_states: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    att: np.ndarray,
    edges: np.ndarray,
    weights: np.ndarray,
    states: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Through the softmax, d e_ij = alpha_ij (d out_i . (l_j - out_i))."""
    heads, width = len(shape[0]), len(shape[1])
    d_left, d_right, d_att = np.zeros_like(left), np.zeros_like(right), np.zeros_like(att)
    for edge in range(edges.shape[1]):
        j, i = np.uint64(edges[0, edge]), np.uint64(edges[1, edge])
        for head in range(heads):
            weight, d_score = weights[edge, head], np.float32(0)
            for c in range(width):
                k = head * width + c
                d_score += d_states[i, k] * (left[j, k] - states[i, k])
            d_score *= weight
            for c in range(width):
                k = head * width + c
                joint = left[j, k] + right[i, k]
                sloped = d_score if joint > 0 else _SLOPE * d_score
                d_att[head, c] += sloped * joint
                d_right[i, k] += sloped * att[head, c]
                d_left[j, k] += sloped * att[head, c] + weight * d_states[i, k]
    return d_left, d_right, d_att


@kernel
def _largest(graphs: int, x: np.ndarray, owner: np.ndarray) -> np.ndarray:
    """Graphs x columns: the node that holds the largest value."""
    best = np.full((graphs, x.shape[1]), -np.inf, np.float32)
    holder = np.zeros((graphs, x.shape[1]), np.int64)
    for node in range(len(x)):
        graph = owner[node]
        for c in range(x.shape[1]):
            if x[node, c] > best[graph, c]:
                best[graph, c], holder[graph, c] = x[node, c], node
    return holder
