"""Scores of any comparison as a table: for a spreadsheet, Markdown or LaTeX."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from vnfake.training.metrics import METRICS, Estimate

HEADINGS = ("Accuracy", "Precision", "Recall", "F1", "Macro F1", "AUC")  # of METRICS
WITH_INTERVAL = ("accuracy", "auc")

_LATEX = str.maketrans({"±": r"$\pm$", **{mark: "\\" + mark for mark in "%_&#"}})


class ScoreTable(NamedTuple):
    """Cells as text. The first ``names`` columns say what a row is, and the rest are figures."""

    header: list[str]
    rows: list[list[str]]
    caption: str
    names: int = 1


def score_cells(metrics: Mapping[str, Estimate]) -> list[str]:
    """A cell for each of ``HEADINGS``."""
    return [cell(metrics.get(name), interval=name in WITH_INTERVAL) for name in METRICS]


def cell(value: Estimate | None, *, interval: bool = True, signed: bool = False) -> str:
    """A mean ± half of its interval, or with both ends if one is at the limit of its range."""
    if value is None:
        return ""
    form = "+.3f" if signed else ".3f"
    mean = format(value.mean, form)
    if not interval or value.low is None or value.high is None:
        return mean
    half = round((value.high - value.low) / 2, 3)
    lowest = -1 if signed else 0
    if lowest <= float(mean) - half and float(mean) + half <= 1 and value.symmetric:
        return f"{mean} ± {half:.3f}"
    return f"{mean} ({value.low:{form}} to {value.high:{form}})"


def means_caption(seeds: int) -> str:
    """What the cells of ``score_cells`` mean."""
    return (
        f"Means over {seeds} seed{'s' * (seeds > 1)}, ± half of the 95% interval. Fake is the "
        "positive class."
    )


def estimate_fields(metrics: Mapping[str, Estimate], suffix: str = "") -> dict[str, float | None]:
    """Every mean and interval at full precision, under names such as ``auc`` and ``auc_low``."""
    return {
        f"{name}{suffix}{ending}": getattr(metrics.get(name), part, None)
        for name in METRICS
        for part, ending in (("mean", ""), ("low", "_low"), ("high", "_high"))
    }


def as_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    """CSV with the first row's keys as its header."""
    out = io.StringIO()
    writer = csv.DictWriter(out, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def as_markdown(table: ScoreTable) -> str:
    rule = ["---"] * len(table.header)
    lines = [f"| {' | '.join(line)} |" for line in (table.header, rule, *table.rows)]
    return "\n".join([*lines, "", table.caption, ""])


def as_latex(table: ScoreTable) -> str:
    """A table for the booktabs package."""
    head, *body = (" & ".join(c.translate(_LATEX) for c in r) for r in (table.header, *table.rows))
    alignment = "l" * table.names + "r" * (len(table.header) - table.names)
    lines = [
        r"\begin{table}",
        rf"\caption{{{table.caption.translate(_LATEX)}}}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        rf"{head} \\",
        r"\midrule",
        *(rf"{line} \\" for line in body),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
