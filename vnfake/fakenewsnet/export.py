"""A data set as an RDF knowledge graph, through the RML mapping beside this file."""

import csv
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from vnfake.errors import VnfakeError, require_extra
from vnfake.fakenewsnet.items import NEWS, Dataset
from vnfake.fakenewsnet.readers.rdf import SYNTAXES
from vnfake.store.atomic import atomic

MAPPING = Path(__file__).with_name("mapping.rml.ttl")
MAX_VALUES = 20_000_000  # profile values, each of which is a triple that morph-kgc holds in memory

# By default morph-kgc also drops the word "nan", which may be a user's name.
_SETTINGS = f"""
[CONFIGURATION]
output_file = graph.nt
na_values =
number_of_processes = 1
logging_level = ERROR
[tables]
mappings = {MAPPING.name}
"""

Rows = Iterator[Sequence[object]]


@dataclass(frozen=True, slots=True)
class Exported:
    file: Path
    news: int
    shares: int
    triples: int


def export(dataset: Dataset, out: Path, *, force: bool = False) -> Exported:
    """Write N-Triples, which are also Turtle, to ``out`` or, if it is a folder, its graph.nt."""
    require_extra("rdf", "morph_kgc")
    if out.suffix and out.suffix not in SYNTAXES and not out.is_dir():
        raise VnfakeError(f"{out} must end in .nt or .ttl, or be a folder.")
    file = out if out.suffix in SYNTAXES else out / "graph.nt"
    if file.exists() and not force:
        raise VnfakeError(f"{file} exists. Name another file, or replace it with --force.")
    shares = int(dataset.sizes().sum())
    if shares * len(dataset.columns) > MAX_VALUES:
        raise VnfakeError(
            f"{dataset.name} has {shares * len(dataset.columns):,} profile values, and the limit "
            f"is {MAX_VALUES:,}. Export it with fewer columns, such as UPFD's `profile` features."
        )
    with tempfile.TemporaryDirectory() as scratch:
        triples = _materialise(dataset, Path(scratch))
    with atomic(file) as target:
        target.writelines(triples)
    return Exported(file, len(dataset.items), shares, len(triples))


def _materialise(dataset: Dataset, folder: Path) -> list[bytes]:
    """The triples, sorted. morph-kgc runs apart because it takes over the process's logging."""
    tables = {
        "news": _news,
        "shares": _shares,
        "profile": _profile,
        "root": _root_profile,
        "terms": _terms,
    }
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows(dataset))
    shutil.copy(MAPPING, folder)
    (folder / "settings.ini").write_text(_SETTINGS)
    command = [sys.executable, "-m", "morph_kgc", "settings.ini"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        cause = (done.stderr.strip() or "it was killed, perhaps for memory").splitlines()[-1]
        raise VnfakeError(f"morph-kgc failed: {cause}. Nothing was written.")
    with (folder / "graph.nt").open("rb") as graph:
        return sorted(graph)


def _news(dataset: Dataset) -> Rows:
    yield "id", "title", "text", "url", "source", "published", "label", "split"
    for i in dataset.items:
        yield i.id, i.title, i.text, i.url, i.source, _moment(i.published), i.label, i.split


def _shares(dataset: Dataset) -> Rows:
    yield "news_id", "number", "share_id", "time", "parent_number", "user", "bio"
    for item in dataset.items:
        for n, (share, up) in enumerate(
            zip(item.shares.records(), item.shares.parent, strict=True)
        ):
            parent = "" if up == NEWS else up
            yield item.id, n, share.id, _moment(share.time), parent, share.user, share.bio


def _profile(dataset: Dataset) -> Rows:
    yield "news_id", "number", "column", "value"
    for item in dataset.items:
        for n, values in enumerate(item.shares.profile):
            yield from ((item.id, n, *pair) for pair in _known(dataset.columns, values))


def _root_profile(dataset: Dataset) -> Rows:
    yield "news_id", "column", "value"
    for item in (item for item in dataset.items if item.root_profile):
        yield from (
            (item.id, *pair) for pair in _known(dataset.columns, np.array(item.root_profile, "f4"))
        )


def _terms(dataset: Dataset) -> Rows:
    yield "shareable", "license", "citation"
    if terms := dataset.terms:
        yield str(terms.shareable).lower(), terms.license, terms.citation


def _known(columns: list[str], values: Iterable[float]) -> Rows:
    return ((name, value) for name, value in zip(columns, values, strict=True) if value == value)


def _moment(seconds: float | None) -> str:
    if seconds is None or np.isnan(seconds):
        return ""
    return datetime.fromtimestamp(seconds, UTC).isoformat()
