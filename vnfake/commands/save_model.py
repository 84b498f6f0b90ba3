"""``vnfake save-model``."""

from pathlib import Path
from typing import Any

import click

from vnfake.commands.options import run_option
from vnfake.commands.output import echo, echo_json, json_option
from vnfake.store import Workspace


@click.command("save-model")
@click.argument("out", type=click.Path(path_type=Path))
@run_option
@click.option(
    "--with-text", is_flag=True, help="Show an article that has no title by its opening words."
)
@click.option(
    "--keep-column",
    "keep_columns",
    metavar="NAME",
    multiple=True,
    help="Pass on what the run learnt from this column, although it may name accounts.",
)
@click.option(
    "--private", is_flag=True, help="Save it for your own use, where a set's terms forbid sharing."
)
@json_option
@click.pass_obj
def save_model(workspace: Workspace, out: Path, as_json: bool, **options: Any) -> None:
    """Save a trained model as one folder, to use on another machine.

    \b
    Example:
      vnfake save-model my-model
      vnfake predict --model my-model posts.csv
    """
    from vnfake.release.saved_model import save_model

    saved = save_model(workspace, out, **options)
    if as_json:
        echo_json(saved)
        return
    echo(f"Saved the run {saved.run} in {out}. It holds:")
    for item in saved.holds:
        echo(f"  {item}")
    if saved.restricted_by:
        echo(f"Do not pass it on: the terms of {', '.join(saved.restricted_by)} forbid that.")
