"""``vnfake fakenewsnet train``, ``compare`` and ``drift``."""

from pathlib import Path
from typing import Any

import click

from vnfake.commands.fakenewsnet.options import data_option, encoder_option
from vnfake.commands.options import device_option, seed_option
from vnfake.commands.output import count, echo, echo_json, echo_table, json_option
from vnfake.fakenewsnet.registry import MODELS
from vnfake.store import Workspace

_COLUMNS = {"accuracy": "Accuracy", "f1": "Fake F1", "macro_f1": "Macro F1", "auc": "AUC"}
_SEEDS = click.IntRange(1, 100)


@click.command()
@data_option
@click.option(
    "--model",
    type=click.Choice(["gatv2", "paper", "gcn", "sage"]),
    help="paper is the published recipe.  [default: gatv2]",
)
@click.option("--name", help="What to call the run.  [default: after its model]")
@click.option(
    "--init-from", metavar="DATA[/RUN]", help="Start from another data set's run, or a run's file."
)
@encoder_option
@seed_option
@device_option
@json_option
@click.pass_obj
def train(workspace: Workspace, as_json: bool, **options: Any) -> None:
    """Train the graph model and the text model, and test them on held-out items.

    The data's own split is used if it has one.

    \b
    Example:
      vnfake fakenewsnet train --seed 1
      vnfake fakenewsnet train --data politifact --init-from gossipcop
    """
    from vnfake.fakenewsnet.train import train

    done = train(workspace, **options)
    if as_json:
        echo_json(done)
        return
    echo(
        f"Trained {done.model} on {count(done.training_items, 'item')} of {done.dataset} "
        f"({done.split} split, seed {done.seed}, {done.device}), kept as run {done.run}."
    )
    if done.inherited_features:
        echo(f"It started from pretrained weights for {count(done.inherited_features, 'feature')}.")
    sides = {"Validation": done.validation, "Test": done.test}
    if done.shares_only and done.text_only:
        sides |= {"Test, shares only": done.shares_only, "Test, text only": done.text_only}
    rows = [[side, s.n, *(_number(getattr(s, m)) for m in _COLUMNS)] for side, s in sides.items()]
    echo_table(["", "Items", *_COLUMNS.values()], rows)
    _echo_overlap(done.overlap)
    if done.curves:
        echo(f"Loss and F1 over {count(done.epochs, 'epoch')}: {done.curves}")


@click.command()
@data_option
@click.option(
    "--model",
    "models",
    type=click.Choice(MODELS),
    multiple=True,
    help="A row; may be repeated.  [default: all that the data allows]",
)
@click.option("--seeds", type=_SEEDS, default=5, show_default=True, help="Runs to average.")
@encoder_option
@device_option
@json_option
@click.pass_obj
def compare(workspace: Workspace, as_json: bool, **options: Any) -> None:
    """Score text models, graph models and two shortcuts on the same items and split.

    \b
    Example:
      vnfake fakenewsnet compare --seeds 3
      vnfake fakenewsnet compare --model svm --model gatv2 --model date
    """
    from vnfake.fakenewsnet.compare import compare, score_table

    done = compare(workspace, **options)
    if as_json:
        echo_json(done)
        return
    table = score_table(done)
    echo_table(table.header, table.rows)
    echo(f"\n{table.caption}")
    _echo_overlap(done.overlap)
    if done.left_out:
        echo(f"Left out of every row, for lack of shares or words: {count(done.left_out, 'item')}.")


@click.command()
@data_option
@click.option(
    "--until",
    type=click.IntRange(1900, 9999),
    metavar="YEAR",
    multiple=True,
    help="The last training year; may be repeated.  [default: 2015 and the last year but one]",
)
@click.option("--seeds", type=_SEEDS, default=3, show_default=True, help="Runs to average.")
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="A .png, .svg or .pdf to draw."
)
@encoder_option
@device_option
@json_option
@click.pass_obj
def drift(workspace: Workspace, out: Path | None, as_json: bool, **options: Any) -> None:
    """Train up to a year, test on each later one, and say which models decay.

    \b
    Example:
      vnfake fakenewsnet drift --until 2015 --until 2017
    """
    if out and out.suffix not in (".png", ".svg", ".pdf"):
        raise click.BadParameter("It must end in .png, .svg or .pdf.", param_hint="--out")
    from vnfake.fakenewsnet.drift import drift

    done = drift(workspace, out=out, **options)
    if as_json:
        echo_json(done)
        return
    for cut in done.cuts:
        echo(f"Trained up to {cut.until}: {cut.training_fake:,} fake, {cut.training_real:,} real.")
        counts = ["Test items, fake / real", *(f"{p.fake:,} / {p.real:,}" for p in cut.periods)]
        rows = [
            [
                MODELS[name].title,
                *(f"{p.f1[name]:.2f} / {p.macro_f1[name]:.2f}" for p in cut.periods),
            ]
            for name in cut.periods[0].f1
        ]
        echo_table(["Fake F1 / macro F1", *(p.name for p in cut.periods)], [counts, *rows])
        echo(f"{cut.finding}\n")
    if done.undated:
        echo(f"Left out for lack of a date: {count(done.undated, 'item')}.")
    echo(f"Plot: {done.figure}")


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _echo_overlap(overlap: int) -> None:
    if overlap:
        echo(f"Test items with a copy among those seen in training: {overlap:,}.")
