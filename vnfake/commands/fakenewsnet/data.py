"""``vnfake fakenewsnet import`` and ``export``."""

from pathlib import Path
from typing import Any

import click

from vnfake.commands.fakenewsnet.options import data_option, month_first_option
from vnfake.commands.options import (
    encoding_option,
    keep_contacts_option,
    keep_names_option,
    label_value_options,
)
from vnfake.commands.output import count, echo, echo_json, json_option, some
from vnfake.store import Workspace

# What an export may have done: its count's name, what is counted, and the option that undoes it.
_REDACTIONS = (
    ("users_renamed", "User names replaced by pseudonyms", "--keep-names"),
    ("ids_renamed", "Ids of shares and posts replaced by pseudonyms", "--keep-names"),
    ("profile_texts_left_out", "Profile texts left out", "--keep-names"),
    (
        "addresses_left_out",
        "Social addresses, and sources that are no site, left out",
        "--keep-names",
    ),
    ("contacts_masked", "Phone numbers and e-mail addresses masked", "--keep-contacts"),
    ("texts_withheld", "Texts withheld", "--with-text"),
)


@click.command("import")
@click.argument("sources", metavar="PATH...", nargs=-1, required=True)
@click.option("--name", help="What to call the data set.  [default: after its path]")
@click.option(
    "--feature",
    type=click.Choice(["profile", "spacy", "bert", "content"]),
    help="Which of UPFD's feature sets.  [default: profile]",
)
@click.option("--label-column", metavar="NAME", help="The news table's column of labels.")
@label_value_options
@month_first_option
@click.option("--day-first", is_flag=True, help="Refuse dates that show the month first.")
@encoding_option
@json_option
@click.pass_obj
def import_(
    workspace: Workspace,
    sources: tuple[str, ...],
    name: str | None,
    feature: str | None,
    label_column: str | None,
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

    told = TableOptions(columns={"label": label_column} if label_column else {}, **options)
    report = import_data(workspace, sources, told, name=name, feature=feature)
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
@keep_names_option
@keep_contacts_option
@click.option("--with-text", is_flag=True, help="Include texts whose terms forbid passing them on.")
@click.option("--force", is_flag=True, help="Replace a file that is already there.")
@json_option
@click.pass_obj
def export(
    workspace: Workspace, out: Path, data: str | None, force: bool, as_json: bool, **rules: bool
) -> None:
    """Write news, sources, shares and users as an RDF knowledge graph.

    OUT is a .nt or .ttl file, or a folder for graph.nt. Accounts get pseudonyms, phone numbers
    and e-mail addresses are masked, and texts that may not be passed on are withheld. Import
    reads the graph back.

    \b
    Example:
      vnfake fakenewsnet export graph.nt
      vnfake fakenewsnet export backup.nt --keep-names --keep-contacts --with-text
    """
    from vnfake.fakenewsnet import feedback_store
    from vnfake.fakenewsnet.export import export
    from vnfake.fakenewsnet.privacy import Redactor
    from vnfake.fakenewsnet.storage import DatasetStore
    from vnfake.store.pseudonyms import Pseudonyms

    dataset = feedback_store.load(DatasetStore.find(workspace, data)).dataset
    done = export(dataset, out, Redactor(Pseudonyms(workspace), **rules), force=force)
    if as_json:
        echo_json(done)
        return
    echo(
        f"Wrote {count(done.triples, 'triple')} on {count(done.news, 'item')} and "
        f"{count(done.shares, 'share')} to {done.file}."
    )
    for name, what, option in _REDACTIONS:
        if number := getattr(done.redactions, name):
            echo(f"{what}: {number:,} ({option} keeps them).")
    if done.terms and done.terms.license:
        echo(f"Terms of the data: {done.terms.license}.")
    elif not done.terms and done.redactions.texts_withheld:
        echo("The terms of the data are unknown. Import its own files again to record them.")
