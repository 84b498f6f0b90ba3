"""Options that several commands share."""

import math
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from vnfake.store import Workspace

MAX_LABELED = 0.7  # as in ``training.splits``, which is too slow to load for --help


class InWorkingOrder(click.Group):
    """Lists its commands in the order that they were added."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


class Share(click.FloatRange):
    """A number in a range, which NaN is not."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        share = super().convert(value, param, ctx)
        if math.isnan(share):
            self.fail(f"{value} is not a number.", param, ctx)
        return share


class LabeledShare(Share):
    """A share of the labels that leaves room for a test set, unless the data brings its own."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        share = super().convert(value, param, ctx)
        if share > MAX_LABELED and not (ctx and _has_test_split(ctx.obj)):
            self.fail(f"{value} is above {MAX_LABELED}, and the rest is the test set.", param, ctx)
        return share


def _has_test_split(workspace: Workspace) -> bool:
    if workspace.is_empty():
        return False
    with workspace.corpus() as corpus:
        return any(article.split == "test" for article in corpus.articles())


class Several(click.ParamType):
    """Values of one kind, with commas between them."""

    name = "list"

    def __init__(self, kind: click.ParamType) -> None:
        self._kind = kind

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return [self._kind.convert(part.strip(), param, ctx) for part in value.split(",")]


def _known_encoding(ctx: click.Context, param: click.Parameter, name: str | None) -> str | None:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, ValueError) as error:
        raise click.BadParameter(f"{name!r} is not known. Try cp1258 or utf-16.") from error
    return name


def _hide_gpus_if_cpu(ctx: click.Context, param: click.Parameter, name: str) -> str:
    """Keep every library away from CUDA. Once torch is loaded, the process is someone else's."""
    if name == "cpu" and "torch" not in sys.modules:
        ctx.with_resource(_environment_variable("CUDA_VISIBLE_DEVICES", ""))
    return name


@contextmanager
def _environment_variable(name: str, value: str) -> Iterator[None]:
    before = os.environ.get(name)
    os.environ[name] = value
    try:
        yield
    finally:
        if before is None:
            del os.environ[name]
        else:
            os.environ[name] = before


SEED = click.IntRange(0, 2**31 - 1)
LABELED_SHARE = LabeledShare(0, 1, min_open=True)
MODEL_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

seed_option = click.option("--seed", type=SEED, default=0, show_default=True, help="Random seed.")
run_option = click.option(
    "--run",
    metavar="NAME",
    help="The run to use.  [default: the one that `vnfake runs` marks]",
)
false_alarms_option = click.option(
    "--false-alarms",
    type=Share(0, 1, min_open=True, max_open=True),
    metavar="SHARE",
    help="The share of real items that may be called fake.  [default: 0.02]",
)
mistakes_option = click.option(
    "--to",
    "sheet",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the test's mistakes, worst first, to this new .xlsx or .csv file.",
)
keep_names_option = click.option(
    "--keep-names", is_flag=True, help="Publish people's names in place of pseudonyms."
)
keep_contacts_option = click.option(
    "--keep-contacts", is_flag=True, help="Leave phone numbers and e-mail addresses unmasked."
)
encoding_option = click.option(
    "--encoding", callback=_known_encoding, help="For text that is not UTF-8 or UTF-16."
)
device_option = click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda"]),
    default="auto",
    show_default=True,
    callback=_hide_gpus_if_cpu,
    help="Where to compute; auto takes CUDA where it is faster. The default model for articles "
    "always trains on the CPU.",
)


def label_value_options(command: Callable[..., Any]) -> Callable[..., Any]:
    ignore = click.option("--ignore-labels", is_flag=True, help="Leave the labels out.")
    return label_meaning_options(ignore(command))


def label_meaning_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for label in ("real", "fake"):
        names, meaning = (f"--{label}-value", f"{label}_values"), f"A label that means {label}."
        command = click.option(*names, metavar="V", multiple=True, help=meaning)(command)
    return command


def extras_options(command: Callable[..., Any]) -> Callable[..., Any]:
    features = click.option(
        "--features",
        metavar="NAME|FILE",
        help="Add the vectors of a Hugging Face encoder, given by name or folder, or those in a "
        "file that lists them by id.",
    )
    metadata = click.option(
        "--metadata", is_flag=True, help="Add imported columns, such as accounts and share counts."
    )
    return features(metadata(command))
