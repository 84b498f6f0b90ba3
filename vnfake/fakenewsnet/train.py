"""``train``: fit a detector, test it once, and keep it."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.special import expit

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet import feedback_store, runs
from vnfake.fakenewsnet.items import Dataset
from vnfake.fakenewsnet.models.detector import Detector
from vnfake.fakenewsnet.models.graph_model import GraphModel
from vnfake.fakenewsnet.splits import copies, split
from vnfake.fakenewsnet.storage import DatasetStore, mark_latest
from vnfake.store import Workspace
from vnfake.training import figures
from vnfake.training.metrics import Scores, score


@dataclass(frozen=True)
class Trained:
    """``overlap`` counts test items that have a copy among those seen, here or by a donor.

    ``shares_only`` and ``text_only`` score each part on the test items that it can judge.
    """

    dataset: str
    run: str
    model: str
    seed: int
    device: str
    split: str
    training_items: int
    overlap: int
    epochs: int
    inherited_features: int | None
    validation: Scores
    test: Scores
    shares_only: Scores | None
    text_only: Scores | None
    file: Path
    curves: Path | None


def train(
    workspace: Workspace,
    *,
    data: str | None = None,
    model: str | None = None,
    seed: int = 0,
    name: str | None = None,
    init_from: str | None = None,
    encoder: str | None = runs.ENCODER,
    device: str = "auto",
) -> Trained:
    """``init_from`` is a data set's name, ``NAME/RUN``, or a model's file."""
    store, tools = DatasetStore.find(workspace, data), runs.tools(workspace, device, encoder)
    donor, inherited = _donor(workspace, init_from, model) if init_from else (None, [])
    model = donor.recipe if donor else model or "gatv2"
    version, current = store.version(), feedback_store.load(store)
    dataset, groups = current.dataset, copies(current.dataset.items)
    sides = split(dataset, groups, seed, current.item_flags)
    validation, test = dataset.subset(sides.validation), dataset.subset(sides.test)
    held_out = np.isin(groups, groups[np.union1d(sides.validation, sides.test)])
    assumed = current.assumed(~held_out)
    training = replace(dataset, items=dataset.subset(sides.train).items + assumed)
    weight = np.repeat([1, feedback_store.ASSUMED_WEIGHT], [len(sides.train), len(assumed)])
    if donor and not training.sizes().any():
        raise VnfakeError(f"{dataset.name} has no shares, so it has no use for --init-from.")

    detector, history = Detector.fit(model, training, weight, validation, seed, tools, donor=donor)

    stories = sorted({*inherited, *map(runs.mark, training.items + validation.items)})
    checked, tested = ([item.id for item in side.items] for side in (validation, test))
    learned = runs.lessons(training, weight.tolist())
    record = runs.Record(model, seed, tools.device.type, version, learned, checked, tested, stories)
    file = store.run_file(name or model)
    with store.lock():
        runs.save(file, detector, record)
        mark_latest(file)
    curves = file.with_suffix(".png")
    curves.unlink(missing_ok=True)
    if history:
        figures.save(figures.training_curves(history), curves)

    logits = detector.logits(test, tools)
    leaked = np.isin(groups[sides.test], groups[sides.seen])
    leaked |= np.isin([runs.mark(item) for item in test.items], stories)
    common = donor and detector.graph and {*donor.inputs.names} & {*detector.graph.inputs.names}
    return Trained(
        dataset=dataset.name,
        run=file.stem,
        model=model if detector.graph else "text",
        seed=seed,
        device=tools.device.type,
        split="given" if sides.given else "random",
        training_items=len(training.items),
        overlap=int(leaked.sum()),
        epochs=len(history.get("training loss", ())),
        inherited_features=len(common) if common else None,
        validation=score(validation.classes(), detector.logits(validation, tools).p_fake),
        test=score(test.classes(), logits.p_fake),
        shares_only=_part(test, logits.graph),
        text_only=_part(test, logits.text),
        file=file,
        curves=curves if history else None,
    )


def _part(test: Dataset, logit: np.ndarray) -> Scores | None:
    judged = ~np.isnan(logit)
    return score(test.classes()[judged], expit(logit[judged])) if judged.any() else None


def _donor(workspace: Workspace, source: str, model: str | None) -> tuple[GraphModel, list[str]]:
    if (file := Path(source).expanduser()).suffix != ".npz":
        data, _, run = source.partition("/")
        file = DatasetStore.find(workspace, data).find_run(run or None)
    detector, record = runs.load(file)
    if not detector.graph:
        raise VnfakeError(f"{source} was trained without shares, so it has no network to pass on.")
    if model not in (None, record.model):
        raise VnfakeError(f"{source} is a {record.model} model, not {model}. Drop --model.")
    return detector.graph, record.stories
