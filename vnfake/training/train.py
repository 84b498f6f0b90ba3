"""Training one model on a workspace, and keeping it."""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from vnfake.device import pick_device
from vnfake.errors import VnfakeError
from vnfake.models import network
from vnfake.models.nodes import Extras
from vnfake.store import Workspace
from vnfake.training import figures, shortcuts
from vnfake.training.experiment import Study
from vnfake.training.metrics import Scores, score
from vnfake.training.runs import Run, RunInfo, run_file


@dataclass(frozen=True)
class TrainReport:
    """``given`` counts test articles that the data's own split set aside, and ``overlap`` those
    with a visible near-copy. ``source_shortcut`` is set when the source alone gives labels away."""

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


def train(
    workspace: Workspace,
    *,
    model: str = "gcn",
    labeled: float | None = None,
    seed: int = 0,
    features: str | None = None,
    metadata: bool = False,
    device: str = "auto",
    name: str | None = None,
) -> TrainReport:
    """Learn from the share ``labeled`` of the labels and test on 30% more, or learn from all."""
    if model == "paper" and (features or metadata):
        raise VnfakeError("The paper's model takes no --features or --metadata. Use --model gcn.")
    if features and Path(features).is_dir():
        features = str(Path(features).absolute())
    name = name or (model if labeled is None else f"{model}-{labeled:g}-seed{seed}")
    path, where = run_file(workspace, name), pick_device(device)
    with workspace.corpus() as corpus:
        labels = corpus.label_fingerprint()
    study = Study.of(workspace)
    split = None if labeled is None else study.splits("random", labeled, seed)[0]
    task = study.supervision(split, seed)

    nodes = study.nodes(Extras(features, metadata), where.type)
    (fitted,) = network(model).fit(nodes, [task], where)
    test = score(study.y[split.test], fitted.p_fake[split.test]) if split else None

    info = RunInfo(
        name=name,
        model=model,
        labeled=labeled,
        seed=seed,
        device=where.type,
        features=features,
        metadata=metadata,
        graph=study.graph.fingerprint,
        labels=labels,
        fake_share=task.fake_share,
        finished=datetime.now(UTC).isoformat(),
        test=asdict(test) if test else None,
        columns=sorted({column for row in nodes.metadata or [] for column in row}),
    )
    Run(info, fitted.p_fake, fitted.arrays).save(path)
    curves = path.with_suffix(".png")
    figures.save(figures.training_curves(fitted.history), curves)
    shortcut = shortcuts.by_category("source", study.sources, study.y)
    return TrainReport(
        run=name,
        model=model,
        device=where.type,
        labeled=labeled,
        seed=seed,
        visible=int(np.sum((task.y >= 0) & ~task.assumed)),
        assumed=int(task.assumed.sum()),
        test=test,
        given=split.given if split else 0,
        overlap=split.overlap if split else 0,
        source_shortcut=shortcut if shortcut and shortcut.misleads else None,
        file=path,
        curves=curves,
    )
