"""Training one model on a workspace, and keeping it."""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from vnfake.device import pick_device
from vnfake.errors import VnfakeError
from vnfake.models.base import StorableModel
from vnfake.models.nodes import Nodes, Supervision
from vnfake.models.registry import DEFAULT, storable_class
from vnfake.store import Workspace
from vnfake.training import shortcuts
from vnfake.training.columns import feature_columns
from vnfake.training.experiment import Experiment
from vnfake.training.metrics import Scores, score
from vnfake.training.run_status import default_run, list_runs
from vnfake.training.run_store import RunStore
from vnfake.training.runs import RUN_FORMAT, Run, RunInfo, default_name, run_file
from vnfake.training.text_range import TextRange
from vnfake.training.thresholds import Expectation, HeldOutScores


@dataclass(frozen=True)
class TrainReport:
    """What ``train`` did.

    Attributes
    ----------
    run : str
        The name under which it was stored, in ``file``. ``curves`` is a picture of its training.
    visible, assumed : int
        How many checked and how many assumed labels it learnt from.
    test : Scores or None
        None if it saw every label.
    given, overlap : int
        Test articles that the data's own split set aside, and those with a visible near-copy.
    source_shortcut : Shortcut or None
        Set when the source alone gives the labels away.
    columns : list of str
        The imported columns that it learnt from.
    is_default : bool
        Whether this run now answers when none is named.
    expect : Expectation or None
        What its verdicts did to labels that it had not seen. None for the paper's model.
    """

    run: str
    model: str
    device: str
    labeled: float | None
    seed: int
    visible: int
    assumed: int
    test: Scores | None
    given: int
    overlap: int
    source_shortcut: shortcuts.Shortcut | None
    file: Path
    curves: Path
    columns: list[str]
    is_default: bool
    expect: Expectation | None


def train(
    workspace: Workspace,
    *,
    model: str = DEFAULT,
    labeled: float | None = None,
    seed: int = 0,
    features: str | None = None,
    metadata: bool = False,
    device: str = "auto",
    name: str | None = None,
) -> TrainReport:
    """Train a model on the workspace's graph, and store it as a run.

    Parameters
    ----------
    workspace : Workspace
        Its graph must be up to date.
    model : {"gcn", "paper"}
    labeled : float, optional
        Learn from this share of the checked labels, at most 0.7, and test on another 30%. The
        default is to learn from all of them, with no test.
    seed : int
        Draws the split and the first weights.
    features : str, optional
        The name or folder of a Hugging Face encoder whose vectors are added.
    metadata : bool
        Add the imported columns, except labels, ids, sources and dates.
    device : {"auto", "cpu", "cuda"}
    name : str, optional
        The run's name. The default is made from the options. A run of that name is replaced.

    Returns
    -------
    TrainReport
    """
    kind = storable_class(model)
    if (features or metadata) and not kind.takes_extras:
        raise VnfakeError(
            f"The {model}'s model takes no --features or --metadata. Use --model {DEFAULT}."
        )
    if features and Path(features).is_dir():
        features = str(Path(features).absolute())
    name = name or default_name(model, features, metadata, labeled, seed)
    path, device = run_file(workspace, name), pick_device(device).type
    with workspace.corpus() as corpus:
        labels = corpus.label_fingerprint()
    experiment = Experiment.of(workspace)
    split = None if labeled is None else experiment.splits("random", labeled, seed)[0]
    supervision = experiment.supervision(split, seed)
    columns = feature_columns(experiment.articles, supervision) if metadata else []

    nodes = experiment.nodes(features, columns, device)
    fitted = kind(device=device).fit(nodes, supervision)
    held_out, text_range = verdict_basis(fitted, nodes, supervision)
    test = score(experiment.y[split.test], fitted.p_fake_[split.test]) if split else None

    info = RunInfo(
        name=name,
        model=model,
        labeled=labeled,
        seed=seed,
        device=device,
        features=features,
        metadata=metadata,
        graph=experiment.graph.fingerprint,
        labels=labels,
        fake_share=supervision.fake_share,
        finished=datetime.now(UTC).isoformat(),
        test=asdict(test) if test else None,
        columns=columns,
        run_format=RUN_FORMAT,
        text_range=text_range,
    )
    Run(info, fitted.p_fake_, fitted.export_state(), held_out).save(path)
    default = default_run(list_runs(workspace))
    curves = RunStore(workspace.runs_folder).save_curves(name, fitted.history_)
    shortcut = shortcuts.by_category("source", experiment.sources, experiment.y)
    real, fake = (int(np.sum(supervision.checked == label)) for label in (0, 1))
    return TrainReport(
        run=name,
        model=model,
        device=device,
        labeled=labeled,
        seed=seed,
        visible=real + fake,
        assumed=int(supervision.assumed.sum()),
        test=test,
        given=split.given if split else 0,
        overlap=split.overlap if split else 0,
        source_shortcut=shortcut if shortcut and shortcut.misleads else None,
        file=path,
        curves=curves,
        columns=columns,
        is_default=default is not None and default.name == name,
        expect=held_out.expectation(real, fake) if held_out else None,
    )


def verdict_basis(
    fitted: StorableModel, nodes: Nodes, supervision: Supervision
) -> tuple[HeldOutScores | None, TextRange]:
    """What a fitted model's verdicts rest on: its held-out scores, and the labels' kind of text."""
    rows = supervision.trusted_rows()
    texts, y = [nodes.texts[row] for row in rows], supervision.y[rows]
    held_out = None
    if fitted.held_out_ is not None:
        outlets = np.zeros_like(y) if supervision.outlets is None else supervision.outlets[rows]
        held_out = HeldOutScores.of(fitted.held_out_[rows], y, outlets)
    return held_out, TextRange.of(texts, y, needs_diacritics=not fitted.reads_without_diacritics)
