"""The classifiers, their features, and the one loop that trains networks."""

from importlib import import_module
from types import ModuleType

NETWORKS = ("gcn", "paper")
COMPARED = (
    "gcn",
    "gcn-no-edges",
    "paper",
    "svm",
    "logistic",
    "naive-bayes",
    "knn",
    "label-spreading",
    "majority",
)


def network(name: str) -> ModuleType:
    """A module with ``fit(nodes, tasks, device) -> [Fitted]`` and ``attach(arrays, new nodes)``."""
    if name not in NETWORKS:
        raise ValueError(f"model must be one of {', '.join(NETWORKS)}, not {name!r}")
    return import_module(f"{__name__}.{name}")
