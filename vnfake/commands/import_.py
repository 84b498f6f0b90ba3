"""``vnfake import``."""

import click

from vnfake.commands.output import count, echo, echo_json, json_option, some
from vnfake.store import ImportReport, Workspace


@click.command("import")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@json_option
@click.pass_obj
def import_(workspace: Workspace, sources: tuple[str, ...], as_json: bool) -> None:
    """Add articles to the corpus. Importing the same thing twice changes nothing.

    \b
    Example:
      vnfake import vfnd
    """
    from vnfake.ingest.sources import import_sources

    reports = import_sources(workspace, sources)
    if as_json:
        echo_json({"imports": reports})
        return
    for report in reports:
        echo_import(report)


def echo_import(report: ImportReport) -> None:
    origin = report.provenance
    echo(f"{origin.name}: {count(report.added, 'new article')}, {report.known:,} already here")
    if report.updated:
        echo(f"  updated {report.updated:,}: a new label or new details")
    for verb, reasons in (
        ("merged", report.merged),
        ("skipped", report.skipped),
        ("noted", report.notes),
    ):
        for reason, items in reasons.items():
            echo(f"  {verb} {len(items):,}: {reason} ({some(items)})")
    if origin.license:
        echo(f"  Licence: {origin.license}")
    if origin.citation:
        echo(f"  Cite: {origin.citation}")
