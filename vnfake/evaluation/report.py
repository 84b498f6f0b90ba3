"""A comparison as one HTML file that needs nothing beside it."""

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
from vnfake.training.experiment import Study
from vnfake.training.figures import training_curves


def evaluate(workspace: Workspace, plan: Plan, report: Path | None = None) -> Comparison:
    """Run the comparison, and write its report to ``report`` or into the workspace."""
    study = Study.of(workspace)
    comparison = compare(study, plan)
    with atomic(report or workspace.report_file) as file:
        file.write(_page(study, comparison).encode())
    return comparison


def _page(study: Study, comparison: Comparison) -> str:
    focus = comparison.focus
    header, rows = tables.cells(comparison)
    source = Path(__file__).with_name("report.html").read_text("utf-8")
    template = Environment(autoescape=True, trim_blocks=True).from_string(source)
    return template.render(
        caption=tables.caption(comparison),
        header=header,
        rows=rows,
        plan=comparison.plan,
        focus=focus,
        shortcut=shortcuts.by_category("source", study.sources, study.y),
        k=study.graph.k,
        curves=_svg(plots.label_curves(comparison)),
        errors=_svg(plots.errors_and_calibration(focus)),
        training=_svg(training_curves(focus.history)) if focus.history else None,
        graph=_svg(plots.graph_picture(study.graph.indices, study.y)),
    )


def _svg(figure: Figure) -> Markup:
    out = io.StringIO()
    no_links = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    with rc_context({"svg.hashsalt": "vnfake"}):
        figure.savefig(out, format="svg", metadata=no_links)
    return Markup(out.getvalue()[out.getvalue().index("<svg") :])
