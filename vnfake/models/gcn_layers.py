"""The default model's trained layers, in NumPy, so that scoring needs no torch."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from vnfake.graph.links import links
from vnfake.models.attachment import FrozenGraph, degrees_of, edge_weights
from vnfake.models.embedding import most_similar
from vnfake.models.nodes import Nodes
from vnfake.models.view_kinds import unit_rows

REACH = 2  # steps along edges, by which ``around`` judges what is near


class Operator(NamedTuple):
    """Â = D^-½ (A + I) D^-½, of shape (n_nodes, n_nodes), and the diagonal of D."""

    matrix: sp.csr_matrix
    degrees: np.ndarray

    @classmethod
    def of(cls, adjacency: sp.csr_matrix) -> Self:
        """Normalise A."""
        matrix = adjacency + sp.eye(adjacency.shape[0], format="csr")
        degrees = degrees_of(adjacency)
        matrix, scaling = matrix.astype(np.float32), (degrees**-0.5).astype(np.float32)
        matrix.data *= scaling[matrix.indices] * np.repeat(scaling, np.diff(matrix.indptr))
        return cls(matrix, degrees)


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

    @property
    def adjacencies(self) -> list[sp.csr_matrix]:
        """A, of shape (n_nodes, n_nodes), for each kind of edge."""
        weights = edge_weights(self.distances, self.typical_distance)
        return [links(self.nearest, weights), links(self.similar)]

    @cached_property
    def operators(self) -> list[Operator]:
        """Â for each kind of edge."""
        return [Operator.of(adjacency) for adjacency in self.adjacencies]

    def around(
        self, rows: np.ndarray, most: int
    ) -> tuple[np.ndarray, list[sp.csr_matrix], np.ndarray]:
        """Cut out ``rows`` and the nodes from which they receive the most, ``most`` in all.

        Returns
        -------
        vectors : ndarray of shape (n_kept, n_dimensions)
        matrices : list of sparse matrix of shape (n_kept, n_kept)
            The part of each Â.
        places : ndarray of shape (n_rows,)
            Where ``rows`` are among the kept nodes.
        """
        matrices = [operator.matrix for operator in self.operators]
        if len(self.vectors) <= most:
            return self.vectors, matrices, rows
        sent = np.zeros(len(self.vectors), np.float32)
        sent[rows] = 1
        for _ in range(REACH):
            sent = np.sum([matrix @ sent for matrix in matrices], axis=0)
        sent[rows] = np.inf
        kept = np.sort(np.argpartition(-sent, most)[:most])
        parts = [matrix[kept][:, kept] for matrix in matrices]
        return self.vectors[kept], parts, np.searchsorted(kept, rows)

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
        self._frozen = [FrozenGraph(operator.degrees, states) for operator in graphs.operators]
        for shares in edge_shares:
            mixed = np.zeros_like(states[-1])
            for share, operator in zip(shares, graphs.operators, strict=True):
                mixed += share * (operator.matrix @ states[-1])
            states.append(unit_rows(mixed))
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
