"""The import report, as the ``fakenewsnet`` commands begin it and show it."""

import logging

from vnfake.store import ImportReport, Provenance

_PLACES_SHOWN = 3

log = logging.getLogger(__name__)


def new_report(source: object = "") -> ImportReport:
    """An empty report on reading ``source``."""
    return ImportReport(Provenance(key=str(source), name=str(source)))


def remarks(report: ImportReport) -> dict[str, list[str]]:
    """All that was left out or mended, each with the rows that it befell."""
    return report.skipped | report.notes


def log_remarks(report: ImportReport) -> None:
    """Warn of each remark, for a command that reads files without importing them."""
    for remark, places in remarks(report).items():
        hidden = len(places) - _PLACES_SHOWN
        more = f" and {hidden:,} more" if hidden > 0 else ""
        log.warning("%s: %s%s", remark, "; ".join(places[:_PLACES_SHOWN]), more)
