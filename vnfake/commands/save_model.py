"""``vnfake save-model``."""

from pathlib import Path

import click

from vnfake.commands.options import run_option
from vnfake.commands.output import echo, echo_json, json_option
from vnfake.store import Workspace


@click.command("save-model")
@click.argument("out", type=click.Path(path_type=Path))
@run_option
@json_option
@click.pass_obj
def save_model(workspace: Workspace, out: Path, run: str | None, as_json: bool) -> None:
    """Save a trained model as one folder, to use on another machine.

    \b
    Example:
      vnfake save-model my-model
      vnfake predict --model my-model posts.csv
    """
    from vnfake.release.saved_model import save_model

    name = save_model(workspace, out, run)
    if as_json:
        echo_json({"run": name, "folder": out})
    else:
        echo(f"Saved the run {name} in {out}.")
