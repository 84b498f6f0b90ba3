"""What vnfake keeps on disk: the corpus, derived artefacts and caches, all in one workspace."""

from vnfake.store.article import LABELS, Article, Label, Provenance, Terms, outlet
from vnfake.store.corpus import Corpus
from vnfake.store.report import ImportReport
from vnfake.store.workspace import Workspace

__all__ = [
    "LABELS",
    "Article",
    "Corpus",
    "ImportReport",
    "Label",
    "Provenance",
    "Terms",
    "Workspace",
    "outlet",
]
