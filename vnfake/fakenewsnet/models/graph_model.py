"""A few networks of one recipe, with the inputs that they were trained on."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from sklearn.utils.class_weight import compute_sample_weight

from vnfake.fakenewsnet.items import Dataset
from vnfake.fakenewsnet.models import fitting
from vnfake.fakenewsnet.models.inputs import Encode, Inputs
from vnfake.fakenewsnet.models.networks import RECIPES, Network
from vnfake.models.optimization import History


class Tools(NamedTuple):
    """Where networks run, how texts become vectors, and the encoder for a new model."""

    device: torch.device
    encode: Encode
    encoder: str | None = None


@dataclass(frozen=True)
class GraphModel:
    """Every item given to it must have a share. The networks rest on the CPU between calls."""

    recipe: str
    inputs: Inputs
    networks: list[Network]

    @classmethod
    def fit(
        cls,
        name: str,
        training: Dataset,
        weight: np.ndarray,
        validation: Dataset | None,
        seed: int,
        tools: Tools,
        donor: Self | None = None,
    ) -> tuple[Self, History]:
        """The model, and its networks' mean curves."""
        recipe = RECIPES[name]
        inputs = Inputs.fit(training, recipe.plain, tools.encoder, tools.encode)
        members = recipe.members(len(training.items))
        with fitting.seeded(seed):
            model = cls(name, inputs, [recipe.build(len(inputs.names)) for _ in range(members)])
            if donor:
                for network, given in zip(model.networks, cycle(donor.networks)):
                    fitting.inherit(network, inputs.names, given, donor.inputs.names)
            examples = model._examples(training, weight, tools)
            checks = model._examples(validation, 1, tools) if validation else None
            curves = []
            for network in model.networks:
                curves.append(fitting.fit(network.to(tools.device), recipe, examples, checks))
                network.cpu()
        return model, {key: np.mean([c[key] for c in curves], axis=0).tolist() for key in curves[0]}

    def tuned(
        self, lesson: Dataset, weight: np.ndarray, epochs: int, rate: float, seed: int, tools: Tools
    ) -> Self:
        """A copy that has trained a little further."""
        recipe = replace(RECIPES[self.recipe], plain=False, epochs=epochs, rate=rate)
        networks, examples = copy.deepcopy(self.networks), self._examples(lesson, weight, tools)
        with fitting.seeded(seed):
            for network in networks:
                fitting.fit(network.to(tools.device), recipe, examples, None)
                network.cpu()
        return replace(self, networks=networks)

    def logits(self, dataset: Dataset, tools: Tools) -> np.ndarray:
        forest = self.inputs.forest(dataset, tools.encode).to(tools.device)
        each = [fitting.logits(copy.deepcopy(n).to(tools.device), forest) for n in self.networks]
        return torch.stack(each).mean(dim=0).cpu().double().numpy()

    def attention(self, dataset: Dataset, tools: Tools) -> list[np.ndarray]:
        """For each item, the part of the attention that each of its shares gets."""
        found = []
        for block in self.inputs.forest(dataset, tools.encode).blocks():
            with torch.no_grad():
                total = torch.stack([network.attention(block) for network in self.networks]).sum(0)
            shares = (tree[1:].double().numpy() for tree in total.split(block.sizes.tolist()))
            found += [own / max(own.sum(), 1e-30) for own in shares]
        return found

    def pack(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        header, arrays = self.inputs.pack()
        weights = torch.nn.ModuleList(self.networks).state_dict()
        arrays |= {f"network.{name}": value.numpy() for name, value in weights.items()}
        return {"recipe": self.recipe, "members": len(self.networks), "inputs": header}, arrays

    @classmethod
    def unpack(cls, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        inputs, recipe = Inputs.unpack(header["inputs"], arrays), RECIPES[header["recipe"]]
        if not 1 <= header["members"] <= recipe.most_members:
            raise ValueError(f"it claims {header['members']} networks")
        with fitting.seeded(0):
            networks = [recipe.build(len(inputs.names)) for _ in range(header["members"])]
        together = torch.nn.ModuleList(networks).eval()
        names = together.state_dict()
        together.load_state_dict({n: torch.from_numpy(arrays[f"network.{n}"]) for n in names})
        return cls(header["recipe"], inputs, networks)

    def _examples(
        self, dataset: Dataset, weight: np.ndarray | float, tools: Tools
    ) -> fitting.Examples:
        y = dataset.classes()
        balance = np.ones(len(y)) if self.inputs.plain else compute_sample_weight("balanced", y)
        tensors = (
            torch.tensor(v, dtype=torch.float32).to(tools.device) for v in (y, balance * weight)
        )
        return fitting.Examples(
            self.inputs.forest(dataset, tools.encode).to(tools.device), *tensors
        )
