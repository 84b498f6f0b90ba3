"""What a model is given: articles without their labels, and the labels that it may see."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from vnfake.errors import VnfakeError
from vnfake.graph.graph import Graph
from vnfake.graph.segments import segmented
from vnfake.models import encoder
from vnfake.store import LABELS, Article
from vnfake.text.lexicon import Lexicon
from vnfake.text.normalize import normalize
from vnfake.text.segment import unsegment, words

if TYPE_CHECKING:
    from vnfake.wmd import Index

ASSUMED_SHARE = 0.2  # all assumed labels together weigh this share of the checked ones


@dataclass(frozen=True)
class Extras:
    """Optional inputs: a Hugging Face encoder's vectors, and the imported columns."""

    encoder: str | None = None
    metadata: bool = False


@dataclass(frozen=True)
class Nodes:
    """The graph's own articles, or new ones attached to it; ``indices`` are the graph's rows.

    There is no label, id, URL, source or date here, so no model can lean on one.
    """

    texts: list[str]
    segmented: list[str]
    lexicon: Lexicon
    counts: sp.csr_matrix
    indices: np.ndarray
    distances: np.ndarray
    encoded: np.ndarray | None = None
    metadata: list[dict[str, Any]] | None = None

    def __len__(self) -> int:
        return len(self.texts)

    @classmethod
    def of_graph(cls, graph: Graph, articles: Sequence[Article], cache_file: Path | None) -> Self:
        plain, texts = list(map(plain_text, articles)), list(segmented(articles, cache_file))
        return cls(plain, texts, graph.lexicon, graph.counts, graph.indices, graph.distances)

    @classmethod
    def attached(cls, graph: Graph, index: "Index", articles: Sequence[Article]) -> Self:
        """New articles, each with its exact neighbours in ``index``, which holds the graph."""
        from vnfake.wmd.index import join

        texts, lexicon = list(segmented(articles, None)), graph.lexicon
        counts = lexicon.count(map(words, texts))
        found = join(index.search(lexicon.weigh(counts), graph.k), graph.k)
        return cls(list(map(plain_text, articles)), texts, lexicon, counts, *found)

    def with_extras(
        self, extras: Extras, articles: Sequence[Article], cache_file: Path | None, device: str
    ) -> Self:
        encoded = None
        if name := extras.encoder:
            texts = self.segmented if encoder.expects_segmented(name) else self.texts
            encoded = encoder.encode(texts, name, cache_file, device)
        metadata = [article.metadata for article in articles] if extras.metadata else None
        return replace(self, encoded=encoded, metadata=metadata)

    def nearest(self, k: int) -> Self:
        return replace(self, indices=self.indices[:, :k], distances=self.distances[:, :k])


def plain_text(article: Article) -> str:
    text = normalize(article.content)
    return unsegment(text) if article.segmented else text


class Supervision(NamedTuple):
    """For each node: ``y`` is 1 (fake), 0 (real) or -1 (not shown), and ``groups`` its near-copy
    group. ``weight`` is 1 for a checked label, small for an assumed one, and 0 for none."""

    y: np.ndarray
    weight: np.ndarray
    assumed: np.ndarray
    groups: np.ndarray
    seed: int

    @property
    def fake_share(self) -> float:
        """Of the checked labels, with one more of each class so that it is never 0 or 1."""
        checked = self.y[(self.y >= 0) & ~self.assumed]
        return float(checked.sum() + 1) / (len(checked) + 2)

    @classmethod
    def of(cls, checked: np.ndarray, assumed: np.ndarray, groups: np.ndarray, seed: int) -> Self:
        """Both arguments are class arrays. Refuses labels that no classifier could learn from."""
        y = np.where(checked >= 0, checked, assumed)
        is_assumed = (checked < 0) & (assumed >= 0)
        if missing := [label for n, label in enumerate(LABELS) if not (y == n).any()]:
            raise VnfakeError(
                f"No {' or '.join(missing)} article is among the labels to learn from, and "
                "training needs both kinds. Import labelled data or run `vnfake label`."
            )
        weight = (checked >= 0).astype(float)
        share = ASSUMED_SHARE * max(weight.sum(), 1) / max(is_assumed.sum(), 1)
        weight[is_assumed] = min(share, ASSUMED_SHARE)
        return cls(y, weight, is_assumed, groups, seed)
