"""What a model is given: articles without their labels, and the labels that it may see."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

import numpy as np
import scipy.sparse as sp

from vnfake.device import device_name
from vnfake.errors import VnfakeError
from vnfake.graph.graph import Graph
from vnfake.graph.segments import SegmentedTexts, segmented
from vnfake.models import encoder
from vnfake.models.vector_file import is_vector_file, read_vectors
from vnfake.store import LABELS, Article
from vnfake.text.lexicon import Lexicon
from vnfake.text.normalize import normalize
from vnfake.text.segment import unsegment, words

if TYPE_CHECKING:
    from vnfake.wmd import Index

ASSUMED_SHARE = 0.2  # all assumed labels together weigh this share of the checked ones

_T = TypeVar("_T")


@dataclass(frozen=True)
class Extras:
    """A model's optional inputs.

    Attributes
    ----------
    encoder : str or None
        The name or folder of a Hugging Face encoder, or a file of vectors by id.
    columns : sequence of str, or None
        The imported columns to use. None means all of them, as in runs of 0.1.0.
    as_format_1 : bool
        Read the encoder as runs of 0.1.0 did: its last layer, over the whole text.
    """

    encoder: str | None = None
    columns: Sequence[str] | None = ()
    as_format_1: bool = False


@dataclass(frozen=True)
class Nodes:
    """The graph's own articles, or new ones attached to it.

    There is no label, id, URL, source or date here, so no model can lean on one.

    Attributes
    ----------
    texts, segmented : sequence of str
        Each text in normal form, and the same with ``_`` between the syllables of a word.
    lexicon : Lexicon
    counts : sparse matrix of shape (n_articles, n_words)
    indices, distances : ndarray of shape (n_articles, k)
        The nearest rows of the graph, nearest first. A missing one is -1, at infinity.
    encoded : ndarray of shape (n_articles, n_dimensions), or None
    metadata : list of dict, or None
        Each article's cells in the chosen columns.
    are_new : bool
        Whether these are new articles, and not the graph's own.
    """

    texts: list[str]
    segmented: Sequence[str]
    lexicon: Lexicon
    counts: sp.csr_matrix
    indices: np.ndarray
    distances: np.ndarray
    encoded: np.ndarray | None = None
    metadata: list[dict[str, Any]] | None = None
    are_new: bool = False
    _shared: dict[Any, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __len__(self) -> int:
        return len(self.texts)

    @classmethod
    def of_graph(cls, graph: Graph, articles: Sequence[Article], cache_file: Path | None) -> Self:
        """Return the nodes of ``graph``, given its ``articles`` in its own order."""
        plain, texts = list(map(plain_text, articles)), SegmentedTexts(articles, cache_file)
        return cls(plain, texts, graph.lexicon, graph.counts, graph.indices, graph.distances)

    @classmethod
    def attached(cls, graph: Graph, index: "Index", articles: Sequence[Article]) -> Self:
        """Return new articles, each with its exact neighbours in the graph's ``index``."""
        from vnfake.wmd.index import join

        texts, lexicon = list(segmented(articles, None)), graph.lexicon
        counts = lexicon.count(map(words, texts))
        found = join(index.search(lexicon.weigh(counts), graph.k), graph.k)
        return cls(list(map(plain_text, articles)), texts, lexicon, counts, *found, are_new=True)

    def with_extras(
        self, extras: Extras, articles: Sequence[Article], cache_file: Path | None, device: str
    ) -> Self:
        """Return these nodes, which are ``articles``, with the optional inputs filled in."""
        encoded = metadata = None
        if (name := extras.encoder) and is_vector_file(name):
            if self.are_new:  # an id in another file need not mean the same article
                raise VnfakeError(
                    f"This run learnt from the vectors in {Path(name).name}, so it scores only the "
                    "articles of its graph. Use another run for new ones.",
                    vi=f"Mô hình này học từ các vectơ trong {Path(name).name}, nên chỉ chấm điểm "
                    "được những bài có trong đồ thị của nó. Hãy dùng mô hình khác cho bài mới.",
                )
            encoded = read_vectors(Path(name), [article.id for article in articles])
        elif name:
            device = device_name(device)
            texts = self.segmented if encoder.expects_segmented(name) else self.texts
            if extras.as_format_1:
                encoded = encoder.encode(texts, name, cache_file, device, phobert_newlines=True)
            else:
                encoded = encoder.encode_middle(texts, name, cache_file, device)
        if extras.columns is None:
            metadata = [article.metadata for article in articles]
        elif names := extras.columns:
            metadata = [{n: a.metadata[n] for n in names if n in a.metadata} for a in articles]
        return replace(self, encoded=encoded, metadata=metadata)

    def shared(self, compute: Callable[..., _T], *settings: Hashable) -> _T:
        """Return ``compute(self, *settings)``, computed once for all the models of these nodes."""
        key = (compute, *settings)
        if key not in self._shared:
            self._shared[key] = compute(self, *settings)
        return self._shared[key]

    def nearest(self, k: int | None) -> Self:
        """Return these nodes with only ``k`` neighbours each, or with all for None."""
        return replace(self, indices=self.indices[:, :k], distances=self.distances[:, :k])


