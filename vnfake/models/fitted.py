"""What training gives: plain arrays, which can be stored and can score new articles."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import torch

from vnfake.models.optimization import History
from vnfake.models.propagation import OverGraph, Propagate, attached

LAYERS = 5

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Fitted:
    """``p_fake`` scores the graph's own nodes. ``arrays`` is all that attaching needs.

    ``held_out`` scores labelled nodes as if their labels were hidden, where a model can.
    """

    p_fake: np.ndarray
    history: History = field(default_factory=dict)
    arrays: Arrays = field(default_factory=dict)
    held_out: np.ndarray = field(default_factory=lambda: np.empty(0))


@dataclass(frozen=True)
class Attached:
    """New articles' scores. A model that can explain them splits their log-odds into
    ``influences``, and says what a unit of its feature weights is worth."""

    p_fake: np.ndarray
    influences: Arrays = field(default_factory=dict)
    log_odds_per_unit: float = 0.0


def nest(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def part(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """The inverse of ``nest``."""
    start = f"{prefix}."
    return {name.removeprefix(start): a for name, a in arrays.items() if name.startswith(start)}


def freeze(network: torch.nn.Module, graph: OverGraph, member: int | None = None) -> Arrays:
    """A network's weights, and its last states. ``member`` picks one of several trained at once."""
    one = slice(None) if member is None else slice(member, member + 1)
    weights = {name: value[one].cpu().numpy() for name, value in network.state_dict().items()}
    states = {str(layer): value[:, one].cpu().numpy() for layer, value in graph.states.items()}
    return {"degrees": graph.degrees, **nest("network", weights), **nest("states", states)}


def thaw(
    network: torch.nn.Module, arrays: Arrays, indices: np.ndarray, weights: np.ndarray
) -> Propagate:
    """Load ``freeze``'s weights, and return the propagation into articles with these edges."""
    network.load_state_dict({k: torch.tensor(v) for k, v in part("network", arrays).items()})
    network.eval().requires_grad_(False)
    states = [arrays[f"states.{layer}"] for layer in range(LAYERS)]
    return attached(indices, weights, arrays["degrees"], states)
