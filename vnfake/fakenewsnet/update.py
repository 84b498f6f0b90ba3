"""A short lesson for a trained model: the new items, among a replay of the old ones."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vnfake.fakenewsnet import ledger, runs
from vnfake.fakenewsnet.items import Dataset
from vnfake.fakenewsnet.models.detector import Detector, fit_text, losses
from vnfake.fakenewsnet.models.graph_model import Tools
from vnfake.fakenewsnet.splits import copies
from vnfake.store import Label, Workspace

REPLAY = 256  # old items, at most
EPOCHS = 4
RATES = (2e-3, 5e-4, 0)  # tried in turn; at 0 only the text model learns
EMPHASIS = 4  # a new item's weight in the lesson, against a replayed one's
NOISE_IN_LOSS, NOISE_IN_ACCURACY = 0.01, 0.005  # a change within these is not "worse"


class Standing(NamedTuple):
    loss: float
    accuracy: float


@dataclass(frozen=True)
class Update:
    """``kept`` says whether the updated model took the previous one's place."""

    run: str
    learned: int
    replayed: int = 0
    kept: bool = False
    loss_before: float | None = None
    loss_after: float | None = None
    accuracy_before: float | None = None
    accuracy_after: float | None = None


def update(
    workspace: Workspace,
    file: Path,
    current: ledger.Current,
    items: Collection[str],
    sources: Collection[str],
    grown: Collection[str],
    device: str,
) -> Update:
    """Teach the run in ``file`` the flags just set on ``items`` and ``sources``, and the new
    shares of the items in ``grown``. The file changes only if validation is no worse.
    """
    detector, record = runs.load(file)
    dataset, tools = current.dataset, runs.tools(workspace, device)
    ids, groups = np.array([item.id for item in dataset.items]), copies(dataset.items)
    record = _still_there(record, dataset)
    learned = _relabelled(record, current, items, sources, groups)
    changed = {
        id_ for id_ in {*learned, *record.learned} if learned.get(id_) != record.learned.get(id_)
    }
    new = (changed | {*items} | {*grown}) & learned.keys()
    if not new and not changed:
        return Update(file.stem, 0)

    # What is taught can no longer validate or test, and neither can its copies.
    spent = np.isin(groups, groups[np.isin(ids, list(changed & learned.keys()))])
    held = {side: np.isin(ids, getattr(record, side)) & ~spent for side in ("validation", "test")}
    validation = dataset.only(np.flatnonzero(held["validation"] & (dataset.classes() >= 0)))
    if not validation.items:
        return Update(file.stem, len(new))
    training = replace(
        dataset,
        items=[replace(i, label=learned[i.id][0]) for i in dataset.items if i.id in learned],
    )
    weight = np.array([learned[item.id][1] for item in training.items])
    is_new = np.array([item.id in new for item in training.items], bool)
    seed = record.seed + record.updates + 1
    old = np.random.default_rng(seed).permutation(np.flatnonzero(~is_new & (training.sizes() > 0)))
    lesson = np.union1d(np.flatnonzero(is_new & (training.sizes() > 0)), old[:REPLAY])

    before = after = _standing(detector, validation, tools)
    text = detector.text and (
        fit_text(training, weight, detector.text.calibration) or detector.text
    )
    tunable = detector.graph and is_new[lesson].any()
    for rate in RATES[: 2 + bool(text and changed)] if tunable else RATES[2:]:
        graph = detector.graph
        if graph and rate:
            emphasis = (weight * np.where(is_new, EMPHASIS, 1))[lesson]
            graph = graph.tuned(training.only(lesson), emphasis, EPOCHS, rate, seed, tools)
        after = _standing(candidate := replace(detector, graph=graph, text=text), validation, tools)
        if kept := not _is_worse(after, before):
            stories = {*record.stories, *map(runs.mark, training.items)}
            record = replace(
                record,
                learned=learned,
                validation=ids[held["validation"]].tolist(),
                test=ids[held["test"]].tolist(),
                stories=sorted(stories),
                updates=record.updates + 1,
            )
            runs.save(file, candidate, record)
            break
    replayed = len(training.items) - len(new) if text else len(old[:REPLAY])
    return Update(
        file.stem,
        len(new | changed),
        replayed,
        kept,
        before.loss,
        after.loss,
        before.accuracy,
        after.accuracy,
    )


def _still_there(record: runs.Record, dataset: Dataset) -> runs.Record:
    """The record less the items that a later import dropped, or whose ids it gave to others."""
    stories = set(record.stories)
    same = {item.id for item in dataset.items if runs.mark(item) in stories}
    learned = {id_: lesson for id_, lesson in record.learned.items() if id_ in same}
    return replace(record, learned=learned, validation=[i for i in record.validation if i in same])


def _relabelled(
    record: runs.Record,
    current: ledger.Current,
    items: Collection[str],
    sources: Collection[str],
    groups: np.ndarray,
) -> dict[str, tuple[Label, float]]:
    """What the run has learned, with this feedback. Feedback that it refused before stays out."""
    dataset = current.dataset
    held_out = np.isin([item.id for item in dataset.items], record.validation + record.test)
    assumed = {i.id: i.label for i in current.assumed(~np.isin(groups, groups[held_out]))}
    learned = dict(record.learned)
    for item, is_held in zip(dataset.items, held_out, strict=True):
        of_source = not item.label and any(ledger.is_from(item, source) for source in sources)
        if item.id in items or of_source:
            learned.pop(item.id, None)
            if item.label and (item.id in current.item_flags or not is_held):
                learned[item.id] = item.label, 1.0
            elif label := assumed.get(item.id):
                learned[item.id] = label, ledger.ASSUMED_WEIGHT
    return learned


def _standing(detector: Detector, validation: Dataset, tools: Tools) -> Standing:
    logit, y = detector.logits(validation, tools).joint, validation.classes()
    return Standing(float(losses(logit, y).mean()), float(np.mean((logit > 0) == y)))


def _is_worse(after: Standing, before: Standing) -> bool:
    return (
        after.loss > before.loss + NOISE_IN_LOSS
        or after.accuracy < before.accuracy - NOISE_IN_ACCURACY
    )