def plain_text(article: Article) -> str:
    """Give an article's title and body as models read them.

    Parameters
    ----------
    article : Article

    Returns
    -------
    str
        In normal form, and with no ``_`` between syllables.
    """
    text = normalize(article.content)
    return unsegment(text) if article.segmented else text


class Supervision(NamedTuple):
    """The labels that a model may see. Each array has shape (n_nodes,).

    Attributes
    ----------
    y : ndarray
        1 for fake, 0 for real, and -1 where no label is shown.
    weight : ndarray
        1 for a checked label, less for an assumed one, and 0 for none.
    assumed : ndarray of bool
    groups : ndarray
        A number that near-copies share.
    seed : int
        For all that is random in training.
    outlets : ndarray, or None
        A number that an outlet's articles share, and near-copies too. It only decides folds.
    """

    y: np.ndarray
    weight: np.ndarray
    assumed: np.ndarray
    groups: np.ndarray
    seed: int
    outlets: np.ndarray | None = None

    def trusted_rows(self) -> np.ndarray:
        """Return the rows with a checked label, and the assumed ones of a class that has none."""
        unchecked = [label for label in (0, 1) if label not in self.checked]
        return np.flatnonzero((self.checked >= 0) | np.isin(self.y, unchecked))

    def with_assumed_at_most(self, most: int) -> Self:
        """Return these labels with a sample of the assumed ones, which weighs as much as all."""
        rows = np.flatnonzero(self.assumed)
        if len(rows) <= most:
            return self
        dropped = np.random.default_rng(self.seed).permutation(rows)[most:]
        y, assumed = self.y.copy(), self.assumed.copy()
        weight = np.where(assumed, self.weight * len(rows) / most, self.weight)
        y[dropped], weight[dropped], assumed[dropped] = -1, 0, False
        return self._replace(y=y, weight=weight, assumed=assumed)

    @property
    def checked(self) -> np.ndarray:
        """``y`` without the assumed labels."""
        return np.where(self.assumed, -1, self.y)

    @property
    def fake_share(self) -> float:
        """Of the checked labels, with one more of each class so that it is never 0 or 1."""
        checked = self.y[self.checked >= 0]
        return float(checked.sum() + 1) / (len(checked) + 2)

    @classmethod
    def of(cls, checked: np.ndarray, assumed: np.ndarray, groups: np.ndarray, seed: int) -> Self:
        """Weigh ``checked`` and ``assumed`` labels, coded as ``y``. Both classes must occur."""
        y = np.where(checked >= 0, checked, assumed)
        is_assumed = (checked < 0) & (assumed >= 0)
        if missing := [label for n, label in enumerate(LABELS) if not (y == n).any()]:
            raise VnfakeError(
                f"No {' or '.join(missing)} article is among the labels to learn from, and "
                "training needs both kinds. Import labelled data or run `vnfake label`.",
                vi="Việc huấn luyện cần cả bài tin giả lẫn bài tin thật. Hãy gán nhãn thêm, hoặc "
                "nhập dữ liệu đã có nhãn.",
            )
        weight = (checked >= 0).astype(float)
        share = ASSUMED_SHARE * max(weight.sum(), 1) / max(is_assumed.sum(), 1)
        weight[is_assumed] = min(share, ASSUMED_SHARE)
        return cls(y, weight, is_assumed, groups, seed)
