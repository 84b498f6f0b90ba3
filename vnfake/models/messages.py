"""What both graph networks need around torch-geometric's message passing."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import torch
from torch_geometric.nn import MessagePassing


@contextmanager
def recording_messages(network: torch.nn.Module) -> Iterator[list[np.ndarray]]:
    """Run a block without gradients, and keep the states that each layer propagates.

    Parameters
    ----------
    network : torch.nn.Module

    Yields
    ------
    list of ndarray of shape (n_nodes, ...)
        Grows by one array for each layer that runs.
    """
    states: list[np.ndarray] = []

    def record(_: MessagePassing, inputs: Any) -> None:
        *_edges, arguments = inputs
        states.append(arguments["x"].cpu().numpy())

    with torch.no_grad(), ExitStack() as hooks:
        for layer in network.modules():
            if isinstance(layer, MessagePassing):
                hooks.enter_context(layer.register_propagate_forward_pre_hook(record))
        yield states


@contextmanager
def sparse_products() -> Iterator[None]:
    """Run a block, or a decorated function, without torch's notices about sparse tensors."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse ", UserWarning)
        yield
