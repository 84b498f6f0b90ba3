"""What a release holds, whatever its format: one row for each article, and the graph."""

import json
import logging
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from vnfake.errors import VnfakeError
from vnfake.graph.graph import Graph, load_graph
from vnfake.graph.state import graph_state
from vnfake.ingest.near_copies import near_copy_groups
from vnfake.release.privacy import anonymous
from vnfake.store import Article, Provenance, Workspace
from vnfake.store.origins import Origin
from vnfake.training.splits import TEST_SHARE, classes, quota, take

VALIDATION_SHARE = 0.1
SPLITS = ("train", "validation", "test", "assumed", "unlabelled")

FIELDS: dict[str, tuple[type, str]] = {
    "id": (str, "The article's identifier, unique in this release."),
    "title": (str, "Its title, if it has one."),
    "text": (str, "Its body; null where withheld."),
    "url": (str, "Where it was published; null where unknown or where it names a social account."),
    "source": (str, "The outlet or platform."),
    "published": (str, "When it was published, in ISO 8601."),
    "label": (str, "fake or real, from a check. Never an assumption or a prediction."),
    "assumed_label": (str, "A label taken from the outlet's standing, unchecked. Not for testing."),
    "disputed": (bool, "Its sources label it both fake and real, so it has no label."),
    "label_origin": (str, "The imports or the person that gave the label."),
    "split": (str, f"One of {', '.join(SPLITS)}."),
    "group": (int, "A number that an article shares with its near-copies."),
    "author": (str, "The byline; null for social posts."),
    "category": (str, "Its topic, as the source names it."),
    "segmented": (bool, "The text is word-segmented, with _ between a word's syllables."),
    "imports": (str, "The imports in which it was found."),
    "shareable": (bool, "False if it was crawled, or is from a set with no licence to share it."),
    "text_withheld": (bool, "Its text and metadata are left out, because it is not shareable."),
    "content_hash": (str, "A hash of title and body that exact copies share."),
    "metadata": (
        str,
        "The source's other columns as a JSON object, less any that name an account.",
    ),
}

Row = dict[str, Any]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Contents:
    """``rows`` have the ``FIELDS``, in the order of the graph's nodes.

    ``moved`` counts articles taken off their data set's own side to stay with a near-copy.
    """

    name: str
    version: str
    rows: list[Row]
    imports: dict[Provenance, int]
    graph: Graph | None
    moved: int


def gather(workspace: Workspace, name: str, version: str, with_text: bool) -> Contents:
    with workspace.corpus() as corpus, corpus.snapshot():
        articles = list(corpus.articles())
        origins, imports = corpus.origins(), corpus.imports()
    groups = near_copy_groups(workspace, articles)
    splits = assign_splits(articles, groups)
    rows = [
        _row(article, origins[article.id], with_text) | {"split": split, "group": group}
        for article, split, group in zip(articles, splits, groups.tolist(), strict=True)
    ]
    moved = sum(
        bool(article.split and article.checked_label) and article.split != split
        for article, split in zip(articles, splits, strict=True)
    )
    return Contents(name, version, rows, imports, _graph(workspace, articles), moved)


def assign_splits(articles: list[Article], groups: np.ndarray) -> list[str]:
    """The split of each article. The checked articles of one group share theirs.

    A data set's own sides stand, but a group that it divides goes whole to the side nearest
    test. The other checked articles are drawn as ``vnfake train --seed 0`` draws its test set.
    """
    y = classes(articles)
    sides: defaultdict[int, int] = defaultdict(int)
    for n in np.flatnonzero(y >= 0):
        if (own := articles[n].split) in SPLITS:
            sides[groups[n]] = max(sides[groups[n]], SPLITS.index(own))
    if SPLITS.index("test") not in sides.values():  # with no test side, it is not a split
        sides.clear()
    free = np.where(np.isin(groups, list(sides)), -1, y)
    for seed, (side, share) in enumerate((("test", TEST_SHARE), ("validation", VALIDATION_SHARE))):
        rows = np.flatnonzero((y >= 0) & ~np.isin(groups, list(sides)))
        # A class's only article must train, so the quota's floor of one does not apply to it.
        wanted = np.minimum(
            quota(free, share), np.maximum(np.bincount(y[rows], minlength=2) - 1, 0)
        )
        chosen = take(rows, y, groups, wanted, seed)
        sides.update(dict.fromkeys(groups[chosen].tolist(), SPLITS.index(side)))

    def split(article: Article, side: str) -> str:
        if article.checked_label:
            return side
        return "assumed" if article.assumed and side == "train" else "unlabelled"

    return [split(a, SPLITS[sides.get(g, 0)]) for a, g in zip(articles, groups, strict=True)]


def _row(stored: Article, origin: Origin, with_text: bool) -> Row:
    article = anonymous(stored)
    withheld = not (origin.shareable or with_text)
    metadata = json.dumps(article.metadata, ensure_ascii=False, sort_keys=True)
    return dict.fromkeys(FIELDS) | {
        "id": article.id,
        "title": article.title or None,
        "text": None if withheld else article.text,
        "url": article.url,
        "source": article.source,
        "published": article.published,
        "label": article.checked_label,
        "assumed_label": article.label if article.assumed else None,
        "disputed": article.disputed,
        "label_origin": "; ".join(origin.labelled_by) or None,
        "author": None if origin.posted else article.author,
        "category": article.category,
        "segmented": article.segmented,
        "imports": "; ".join(origin.imports),
        "shareable": origin.shareable,
        "text_withheld": withheld,
        "content_hash": origin.key,
        "metadata": metadata if article.metadata and not withheld else None,
    }


def _graph(workspace: Workspace, articles: list[Article]) -> Graph | None:
    state = graph_state(workspace)
    if state != "fresh":
        if state != "missing":
            log.warning(
                "The graph is %s, so it is left out. `vnfake build-graph` renews it.", state
            )
        return None
    graph = load_graph(workspace)
    if graph.ids != [article.id for article in articles]:
        raise VnfakeError("The corpus changed while it was being exported. Export it again.")
    return graph
