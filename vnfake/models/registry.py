"""Every model by name. A class is imported only when it is asked for, so ``--help`` stays quick."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from vnfake.models.base import Model, StorableModel


class Entry(NamedTuple):
    """Where a model's class is, as ``module:Class`` within this folder.

    ``vnfake evaluate`` runs a model that ``uses_graph`` once for each K, and any other model once.
    ``vnfake train`` offers those that are ``storable``.
    """

    path: str
    uses_graph: bool = False
    storable: bool = False


MODELS = {
    "gcn": Entry("gcn:GCN", uses_graph=True, storable=True),
    "gcn-no-edges": Entry("gcn:GCNWithoutEdges"),
    "paper": Entry("paper:PaperGCN", uses_graph=True, storable=True),
    "svm": Entry("baselines:SVM"),
    "logistic": Entry("baselines:Logistic"),
    "naive-bayes": Entry("baselines:NaiveBayes"),
    "knn": Entry("baselines:NeighborVote", uses_graph=True),
    "label-spreading": Entry("baselines:Spreading", uses_graph=True),
    "majority": Entry("baselines:Majority"),
}
STORABLE = tuple(name for name, entry in MODELS.items() if entry.storable)
DEFAULT = "gcn"


def model_class(name: str) -> type[Model]:
    """Find a model's class.

    Parameters
    ----------
    name : str
        A key of ``MODELS``.

    Returns
    -------
    type of Model
    """
    return resolve_name(f"{__package__}.{MODELS[name].path}")


def storable_class(name: str) -> type[StorableModel]:
    """Find the class of a model that can be stored as a run.

    Parameters
    ----------
    name : str
        One of ``STORABLE``. Any other raises ValueError.

    Returns
    -------
    type of StorableModel
    """
    if name not in STORABLE:
        raise ValueError(f"model must be one of {', '.join(STORABLE)}, not {name!r}")
    return resolve_name(f"{__package__}.{MODELS[name].path}")
