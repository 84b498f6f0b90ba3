"""The K-nearest-neighbour graph of articles."""

from vnfake.graph.graph import Graph, GraphSettings, load_graph

__all__ = ["Graph", "GraphSettings", "load_graph"]
