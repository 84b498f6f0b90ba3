"""The figures of docs/fakenewsnet.md, one part at a time.

    python benchmarks/fakenewsnet.py targets    # the default model, 5 seeds on each set
    python benchmarks/fakenewsnet.py compare --data politifact --seeds 5
    python benchmarks/fakenewsnet.py shortcuts  # what PolitiFact's scores owe to dates
    python benchmarks/fakenewsnet.py early      # accuracy on the first few shares
    python benchmarks/fakenewsnet.py feedback
    python benchmarks/fakenewsnet.py drift

Each call builds its workspace afresh. `--cache FILE` keeps the DistilBERT vectors between calls.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from vnfake.fakenewsnet import feedback_store, runs
from vnfake.fakenewsnet.feedback import give_feedback
from vnfake.fakenewsnet.importing import import_data
from vnfake.fakenewsnet.models.base import Runtime
from vnfake.fakenewsnet.storage import DatasetStore
from vnfake.fakenewsnet.train import train
from vnfake.store import Workspace

DATA = Path("../shared/data/fakenewsnet")
SETS = {name: name for name in ("upfd", "politifact", "gossipcop")} | {"titles": "titles.csv.gz"}
ACCOUNT_CREATED = "profile_7"  # in UPFD's profile features


def stored(workspace: Workspace, name: str) -> DatasetStore:
    if not DatasetStore(workspace, name).data_file.exists():
        import_data(workspace, [str(DATA / SETS[name])], name=name)
    return DatasetStore(workspace, name)


def seeds(workspace: Workspace, name: str, count: int, **options: str) -> None:
    started = time.process_time()
    done = [train(workspace, data=name, seed=s, name=f"seed{s}", **options) for s in range(count)]
    for part in ("test", "shares_only") if done[0].text_only else ("test",):
        for metric in ("accuracy", "f1"):
            values = [getattr(getattr(run, part), metric) for run in done]
            spread = f"{min(values):.3f} to {max(values):.3f}"
            print(f"{name} {part} {metric}: {np.mean(values):.3f} ({spread})")
    each = (time.process_time() - started) / count
    print(f"{name}: {each:.0f} CPU seconds a run, overlap {done[0].overlap}", flush=True)


def targets(workspace: Workspace, count: int) -> None:
    for name in ("upfd", "politifact", "gossipcop"):
        seeds(workspace, stored(workspace, name).name, count)


def shortcuts(workspace: Workspace, count: int) -> None:
    """Without the one profile feature that is a date; then on the items first shared from 2016."""
    for name in ("upfd", "politifact"):
        dataset = stored(workspace, name).load()
        undated = dataset.with_columns([c for c in dataset.columns if c != ACCOUNT_CREATED])
        DatasetStore(workspace, f"{name}-undated").save(undated)
        seeds(workspace, f"{name}-undated", count)
    late = [i.split == "test" and (i.date or 0) >= 1_451_606_400 for i in dataset.items]
    test = dataset.subset(late)
    y = test.classes()
    called = [trained(workspace, "politifact", s).decision_function(test) > 0 for s in range(count)]
    recalls = [
        f"{np.mean(np.array(called)[:, y == c] == c):.3f} of {np.sum(y == c)}" for c in (1, 0)
    ]
    print(f"From 2016 on, right on {recalls[0]} fake and {recalls[1]} real test items")


def trained(workspace: Workspace, name: str, seed: int = 0):
    file = stored(workspace, name).runs.file(f"seed{seed}")
    if not file.exists():
        train(workspace, data=name, seed=seed, name=file.stem)
    return runs.load(file, Runtime.of(workspace))[0]


def early(workspace: Workspace, count: int) -> None:
    for name in ("politifact", "gossipcop"):
        detector, dataset = trained(workspace, name), stored(workspace, name).load()
        items = [item for item in dataset.items if item.split == "validation"]
        for size in (2, 5, 10, 50, 1000):
            cut = replace(dataset, items=[replace(i, shares=i.shares.first(size)) for i in items])
            _, text, joint = detector.log_odds(cut)
            right = [np.mean((logit > 0) == cut.classes()) for logit in (joint, text)]
            print(
                f"{name}, first {size} shares: graph and text {right[0]:.3f}, text {right[1]:.3f}"
            )


def feedback(workspace: Workspace, count: int) -> None:
    """Correct ten of the model's mistakes, one call each, in a copy of the workspace."""
    detector, dataset = trained(workspace, "gossipcop"), stored(workspace, "gossipcop").load()
    test = dataset.subset([n for n, item in enumerate(dataset.items) if item.split == "test"])
    before = (detector.decision_function(test) > 0) == test.classes()
    wrong = np.random.default_rng(0).choice(np.flatnonzero(~before), 10, replace=False)
    with tempfile.TemporaryDirectory() as folder:
        copy = DatasetStore(Workspace(Path(folder)), "gossipcop")
        copy.save(dataset)
        copy.runs.file("run").parent.mkdir()
        shutil.copy(stored(workspace, "gossipcop").runs.file("seed0"), copy.runs.file("run"))
        started = time.process_time()
        kept = [
            give_feedback(copy.workspace, items=[item.id], label=item.label).update.kept
            for item in test.subset(wrong).items
        ]
        seconds = (time.process_time() - started) / len(kept)
        assert len(feedback_store.load(copy).item_flags) == len(kept)
        logit = runs.load(copy.runs.file("run"), Runtime.of(workspace))[0].decision_function(test)
    after = (logit > 0) == test.classes()
    others = [np.delete(right, wrong).mean() for right in (before, after)]
    print(f"{seconds:.1f} CPU seconds a call; {sum(kept)} of {len(kept)} updates kept")
    print(f"The model now gets {after[wrong].sum()} of them right")
    print(f"Accuracy on the other test items: {others[0]:.3f} before, {others[1]:.3f} after")


def main() -> None:
    own = {part.__name__: part for part in (targets, shortcuts, early, feedback)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=[*own, "compare", "drift"])
    parser.add_argument("--data", choices=SETS, default="gossipcop")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--cache", type=Path)
    given, rest = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        if given.cache and given.cache.exists():
            shutil.copy(given.cache, workspace.cache_file)
        if given.part in own:
            own[given.part](workspace, given.seeds)
            return
        words = [given.part, "--data", stored(workspace, given.data).name, f"--seeds={given.seeds}"]
        command = [sys.executable, "-m", "vnfake", "--dir", str(workspace.path), "fakenewsnet"]
        subprocess.run([*command, *words, *rest], check=True)
        if given.cache and workspace.cache_file.exists():
            shutil.copy(workspace.cache_file, given.cache)


if __name__ == "__main__":
    main()
