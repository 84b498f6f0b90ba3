"""``predict``: the paper's recommender, which picks the model that an item is ready for."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet import feedback_store, readers, runs
from vnfake.fakenewsnet.items import Dataset, Item
from vnfake.fakenewsnet.models.base import Runtime
from vnfake.fakenewsnet.models.detector import Detector
from vnfake.fakenewsnet.readers.assembly import source_of
from vnfake.fakenewsnet.readers.columns import TableOptions
from vnfake.fakenewsnet.readers.reporting import log_remarks, new_report
from vnfake.fakenewsnet.storage import TRAIN, DatasetStore
from vnfake.store import Label, Workspace
from vnfake.text.normalize import tidy

FRESH_SECONDS = 3600  # for so long an item counts as just published
SOURCE_LOG_ODDS = 2.0  # what a flag on its source adds to an item, or takes from it
UNSURE_LOG_ODDS = 0.4  # between about 0.4 and 0.6

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Sharer:
    """``attention`` is this share's part of the item's; ``delay`` is seconds after the first."""

    user: str | None
    share_id: str | None
    delay: float | None
    attention: float


@dataclass(frozen=True, slots=True)
class Prediction:
    """``model`` is ``graph`` or ``text``; it and ``p_fake`` are None if neither could judge."""

    id: str
    title: str
    verdict: str
    p_fake: float | None
    model: str | None
    reason: str
    shares: int
    sharers: list[Sharer]


def predict(
    workspace: Workspace,
    inputs: Sequence[str] = (),
    *,
    title: str = "",
    text: str = "",
    source: str = "",
    data: str | None = None,
    run: str | None = None,
    min_shares: int = 5,
    top: int = 5,
    month_first: bool = False,
) -> list[Prediction]:
    """Judge ``inputs``: ids of imported items, or paths as ``import`` takes them.

    With none, and no title or text: the unlabelled items or, failing any, the test items.
    """
    store = DatasetStore.find(workspace, data)
    file, current = store.find_run(run), feedback_store.load(store)
    detector, record = runs.load(file, Runtime.of(workspace, "cpu"))
    log.info("Run %s of %s answers.", file.stem, store.name)
    if record.data != store.version():
        log.warning("The data has changed since this run. `%s` would learn from it.", TRAIN)

    asked = _asked(current.dataset, inputs, month_first) if inputs else []
    if title or text:
        asked.append(Dataset("", [Item("text", tidy(title), tidy(text), source=source_of(source))]))
    elif not inputs:
        if not (chosen := current.dataset.classes() < 0).any():
            log.info("Every item has a label, so these are the test items.")
            chosen = np.isin(current.dataset.ids(), record.test)
        asked = [current.dataset.subset(chosen)]
    columns = detector.graph_.features_.columns if detector.graph_ else []
    items = [item for part in asked for item in part.with_columns(columns).items]
    dataset = Dataset("", items, columns)

    routes = [route(detector, item, min_shares) for item in dataset.items]
    by_graph = np.array([model == "graph" for model, _ in routes], bool)
    log_odds, attention = detector.log_odds(dataset, by_graph).joint, {}
    if detector.graph_ and record.model in ("gatv2", "paper") and top and by_graph.any():
        rows = np.flatnonzero(by_graph)
        attention = dict(zip(rows, detector.graph_.attention(dataset.subset(rows)), strict=True))
    flagged = {
        (i.id, runs.story_hash(i)): i.label
        for i in current.dataset.items
        if i.id in current.item_flags
    }
    return [
        _prediction(
            item,
            log_odds[n],
            *routes[n],
            flagged.get((item.id, runs.story_hash(item))),
            current.flag_of_source(item),
            _sharers(item, attention[n], top) if n in attention else [],
        )
        for n, item in enumerate(dataset.items)
    ]


def route(detector: Detector, item: Item, min_shares: int) -> tuple[str | None, str]:
    """Which model should judge ``item``, and why."""
    size, began = len(item.shares), item.published or item.date
    shares = f"{size:,} share{'' if size == 1 else 's'}"
    has_text = detector.text_ is not None and item.has_words
    if not detector.graph_:
        why = "the run was trained without shares"
    elif not size:
        why = "no shares"
    elif lacking := detector.graph_.features_.lacks(item):
        why = f"its shares lack the {' and '.join(lacking)} that the graph model was trained on"
    elif has_text and size < min_shares:
        why = f"only {shares}"
    elif has_text and began is not None and 0 <= time.time() - began < FRESH_SECONDS:
        why = "just published"
    else:
        with_words = has_text and detector.adds_text
        return "graph", shares + (", and its words" if with_words else "")
    if has_text:
        return "text", why
    return None, f"{why}, and {'the run has no text model' if item.has_words else 'no words'}"


def _asked(dataset: Dataset, inputs: Sequence[str], month_first: bool) -> list[Dataset]:
    row = {item.id: n for n, item in enumerate(dataset.items)}
    asked = [dataset.subset([row[id_] for id_ in inputs if id_ in row])]
    if paths := [Path(given).expanduser() for given in inputs if given not in row]:
        if lost := next((path for path in paths if not path.exists()), None):
            raise VnfakeError(
                f"{lost} is neither a file nor the id of an item in {dataset.name}, such as "
                f"{dataset.items[0].id}. For a headline, use --title."
            )
        report = new_report(paths[0])
        options = TableOptions(ignore_labels=True, month_first=month_first)
        asked.append(readers.read(paths, options, report))
        log_remarks(report)
    return asked


def _prediction(
    item: Item,
    log_odds: float,
    model: str | None,
    reason: str,
    item_flag: Label | None,
    source_flag: Label | None,
    sharers: list[Sharer],
) -> Prediction:
    if source_flag:
        shift = SOURCE_LOG_ODDS if source_flag == "fake" else -SOURCE_LOG_ODDS
        log_odds = np.nan_to_num(log_odds) + shift
        reason += f"; its source was flagged {source_flag}"
    verdict = "unsure"
    if abs(log_odds) > UNSURE_LOG_ODDS:
        verdict = "fake" if log_odds > 0 else "real"
    if item_flag:
        verdict, reason = item_flag, f"{reason}; it was flagged {item_flag}, which decides"
    p_fake = None if np.isnan(log_odds) else round(float(expit(log_odds)), 4)
    return Prediction(
        item.id, item.title, verdict, p_fake, model, reason, len(item.shares), sharers
    )


def _sharers(item: Item, attention: np.ndarray, top: int) -> list[Sharer]:
    shares, attention = item.shares, attention.round(4)
    delay = shares.time - shares.time[0]
    return [
        Sharer(
            shares.users[n] or None,
            shares.ids[n] or None,
            None if np.isnan(delay[n]) else float(delay[n]),
            float(attention[n]),
        )
        for n in np.argsort(-attention, kind="stable")[:top]
    ]
