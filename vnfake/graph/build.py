"""Bringing a workspace's graph up to date with as little work as gives the right one."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import scipy.sparse as sp

from vnfake.device import require_device
from vnfake.errors import VnfakeError
from vnfake.graph.fit import fit_lexicon
from vnfake.graph.graph import MAX_K, Graph, GraphSettings, lexicon_arrays, lexicon_from
from vnfake.graph.search import Search
from vnfake.graph.segments import segmented
from vnfake.graph.state import REMEDY, keep_graph_for_runs, text_key
from vnfake.store import Article, Workspace, artefact
from vnfake.text.lexicon import Lexicon, Tokens
from vnfake.text.segment import words
from vnfake.wmd import Neighbors

DEFAULT_K = 5
OUTGROWN = 1.5  # refit once the corpus is this many times the one that the lexicon was fitted on


@dataclass(frozen=True)
class BuildReport:
    """``action`` is ``fitted``, ``extended``, ``searched`` or ``reused``; ``reason`` says why."""

    action: str
    reason: str
    articles: int
    words: int
    k: int
    exact: bool
    isolated: list[str]
    recall: float | None


def build_graph(
    workspace: Workspace,
    k: int | None = None,
    *,
    weights: str | None = None,
    vectors: str | Path | None = None,
    seed: int | None = None,
    exact: bool = True,
    refit: bool = False,
    device: str = "auto",
    scheduler: str | None = None,
) -> BuildReport:
    """Link each article to its ``k`` nearest under Word Mover's Distance, and store the graph.

    An option left as None stays as the stored graph has it, or else takes its default. Only the
    work that is needed is done: new articles are added to the stored graph.

    Parameters
    ----------
    workspace : Workspace
    k : int, optional
        From 1 to 100. The default is 5.
    weights : {"tfidf", "counts"}, optional
        How much mass each word carries. The default is TF-IDF.
    vectors : str or Path, optional
        A file of word vectors, to use instead of training GloVe on the corpus.
    seed : int, optional
        GloVe's seed. The default is 0.
    exact : bool
        False is quicker, and may miss some neighbours.
    refit : bool
        Fit word vectors and weights anew. Without ``vectors``, this goes back to GloVe.
    device : {"auto", "cpu", "cuda"}
    scheduler : str, optional
        The address of a Dask cluster to search on.

    Returns
    -------
    BuildReport
    """
    if k is not None and not 1 <= k <= MAX_K:
        raise ValueError(f"k must be from 1 to {MAX_K}, not {k}")
    if weights not in (None, "tfidf", "counts"):
        raise ValueError(f"weights must be 'tfidf' or 'counts', not {weights!r}")
    file = Path(vectors) if vectors else None
    given: dict[str, Any] = {
        "weights": weights,
        "vectors": file and artefact.sha256(file),
        "seed": seed,
    }
    if exact:
        require_device(device)
    with workspace.corpus() as corpus, corpus.snapshot():
        articles, fingerprint = list(corpus.articles()), corpus.content_fingerprint()
    if len(articles) < 2:
        raise VnfakeError(
            "A graph needs at least two articles. Import more.",
            vi="Đồ thị cần ít nhất hai bài. Hãy nhập thêm bài.",
        )
    keys = [text_key(article) for article in articles]

    with _scratch(workspace) as scratch:
        old = _stored(workspace)
        k = k or (old.k if old else DEFAULT_K)
        before = old.settings if old else GraphSettings()
        settings = replace(
            replace(before, vectors=None) if refit else before,
            **{name: value for name, value in given.items() if value is not None},
            exact=exact,
        )
        reason = "asked to refit" if refit else _why_refit(old, keys, settings)
        if reason and settings.vectors and not file:
            raise VnfakeError(
                f"The graph needs refitting, as {reason}, and its vectors came from a file. Give "
                "--vectors FILE again, or --refit to train GloVe instead.",
                vi="Đồ thị cần được dựng lại từ đầu, mà các véc-tơ từ của nó lấy từ một tệp. Hãy "
                "chạy `vnfake build-graph --vectors FILE`, hoặc dùng --refit để tự học véc-tơ.",
            )
        if old and not reason:
            lexicon, fitted_on = old.lexicon, old.fitted_on
            added = map(words, segmented(articles[len(old.ids) :], workspace.cache_file))
            counts = sp.vstack([old.counts, lexicon.count(added)], format="csr")
        else:
            old, fitted_on = None, len(articles)
            recipe = f"{fingerprint} {replace(settings, exact=True)}"
            lexicon, counts = _fit(workspace, articles, settings, file, scratch, recipe)
        search = Search(lexicon.weigh(counts), lexicon.unit_vectors, exact, device, scheduler)
        action, why, found = _neighbors(old, search, k, scratch)
        ids = [article.id for article in articles]
        graph = Graph(ids, keys, lexicon, counts, *found, k, settings, fitted_on)
        keep_graph_for_runs(workspace)
        graph.save(workspace.graph_file, fingerprint)

    return BuildReport(
        action="fitted" if reason else action,
        reason=reason or why,
        articles=len(ids),
        words=len(lexicon.words),
        k=k,
        exact=exact,
        isolated=graph.isolated,
        recall=None if exact else search.recall(graph.indices),
    )


def _why_refit(old: Graph | None, keys: list[str], settings: GraphSettings) -> str | None:
    if old is None:
        return "there was no graph"
    if replace(old.settings, exact=settings.exact) != settings:
        return "the weights, vectors or seed changed"
    if keys[: len(old.keys)] != old.keys:
        return "articles were removed or changed"
    if len(keys) > OUTGROWN * old.fitted_on:
        return f"the corpus has outgrown vectors fitted on {old.fitted_on:,} articles"
    return None


def _fit(
    workspace: Workspace,
    articles: Sequence[Article],
    settings: GraphSettings,
    vectors: Path | None,
    scratch: Path,
    recipe: str,
) -> tuple[Lexicon, sp.csr_matrix]:
    """Fit a lexicon, unless an interrupted build left the very one."""
    tokens = Tokens.of(map(words, segmented(articles, workspace.cache_file)))
    draft = scratch / f"{hashlib.sha256(recipe.encode()).hexdigest()[:32]}.npz"
    try:
        with artefact.loaded(draft, REMEDY) as (_, arrays):
            lexicon = lexicon_from(arrays)
    except (FileNotFoundError, artefact.DamagedArtefact):
        lexicon = fit_lexicon(tokens, settings, vectors)
        artefact.save(draft, {}, lexicon_arrays(lexicon))
    return lexicon, tokens.restricted(lexicon.words).counts()


def _neighbors(
    old: Graph | None, search: Search, k: int, scratch: Path
) -> tuple[str, str, Neighbors]:
    if old and old.depth >= k and old.settings.exact == search.exact:
        found = Neighbors(old.searched_indices, old.searched_distances)
        if added := len(search) - len(old.ids):
            return "extended", f"{added:,} new in the corpus", search.extending(found)
        return "reused", "the stored search holds these neighbours", found
    found = search.whole(k, scratch / "blocks.sqlite")
    return "searched", "the stored search had a smaller K or another precision", found


def _stored(workspace: Workspace) -> Graph | None:
    with suppress(FileNotFoundError, artefact.DamagedArtefact):
        return Graph.load(workspace.graph_file)
    return None


@contextmanager
def _scratch(workspace: Workspace) -> Iterator[Path]:
    """A folder for one build at a time, which outlives only a build that did not finish."""
    folder = workspace.path / "unfinished-graph"
    with workspace.alone("build-graph"):
        yield folder
        shutil.rmtree(folder, ignore_errors=True)
