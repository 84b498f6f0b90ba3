"""An article's surroundings in the graph, laid out on two rings."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from vnfake.graph.graph import Graph
from vnfake.store import Article
from vnfake.store.article import Standing, headline

FIRST_RING = 10  # articles
BRANCHES = 4  # of each first-ring article
MAX_BRANCH_ANGLE = 0.26  # radians between two branches
RADII = (0.0, 0.52, 1.0)  # of the centre and the two rings


@dataclass(frozen=True)
class Node:
    """``ring`` is the number of steps from the centre, and ``distance`` the length of the last
    one. ``x`` and ``y``, from -1 to 1, are for drawing: they do not show distance."""

    id: str
    title: str
    standing: Standing
    ring: int
    distance: float
    x: float
    y: float


@dataclass(frozen=True)
class Neighborhood:
    """The centre, its nearest links in either direction, then theirs. ``links`` holds every edge
    among them, as two positions in ``nodes``."""

    nodes: list[Node]
    links: list[tuple[int, int]]


def neighborhood_of(graph: Graph, id_: str, lookup: Callable[[str], Article]) -> Neighborhood:
    """Lay out the articles up to two steps from ``id_``. ``lookup`` gives an article by its id."""
    centre = graph.ids.index(id_)
    first = _linked(graph, centre)[:FIRST_RING]
    sector = 2 * math.pi / max(len(first), 1)
    places = {centre: (0, 0.0, 0.0)}  # ring, distance, angle
    places |= {row: (1, distance, n * sector) for n, (distance, row) in enumerate(first)}
    for n, (_, parent) in enumerate(first):
        new = [link for link in _linked(graph, parent) if link[1] not in places][:BRANCHES]
        for m, (distance, row) in enumerate(new):
            turn = (m - (len(new) - 1) / 2) * min(sector / BRANCHES, MAX_BRANCH_ANGLE)
            places[row] = (2, distance, n * sector + turn)

    nodes = []
    for row, (ring, distance, angle) in places.items():
        article = lookup(graph.ids[row])
        x, y = (round(RADII[ring] * side, 4) for side in (math.sin(angle), -math.cos(angle)))
        nodes.append(
            Node(article.id, headline(article), article.standing, ring, round(distance, 6), x, y)
        )
    position = {row: n for n, row in enumerate(places)}
    pairs = {
        (min(n, position[other]), max(n, position[other]))
        for row, n in position.items()
        for other in graph.indices[row].tolist()
        if other in position
    }
    return Neighborhood(nodes, sorted(pairs))


def _linked(graph: Graph, row: int) -> list[tuple[float, int]]:
    """(distance, row) of the row's neighbours and of those that have it as one, nearest first."""
    incoming, ranks = np.nonzero(graph.indices == row)
    found = dict(zip(incoming.tolist(), graph.distances[incoming, ranks].tolist(), strict=True))
    found.update(zip(graph.indices[row].tolist(), graph.distances[row].tolist(), strict=True))
    return sorted((distance, other) for other, distance in found.items() if other >= 0)
