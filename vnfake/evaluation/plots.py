"""The pictures of an evaluation report."""

from itertools import groupby

import networkx as nx
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from sklearn.calibration import calibration_curve
from sklearn.metrics import confusion_matrix

from vnfake.evaluation.compare import Comparison, Focus
from vnfake.store import LABELS
from vnfake.training.figures import FAKE, PALETTE, REAL, UNKNOWN, panels

MOST_NODES = 450
CALIBRATION_BINS = 10


def label_curves(comparison: Comparison) -> Figure:
    """Accuracy and AUC against the label share, for each model at its largest K.

    With a single graph model, each K gets a curve.
    """
    figure, plots = panels(2, width=5.4, height=3.9)
    alone = len({row.model for row in comparison.rows if row.k}) == 1
    rows = [row for row in comparison.rows if alone or row.k in (None, max(comparison.plan.ks))]
    for n, (name, group) in enumerate(groupby(rows, lambda row: row.name)):
        own = list(group)
        if name == "majority" and len(own) < len(rows):
            continue  # it would squeeze the others together; the table has it
        for plot, metric in zip(plots, ("accuracy", "auc"), strict=True):
            points = [(row.labeled, row.metrics[metric]) for row in own if metric in row.metrics]
            shares, colour = [share for share, _ in points], PALETTE[n % len(PALETTE)]
            mean = [value.mean for _, value in points]
            low = np.array([value.low for _, value in points], float)  # None leaves no band
            high = np.array([value.high for _, value in points], float)
            plot.plot(shares, mean, "o-", ms=3, lw=1.2 if n else 2.4, c=colour, zorder=9 - n)
            plot.fill_between(shares, low, high, color=colour, alpha=0.1, linewidth=0)
        plots[0].lines[-1].set_label(name)
    for plot, title in zip(plots, ("Accuracy", "AUC"), strict=True):
        plot.set(title=title, xlabel="Share of labels seen")
        plot.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(loc="outside right center", frameon=False)
    return figure


def errors_and_calibration(focus: Focus) -> Figure:
    """The confusion matrix, and how often articles of each predicted p(fake) were fake."""
    figure, (matrix, reliability) = panels(2)
    counts = confusion_matrix(focus.y, focus.p_fake > 0.5, labels=[0, 1])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    matrix.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), share in np.ndenumerate(shares):
        text, colour = f"{counts[row, column]:,}\n{share:.1%}", "white" if share > 0.6 else "black"
        matrix.text(column, row, text, ha="center", va="center", color=colour)
    matrix.set(xticks=[0, 1], xticklabels=LABELS, yticks=[0, 1], yticklabels=LABELS)
    matrix.set(title="Confusion matrix", xlabel="Predicted", ylabel="Label")
    matrix.grid(visible=False)

    was, said = calibration_curve(focus.y, focus.p_fake, n_bins=CALIBRATION_BINS, pos_label=1)
    bins = np.searchsorted(np.linspace(0, 1, CALIBRATION_BINS + 1)[1:-1], focus.p_fake)
    _, sizes = np.unique(bins, return_counts=True)
    reliability.plot([0, 1], [0, 1], color=UNKNOWN, linestyle="--")
    reliability.plot(said, was, linewidth=1)
    reliability.scatter(said, was, s=10 + 250 * sizes / sizes.sum(), zorder=3, clip_on=False)
    reliability.set(title="Calibration", xlabel="Predicted p(fake)", ylabel="Share that is fake")
    return figure


def graph_picture(indices: np.ndarray, y: np.ndarray) -> Figure:
    """The graph coloured by checked label; of a large one, what is nearest to the labels."""
    graph = nx.Graph((n, int(m)) for n, row in enumerate(indices) for m in row if m >= 0)
    if len(graph) > MOST_NODES:
        start = max(graph, key=lambda node: (y[node] >= 0, graph.degree[node]))
        paths = nx.single_source_shortest_path(graph, start)  # nearest first
        shown: set[int] = set()
        for node in sorted(paths, key=lambda node: y[node] < 0):
            if len(shown) < MOST_NODES:
                shown.update(paths[node])
        graph = graph.subgraph(shown)
    graph = graph.subgraph(max(nx.connected_components(graph), key=len, default=()))
    places = nx.spring_layout(graph, seed=0, iterations=150)

    figure, (plot,) = panels(1, width=9.2, height=6)
    lines = [(places[a], places[b]) for a, b in graph.edges]
    plot.add_collection(LineCollection(lines, colors="#d8d8d8", linewidths=0.5, zorder=1))
    for label, name, colour in (
        (-1, "no checked label", UNKNOWN),
        (0, "real", REAL),
        (1, "fake", FAKE),
    ):
        if points := [places[node] for node in graph if y[node] == label]:
            plot.scatter(*np.transpose(points), s=26, c=colour, edgecolors="white", label=name)
    plot.set_axis_off()
    plot.legend(frameon=False, title=f"{len(graph):,} of {len(y):,} articles")
    return figure
