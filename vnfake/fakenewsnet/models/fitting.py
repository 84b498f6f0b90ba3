"""Training one network on a forest."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from vnfake.fakenewsnet.models.forest import Forest
from vnfake.fakenewsnet.models.networks import Network, Recipe
from vnfake.models.optimization import History, Readings, optimize

PATIENCE = 10


class Examples(NamedTuple):
    """Trees with their classes and their weights in the loss, all on one device."""

    forest: Forest
    y: torch.Tensor
    weight: torch.Tensor


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed torch for the block, and leave the caller's generators as they were."""
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        yield


def logits(network: Network, forest: Forest) -> torch.Tensor:
    with torch.no_grad():
        return torch.cat([network(block) for block in forest.blocks()])


def batch_size(recipe: Recipe, trees: int) -> int:
    return 128 if recipe.plain else min(max(trees // 32, 16), 128)


def fit(
    network: Network, recipe: Recipe, training: Examples, validation: Examples | None
) -> History:
    """The paper's recipe stops early. The others follow one cycle of the learning rate to its end,
    because a few dozen validation items are too few to tell when to stop.
    """
    size = batch_size(recipe, len(training.y))
    decay = 0 if recipe.plain else 0.01
    optimizer = torch.optim.AdamW(network.parameters(), recipe.rate, weight_decay=decay, fused=True)
    steps = recipe.epochs * math.ceil(len(training.y) / size)
    cycle = None
    if not recipe.plain:
        cycle = torch.optim.lr_scheduler.OneCycleLR(
            optimizer, recipe.rate, max(steps, 10) + 1, pct_start=0.15
        )

    def batches() -> Iterator[tuple[torch.Tensor, Readings]]:
        for trees in torch.randperm(len(training.y), device=training.y.device).split(size):
            yield _judge(network(training.forest[trees]), training.y[trees], training.weight[trees])
            if cycle:
                cycle.step()

    def validate() -> Readings:
        assert validation
        loss, readings = _judge(logits(network, validation.forest), validation.y, validation.weight)
        return {"loss": loss.item(), **readings}

    return optimize(
        network,
        optimizer,
        batches,
        recipe.epochs,
        validate=validate if validation else None,
        patience=PATIENCE if recipe.plain else None,
    )


def inherit(network: Network, names: list[str], donor: Network, donor_names: list[str]) -> None:
    """Copy the donor's weights. A feature that the donor never saw keeps its fresh ones."""
    position = {name: n for n, name in enumerate(donor_names)}
    mine = [n for n, name in enumerate(names) if name in position]
    theirs = [position[names[n]] for n in mine]
    own = network.state_dict()
    for name, value in donor.state_dict().items():
        if name in network.READS_FEATURES:
            own[name][:, mine] = value[:, theirs].to(own[name].device)
        else:
            own[name].copy_(value)


def _judge(
    logit: torch.Tensor, y: torch.Tensor, weight: torch.Tensor
) -> tuple[torch.Tensor, Readings]:
    called = (logit > 0).float()
    f1 = 2 * (called @ y) / (called.sum() + y.sum()).clamp(min=1)
    return binary_cross_entropy_with_logits(logit, y, weight), {"F1": f1.item()}
