"""A comparison as a table, and as one HTML file that needs nothing beside it."""

import io
from pathlib import Path

from jinja2 import Environment
from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.figure import Figure

from vnfake.evaluation import plots, tables
from vnfake.evaluation.compare import Comparison, Plan, compare
from vnfake.store import Workspace
from vnfake.store.atomic import atomic
from vnfake.training import shortcuts
from vnfake.training.experiment import Experiment
from vnfake.training.figures import training_curves
from vnfake.training.metrics import NO_FAKE_FOUND

_TESTED = {
    "random": "30% of them are tested on",
    "source": "each source is held out in turn",
    "time": "the latest 30% are tested on",
}


def evaluate(workspace: Workspace, plan: Plan, report: Path | None = None) -> Comparison:
    """Compare models on the same splits, and write a report with pictures.

    Parameters
    ----------
    workspace : Workspace
        Its graph must be up to date. No run is stored or changed.
    plan : Plan
    report : Path, optional
        The HTML file to write. The default is ``report.html`` in the workspace.

    Returns
    -------
    Comparison
        Its ``rows`` hold each metric's mean and 95% interval, for each model, K and label share.
    """
    experiment = Experiment.of(workspace)
    comparison = compare(experiment, plan)
    with atomic(report or workspace.report_file) as file:
        file.write(_page(experiment, comparison).encode())
    return comparison


def score_table(comparison: Comparison) -> tables.ScoreTable:
    """The results, grouped by label share."""
    paired = {"accuracy": "Accuracy vs SVM", "auc": "AUC vs SVM"}
    if not any(result.versus_svm for result in comparison.rows):
        paired = {}
    rows = [
        [
            f"{result.labeled * 100:g}%",
            result.name,
            *tables.score_cells(result.metrics),
            *(tables.cell(result.versus_svm.get(name), signed=True) for name in paired),
        ]
        for result in sorted(comparison.rows, key=lambda result: result.labeled)
    ]
    header = ["Labelled", "Model", *tables.HEADINGS, *paired.values()]
    return tables.ScoreTable(header, rows, _caption(comparison), names=2)


def score_csv(comparison: Comparison) -> str:
    """Every mean and interval at full precision."""
    rows = [
        {"model": result.model, "k": result.k, "labeled": result.labeled}
        | tables.estimate_fields(result.metrics)
        | tables.estimate_fields(result.versus_svm, "_vs_svm")
        for result in comparison.rows
    ]
    return tables.as_csv(rows)


def _caption(comparison: Comparison) -> str:
    seeds, results = comparison.plan.seeds, comparison.rows
    tested = _TESTED[comparison.plan.split]
    if comparison.given:
        tested = (
            f"{results[0].seeds[0].n:,} are tested on, and {comparison.given:,} of those are the "
            f"data's own test split, which no seed varies ({comparison.overlap:,} have a visible "
            "near-copy)"
        )
    caption = (
        f"{comparison.articles:,} articles, {comparison.checked:,} with a checked label; {tested}. "
        f"{tables.means_caption(seeds)}"
    )
    if any(one.model != "majority" and not one.metrics["recall"].mean for one in results):
        return f"{caption} {NO_FAKE_FOUND}"
    return caption


def _page(experiment: Experiment, comparison: Comparison) -> str:
    focus = comparison.focus
    source = Path(__file__).with_name("report.html").read_text("utf-8")
    template = Environment(autoescape=True, trim_blocks=True).from_string(source)
    return template.render(
        table=score_table(comparison),
        plan=comparison.plan,
        focus=focus,
        shortcut=shortcuts.by_category("source", experiment.sources, experiment.y),
        k=experiment.graph.k,
        curves=_svg(plots.label_curves(comparison)),
        errors=_svg(plots.errors_and_calibration(focus)),
        training=_svg(training_curves(focus.history)) if focus.history else None,
        graph=_svg(plots.graph_picture(experiment.graph.indices, experiment.y)),
    )


def _svg(figure: Figure) -> Markup:
    out = io.StringIO()
    no_links = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    with rc_context({"svg.hashsalt": "vnfake"}):
        figure.savefig(out, format="svg", metadata=no_links)
    return Markup(out.getvalue()[out.getvalue().index("<svg") :])
