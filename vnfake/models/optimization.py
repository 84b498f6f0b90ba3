"""The training loop of every network in vnfake."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from statistics import fmean

import torch

from vnfake.errors import VnfakeError
from vnfake.progress import track

Readings = Mapping[str, float]
History = dict[str, list[float]]  # a value for each epoch, under names such as "training loss"


def optimize(
    network: torch.nn.Module,
    optimizer: torch.optim.Optimizer,
    batches: Callable[[], Iterable[tuple[torch.Tensor, Readings]]],
    epochs: int,
    *,
    validate: Callable[[], Readings] | None = None,
    patience: int | None = None,
) -> History:
    """Take one step for each ``(loss, readings)`` that ``batches`` yields, epoch after epoch.

    Parameters
    ----------
    network : torch.nn.Module
        It is left in evaluation mode.
    optimizer : torch.optim.Optimizer
    batches : callable
        Runs one epoch's forward passes. Readings are named figures, such as accuracy.
    epochs : int
    validate : callable, optional
        Runs after each epoch, without gradients. Its readings include ``loss``.
    patience : int, optional
        Stop after this many epochs with no better validation loss, and put the best weights back.

    Returns
    -------
    History
    """
    history: History = defaultdict(list)
    best_loss, best_epoch, best_weights = float("inf"), 0, None
    with track("Training", epochs) as advance:
        for epoch in range(epochs):
            network.train()
            for name, value in _epoch(optimizer, batches()).items():
                history[f"training {name}"].append(value)
            advance(1)
            if validate is None:
                continue
            network.eval()
            with torch.no_grad():
                readings = validate()
            for name, value in readings.items():
                history[f"validation {name}"].append(value)
            if patience is None:
                continue
            if readings["loss"] < best_loss:
                best_loss, best_epoch = readings["loss"], epoch
                best_weights = copy.deepcopy(network.state_dict())
            elif epoch - best_epoch >= patience:
                break
    if best_weights:
        network.load_state_dict(best_weights)
    network.eval()
    return dict(history)


def _epoch(
    optimizer: torch.optim.Optimizer, batches: Iterable[tuple[torch.Tensor, Readings]]
) -> Readings:
    seen = defaultdict(list)
    for loss, readings in batches:
        if not loss.isfinite():
            raise VnfakeError(
                "The training loss is not finite. Check the features for huge values."
            )
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        for name, value in {"loss": loss.item(), **readings}.items():
            seen[name].append(value)
    return {name: fmean(values) for name, values in seen.items()}
