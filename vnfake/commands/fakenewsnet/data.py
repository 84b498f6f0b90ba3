"""``vnfake fakenewsnet import`` and ``export``."""

from pathlib import Path
from typing import Any

import click

from vnfake.commands.fakenewsnet.options import data_option
from vnfake.commands.options import encoding_option, label_value_options
from vnfake.commands.output import count, echo, echo_json, json_option, some
from vnfake.store import Workspace


@click.command("import")
@click.argument("sources", metavar="PATH...", nargs=-1, required=True)
@click.option("--name", help="What to call the data set.  [default: after its path]")
@click.option(
    "--feature",
    type=click.Choice(["profile", "spacy", "bert", "content"]),
    help="Which of UPFD's feature sets.  [default: profile]",
)
@label_value_options
@click.option("--month-first/--day-first", default=None, help="How to read 03/04/2024.")
@encoding_option
@json_option
@click.pass_obj
def import_(
    workspace: Workspace,
    sources: tuple[str, ...],
    name: str | None,
    feature: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Read news and its shares, and make each item a graph.

    PATH is a folder or tables of news and shares, FakeNewsNet's CSVs, the Kaggle table, the
    collector's folders, UPFD's raw files, or a graph that export wrote. upfd:politifact and
    upfd:gossipcop download UPFD. A stored data set is replaced only by one that holds all of it, or
    by --name. Its runs and feedback stay.

    \b
    Example:
      vnfake fakenewsnet import news.csv shares.csv --name mine
      vnfake fakenewsnet import upfd:gossipcop --feature content
    """
    from vnfake.fakenewsnet.importing import import_data
    from vnfake.fakenewsnet.readers.columns import TableOptions

    report = import_data(workspace, sources, TableOptions(**options), name=name, feature=feature)
    if as_json:
        echo_json(report)
        return
    echo(
        f"{'Replaced' if report.replaced else 'Imported'} {report.name}: "
        f"{count(report.items, 'item')} ({report.fake:,} fake, {report.real:,} real, "
        f"{report.unlabelled:,} unlabelled) and {count(report.shares, 'share')}."
    )
    if report.kept_beside:
        echo(
            f"The data set {report.kept_beside} was left as it is, because it is damaged or holds "
            f"news or shares that this one lacks. To replace it, add --name {report.kept_beside}."
        )
    if report.shares and report.without_shares:
        echo(f"Without shares: {count(report.without_shares, 'item')}.")
    if report.profile_columns:
        echo(f"Profile columns: {some(report.profile_columns, 10)}.")
    if report.split:
        echo(f"Its own split: {', '.join(f'{n:,} {side}' for side, n in report.split.items())}.")
    for remark, places in report.remarks.items():
        echo(f"{remark[0].upper()}{remark[1:]} ({len(places):,}):")
        for place in places[:5]:
            echo(f"  {place[:200]}")
        if len(places) > 5:
            echo("  ... (--json lists them all)")
    echo("Next: vnfake fakenewsnet train")


@click.command()
@click.argument("out", type=click.Path(path_type=Path))
@data_option
@click.option("--force", is_flag=True, help="Replace a file that is already there.")
@json_option
@click.pass_obj
def export(workspace: Workspace, out: Path, data: str | None, force: bool, as_json: bool) -> None:
    """Write news, sources, shares and users as an RDF knowledge graph.

    OUT is a .nt or .ttl file, or a folder for graph.nt. The graph holds all the data, feedback,
    texts and user names included, and import reads it back.

    \b
    Example:
      vnfake fakenewsnet export graph.nt
    """
    from vnfake.fakenewsnet import feedback_store
    from vnfake.fakenewsnet.export import export
    from vnfake.fakenewsnet.storage import DatasetStore

    done = export(feedback_store.load(DatasetStore.find(workspace, data)).dataset, out, force=force)
    if as_json:
        echo_json(done)
    else:
        echo(
            f"Wrote {count(done.triples, 'triple')} on {count(done.news, 'item')} and "
            f"{count(done.shares, 'share')} to {done.file}."
        )
