"""JSON files of schema.org ClaimReview records. Each record becomes a fact-check."""

from collections.abc import Iterator
from pathlib import Path

from vnfake.ingest import files
from vnfake.ingest.options import ImportOptions
from vnfake.ingest.tables import records
from vnfake.store import Article, ImportReport

SUFFIXES = (".json", ".jsonl", ".jsonld")
HEAD = 100_000  # bytes in which the first record must appear

_KEY = b'"claimReviewed"'


def holds_reviews(path: Path) -> bool:
    """Whether it is a JSON file that opens with ClaimReview records."""
    if files.plain_name(path).suffix.lower() not in SUFFIXES:
        return False
    with files.open_bytes(path) as file:
        return _KEY in file.read(HEAD).replace(b"\0", b"")  # UTF-16 and -32 pad with zeros


def read(path: Path, options: ImportOptions, report: ImportReport) -> Iterator[Article]:
    """The file's fact-checks. A record with no claim is reported."""
    from vnfake.extract.claim_review import reviews_in_json

    table = records.read(path, options.encoding)
    for row in table.rows(report.skip if options.skip_broken else None):
        reviews = list(reviews_in_json(row.cells))
        if not reviews:
            report.skip("not a ClaimReview with a claim", table.place(row.line))
        yield from (review.article() for review in reviews)
