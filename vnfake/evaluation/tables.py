"""A comparison as a table: for the terminal, a spreadsheet, Markdown or LaTeX."""

import csv
import io
from collections.abc import Callable

from vnfake.evaluation.compare import Comparison
from vnfake.training.metrics import METRICS, NO_FAKE_FOUND, Estimate

HEADINGS = ("Accuracy", "Precision", "Recall", "F1", "Macro F1", "AUC")
_SPLITS = {
    "random": "30% of them are tested on",
    "source": "each source is held out in turn",
    "time": "the latest 30% are tested on",
}


def caption(comparison: Comparison) -> str:
    plan = comparison.plan
    tested = _SPLITS[plan.split]
    if comparison.given:
        tested = (
            f"{comparison.rows[0].seeds[0].n:,} are tested on, and {comparison.given:,} of those "
            f"are the data's own test split, which no seed varies ({comparison.overlap:,} have a "
            "visible near-copy)"
        )
    blind = any(
        row.model != "majority" and not row.metrics["recall"].mean for row in comparison.rows
    )
    return (
        f"{comparison.articles:,} articles, {comparison.checked:,} with a checked label; {tested}. "
        f"Means over {plan.seeds} seed{'s' * (plan.seeds > 1)}, ± half of the 95% interval. Fake "
        f"is the positive class.{f' {NO_FAKE_FOUND}' * blind}"
    )


def cells(comparison: Comparison) -> tuple[list[str], list[list[str]]]:
    """The header and the rows, grouped by label share."""
    paired = ("accuracy", "auc") if any(row.versus_svm for row in comparison.rows) else ()
    header = ["Labelled", "Model", *HEADINGS, *["Accuracy vs SVM", "AUC vs SVM"][: len(paired)]]
    return header, [
        [
            f"{row.labeled * 100:g}%",
            row.name,
            *(_cell(row.metrics.get(name), name in ("accuracy", "auc")) for name in METRICS),
            *(_cell(row.versus_svm.get(name), True, "+") for name in paired),
        ]
        for row in sorted(comparison.rows, key=lambda row: row.labeled)
    ]


def as_csv(comparison: Comparison) -> str:
    """Every mean and interval at full precision."""
    names = [f"{metric}{versus}" for versus in ("", "_vs_svm") for metric in METRICS]
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    ends = ("", "_low", "_high")
    writer.writerow(["model", "k", "labeled", *(name + end for name in names for end in ends)])
    for row in comparison.rows:
        found = [side.get(metric) for side in (row.metrics, row.versus_svm) for metric in METRICS]
        values = [getattr(one, end, None) for one in found for end in ("mean", "low", "high")]
        writer.writerow([row.model, row.k, row.labeled, *values])
    return out.getvalue()


def as_markdown(comparison: Comparison) -> str:
    header, rows = cells(comparison)
    lines = [f"| {' | '.join(line)} |" for line in (header, ["---"] * len(header), *rows)]
    return "\n".join([*lines, "", caption(comparison), ""])


def as_latex(comparison: Comparison) -> str:
    """A table for the booktabs package."""
    header, rows = cells(comparison)
    head, *body = (" & ".join(line) + r" \\" for line in (header, *rows))
    lines = [
        r"\begin{table}",
        rf"\caption{{{caption(comparison)}}}",
        rf"\begin{{tabular}}{{rl{'r' * (len(header) - 2)}}}",
        *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines).replace("%", r"\%").replace("±", r"$\pm$") + "\n"


FORMATS: dict[str, Callable[[Comparison], str]] = {
    "csv": as_csv,
    "markdown": as_markdown,
    "latex": as_latex,
}


def _cell(value: Estimate | None, with_interval: bool, sign: str = "") -> str:
    if value is None:
        return ""
    half = f" ± {value.high - value.mean:.3f}" if with_interval and value.high is not None else ""
    return f"{value.mean:{sign}.3f}{half}"
