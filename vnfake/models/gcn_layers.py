"""The default model's trained layers, in NumPy, so that scoring needs no torch."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy.sparse as sp

from vnfake.graph.links import links
from vnfake.models.attachment import FrozenGraph, edge_weights
from vnfake.models.embedding import most_similar
from vnfake.models.nodes import Nodes
from vnfake.models.views import unit_rows


@dataclass(frozen=True)
class TwoGraphs:
    """The nodes' vectors, and their two kinds of edge: by WMD, and by those vectors' similarity.

    Attributes
    ----------
    vectors : ndarray of shape (n_nodes, n_dimensions)
    nearest, distances : ndarray of shape (n_nodes, k)
        As in ``Nodes``.
    similar : ndarray of shape (n_nodes, n_similar)
    """

    vectors: np.ndarray
    nearest: np.ndarray
    distances: np.ndarray
    similar: np.ndarray

    @classmethod
    def of(cls, nodes: Nodes, vectors: np.ndarray) -> Self:
        """Link ``nodes``. If they have room for no WMD neighbour, they get no edge at all."""
        similar = most_similar(vectors) if nodes.indices.shape[1] else nodes.indices
        return cls(vectors, nodes.indices, nodes.distances, similar)

    @cached_property
    def typical_distance(self) -> float:
        """The median distance between WMD neighbours, at which an edge weighs 1."""
        apart = self.distances[(self.nearest >= 0) & (self.distances > 0)]
        return float(np.median(apart)) if len(apart) else 1.0

    @cached_property
    def adjacencies(self) -> list[sp.csr_matrix]:
        """A, of shape (n_nodes, n_nodes), for each kind of edge."""
        weights = edge_weights(self.distances, self.typical_distance)
        return [links(self.nearest, weights), links(self.similar)]

    def edges_into(
        self, vectors: np.ndarray, nearest: np.ndarray, distances: np.ndarray
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return new articles' neighbours and edge weights for each kind, as for ``attach``."""
        k = self.nearest.shape[1]
        nearest, weights = nearest[:, :k], edge_weights(distances[:, :k], self.typical_distance)
        similar = most_similar(self.vectors, vectors) if k else nearest
        return [(nearest, weights), (similar, np.ones(similar.shape))]


class Layers:
    """Runs the layers over the graph, and then for new articles. ``gcn`` gives the formula.

    Parameters
    ----------
    graphs : TwoGraphs
    edge_shares : ndarray of shape (n_layers, n_kinds)
        π.

    Attributes
    ----------
    outputs : list of ndarray of shape (n_nodes, n_dimensions)
        Each layer's output for the graph's own nodes.
    """

    def __init__(self, graphs: TwoGraphs, edge_shares: np.ndarray) -> None:
        self.graphs, self.edge_shares = graphs, edge_shares
        states = [graphs.vectors.astype(np.float32)]
        self._frozen = [FrozenGraph.of(adjacency, states) for adjacency in graphs.adjacencies]
        operators = [
            _normalised(adjacency, frozen.degrees)
            for adjacency, frozen in zip(graphs.adjacencies, self._frozen, strict=True)
        ]
        for shares in edge_shares:
            mixed = sum(share * operator for share, operator in zip(shares, operators, strict=True))
            states.append(unit_rows(mixed @ states[-1]))
        self.outputs = states[1:]

    def attach(
        self, vectors: np.ndarray, nearest: np.ndarray, distances: np.ndarray
    ) -> list[np.ndarray]:
        """Run the layers for new articles.

        Parameters
        ----------
        vectors : ndarray of shape (n_new, n_dimensions)
        nearest, distances : ndarray of shape (n_new, k)
            Their WMD neighbours in the graph, as in ``Nodes``.

        Returns
        -------
        list of ndarray of shape (n_new, n_dimensions)
            Each layer's output.
        """
        edges = self.graphs.edges_into(vectors, nearest, distances)
        states = [vectors.astype(np.float64)]
        for layer, shares in enumerate(self.edge_shares):
            mixed = np.zeros_like(states[-1])
            for share, frozen, (indices, weights) in zip(shares, self._frozen, edges, strict=True):
                mixed += share * frozen.propagate(layer, states[-1], indices, weights)
            states.append(unit_rows(mixed))
        return [state.astype(np.float32) for state in states[1:]]


def _normalised(adjacency: sp.csr_matrix, degrees: np.ndarray) -> sp.csr_matrix:
    """Â = D^-½ (A + I) D^-½."""
    scaling = sp.diags(degrees**-0.5)
    return (scaling @ (adjacency + sp.eye(len(degrees))) @ scaling).astype(np.float32).tocsr()
