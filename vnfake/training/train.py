"""Training one model on a workspace, and keeping it."""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from vnfake.device import falls_back_to_cpu, require_device
from vnfake.errors import VnfakeError
from vnfake.frames import Results, Tabular
from vnfake.models.base import StorableModel
from vnfake.models.nodes import Nodes, Supervision
from vnfake.models.registry import DEFAULT, storable_class
from vnfake.store import Workspace
from vnfake.store.artefact import read_header
from vnfake.training import shortcuts
from vnfake.training.columns import feature_columns
from vnfake.training.experiment import Experiment
from vnfake.training.metrics import METRICS, Scores, score
from vnfake.training.mistakes import Mistake, find_mistakes
from vnfake.training.retention import store_run
from vnfake.training.run_status import default_run, read_runs
from vnfake.training.run_store import EARLIER, RunStore, require_valid_name
from vnfake.training.runs import RUN_FORMAT, Run, RunInfo, default_name
from vnfake.training.text_range import TextRange
from vnfake.training.thresholds import Expectation, HeldOutScores
from vnfake.training.training_set import REMEDY, TrainingSet

_EXPECTED = ("expect.caught", "expect.false_alarms", "expect.unsure")


@dataclass(frozen=True)
class TrainReport(Tabular):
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
    replaced : str or None
        The name under which the run that it replaced is kept.
    pool : int
        With the data's own test split, the number of labels outside the test set. Otherwise 0.
    mistakes : list of Mistake
        The test articles that it got wrong, the worst first.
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
    replaced: str | None
    pool: int
    mistakes: Results[Mistake]

    SHOWN = ("run", "visible", "test.n", *(f"test.{name}" for name in METRICS), *_EXPECTED)


@falls_back_to_cpu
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
        Learn from this share of the checked labels, at most 0.7, and test on another 30%. If the
        data has its own test split, it is a share of the other labels, and may be 1. The default
        is to learn from all of them, with no test.
    seed : int
        Draws the split and the first weights.
    features : str, optional
        The name or folder of a Hugging Face encoder whose vectors are added, or a file of vectors
        by id.
    metadata : bool
        Add the imported columns, except labels, ids, sources and dates.
    device : {"auto", "cpu", "cuda"}
    name : str, optional
        The run's name. The default is made from the options. An earlier run of that name is kept
        as ``NAME@1``, ``NAME@2`` and so on; the last three are.

    Returns
    -------
    TrainReport
    """
    kind = storable_class(model)
    if (features or metadata) and not kind.takes_extras:
        raise VnfakeError(
            f"The {model}'s model takes no --features or --metadata. Use --model {DEFAULT}."
        )
    if features and Path(features).exists():
        features = str(Path(features).absolute())
    name = name or default_name(model, features, metadata, labeled, seed)
    require_valid_name(name)
    require_device(device)
    store = RunStore(workspace.runs_folder)
    is_plain = name == default_name(model, None, False, labeled, seed)
    is_experiment = not is_plain and name not in _in_service(workspace)
    with workspace.corpus() as corpus:
        labels = corpus.label_fingerprint()
    experiment = Experiment.of(workspace)
    with workspace.corpus() as corpus:
        training_set = TrainingSet.of(corpus, experiment.graph.ids)
    split = None if labeled is None else experiment.splits("random", labeled, seed)[0]
    supervision = experiment.supervision(split, seed)
    columns = feature_columns(experiment.articles, supervision) if metadata else []

    nodes = experiment.nodes(features, columns, device)
    fitted = kind(device=device).fit(nodes, supervision)
    held_out, text_range = verdict_basis(fitted, nodes, supervision)
    tested = split.test if split else np.empty(0, np.int64)
    test = score(experiment.y[tested], fitted.p_fake_[tested]) if split else None

    info = RunInfo(
        name=name,
        model=model,
        labeled=labeled,
        seed=seed,
        device=fitted.device_,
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
        is_experiment=is_experiment,
    )
    run = Run(
        info, fitted.p_fake_, fitted.export_state(), held_out, training_set, supervision.y >= 0
    )
    replaced = store_run(workspace, run, experiment.graph)
    default = default_run(read_runs(workspace))
    curves = store.save_curves(name, fitted.history_)
    shortcut = shortcuts.by_category("source", experiment.sources, experiment.y)
    real, fake = (int(np.sum(supervision.checked == label)) for label in (0, 1))
    return TrainReport(
        run=name,
        model=model,
        device=fitted.device_,
        labeled=labeled,
        seed=seed,
        visible=real + fake,
        assumed=int(supervision.assumed.sum()),
        test=test,
        given=split.given if split else 0,
        overlap=split.overlap if split else 0,
        source_shortcut=shortcut if shortcut and shortcut.misleads else None,
        file=store.file(name),
        curves=curves,
        columns=columns,
        is_default=default is not None and default.name == name,
        expect=held_out.expectation(real, fake) if held_out else None,
        replaced=replaced,
        pool=split.pool if split else 0,
        mistakes=find_mistakes(name, [experiment.articles[n] for n in tested], run.p_fake[tested]),
    )


def retrain(workspace: Workspace) -> TrainReport:
    """Train on every label, with the options of the run that answers now, and take its place."""
    if not (default := default_run(read_runs(workspace))):
        return train(workspace)
    info = read_header(RunStore(workspace.runs_folder).file(default.name), REMEDY)
    name = default.name.partition(EARLIER)[0] if default.saw_every_label else None
    options = {key: info[key] for key in ("model", "seed", "features", "metadata")}
    return train(workspace, name=name, **options)


def _in_service(workspace: Workspace) -> set[str]:
    """The names of the runs that are no experiments. Neither is a run that replaces one."""
    return {run.name for run in read_runs(workspace) if run.answers and not run.is_experiment}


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
