"""A short lesson for a trained model: the new items, among a replay of the old ones."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vnfake.fakenewsnet import feedback_store, runs
from vnfake.fakenewsnet.items import Dataset
from vnfake.fakenewsnet.models.detector import Detector, fit_text, losses
from vnfake.fakenewsnet.models.graph_model import Tools
from vnfake.fakenewsnet.splits import copies
from vnfake.store import Label, Workspace

REPLAY = 256  # old items, at most
EPOCHS = 4
RATES = (2e-3, 5e-4)
EMPHASIS = 4  # a new item's weight in the lesson, against a replayed one's
NOISE_IN_LOSS, NOISE_IN_ACCURACY = 0.01, 0.005  # a change within these is not "worse"


@dataclass(frozen=True)
class Standing:
    """How a model does on the validation items. The text model also answers alone."""

    loss: float
    accuracy: float
    text_loss: float


@dataclass(frozen=True)
class Update:
    """``kept`` says whether the updated model took the previous one's place."""

    run: str
    learned: int
    kept: bool = False
    before: Standing | None = None
    after: Standing | None = None


class _Lesson(NamedTuple):
    training: Dataset
    weight: np.ndarray
    is_new: np.ndarray


def update(
    workspace: Workspace,
    file: Path,
    current: feedback_store.WithFeedback,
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
    if not new and not (changed and detector.text):
        return Update(file.stem, 0)

    # What is taught can no longer validate or test, and neither can its copies.
    spent = np.isin(groups, groups[np.isin(ids, list(changed & learned.keys()))])
    held = {side: np.isin(ids, getattr(record, side)) & ~spent for side in ("validation", "test")}
    validation = dataset.subset(np.flatnonzero(held["validation"] & (dataset.classes() >= 0)))
    if not validation.items:
        return Update(file.stem, len(new))
    taught = [replace(i, label=learned[i.id][0]) for i in dataset.items if i.id in learned]
    lesson = _Lesson(
        replace(dataset, items=taught),
        np.array([learned[item.id][1] for item in taught]),
        np.array([item.id in new for item in taught], bool),
    )

    before = after = _standing(detector, validation, tools)
    for candidate in _candidates(detector, lesson, record.seed + record.updates + 1, tools):
        after = _standing(candidate, validation, tools)
        if not _is_worse(after, before):
            record = replace(
                record,
                learned=learned,
                validation=ids[held["validation"]].tolist(),
                test=ids[held["test"]].tolist(),
                stories=sorted({*record.stories, *map(runs.mark, taught)}),
                updates=record.updates + 1,
            )
            runs.save(file, candidate, record)
            return Update(file.stem, len(new | changed), True, before, after)
    return Update(file.stem, len(new | changed), False, before, after)


def _candidates(detector: Detector, lesson: _Lesson, seed: int, tools: Tools) -> Iterator[Detector]:
    """Ever gentler updates. The text model is cheap, so it is fitted again on everything."""
    training, weight, is_new = lesson
    if text := detector.text:
        detector = replace(detector, text=fit_text(training, weight, text.calibration) or text)
    shared = training.sizes() > 0
    if detector.graph and (is_new & shared).any():
        old = np.random.default_rng(seed).permutation(np.flatnonzero(~is_new & shared))
        rows = np.union1d(np.flatnonzero(is_new & shared), old[:REPLAY])
        emphasis = (weight * np.where(is_new, EMPHASIS, 1))[rows]
        for rate in RATES:
            graph = detector.graph.tuned(training.subset(rows), emphasis, EPOCHS, rate, seed, tools)
            yield replace(detector, graph=graph)
    if text:
        yield detector


def _still_there(record: runs.Record, dataset: Dataset) -> runs.Record:
    """The record less the items that a later import dropped, or whose ids it gave to others."""
    stories = set(record.stories)
    same = {item.id for item in dataset.items if runs.mark(item) in stories}
    learned = {id_: lesson for id_, lesson in record.learned.items() if id_ in same}
    return replace(record, learned=learned, validation=[i for i in record.validation if i in same])


def _relabelled(
    record: runs.Record,
    current: feedback_store.WithFeedback,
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
        of_source = not item.label and any(
            feedback_store.is_from(item, source) for source in sources
        )
        if item.id in items or of_source:
            learned.pop(item.id, None)
            if item.label and (item.id in current.item_flags or not is_held):
                learned[item.id] = item.label, 1.0
            elif label := assumed.get(item.id):
                learned[item.id] = label, feedback_store.ASSUMED_WEIGHT
    return learned


def _standing(detector: Detector, validation: Dataset, tools: Tools) -> Standing:
    logits, y = detector.logits(validation, tools), validation.classes()
    loss, text_loss = (float(losses(logit, y).mean()) for logit in (logits.joint, logits.text))
    return Standing(loss, float(np.mean((logits.joint > 0) == y)), text_loss)


def _is_worse(after: Standing, before: Standing) -> bool:
    rise = max(after.loss - before.loss, after.text_loss - before.text_loss)
    return rise > NOISE_IN_LOSS or before.accuracy - after.accuracy > NOISE_IN_ACCURACY
