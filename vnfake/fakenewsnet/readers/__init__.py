"""Every layout that FakeNewsNet comes in, and a user's own tables, read into one ``Dataset``."""

import re
from collections.abc import Sequence
from pathlib import Path

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet.items import Dataset
from vnfake.fakenewsnet.readers import collector, rdf, tables, upfd
from vnfake.fakenewsnet.readers.assembly import assemble
from vnfake.fakenewsnet.readers.columns import TableOptions
from vnfake.ingest.files import plain_name
from vnfake.ingest.tables import SUFFIXES
from vnfake.store import ImportReport

_USUAL_TABLE = re.compile(r"(news|shares|.+_(fake|real))\.\w+", re.I)


def read(
    paths: Sequence[Path], options: TableOptions, report: ImportReport, feature: str | None = None
) -> Dataset:
    """Read one folder or file, or several tables that belong together.

    ``feature`` picks one of UPFD's feature sets. The data set is named after its path.
    """
    for path in paths:
        if not path.exists():
            raise VnfakeError(f"{path} does not exist. Check the path.")
    first = paths[0].resolve()
    name = first.name if first.is_dir() else first.name.split(".")[0]
    if len(paths) > 1 or name.lower() == "news":
        name = first.parent.name
    files = [file for path in paths for file in (_contents(path) if path.is_dir() else [path])]

    if raw_folders := [file.parent for file in files if file.name == upfd.MARKER]:
        return upfd.read(_one(raw_folders), feature, report)
    if feature:
        raise VnfakeError(f"--feature is for UPFD's raw files, and {paths[0]} holds none.")
    if graphs := [file for file in files if plain_name(file).suffix.lower() in rdf.SYNTAXES]:
        return assemble(name, rdf.read(_one(graphs), report), report)
    if len(paths) == 1 and (folders := collector.item_folders(first)):
        return assemble(name, collector.read(folders, report), report)
    if not files:
        raise VnfakeError(
            f"{paths[0]} holds no layout that vnfake knows. Name a folder with news.csv and "
            "shares.csv, FakeNewsNet's CSVs, the collector's folders or UPFD's raw files; or name "
            "the tables themselves."
        )
    return assemble(name, tables.read(files, options, report), report)


def _contents(folder: Path) -> list[Path]:
    """The files of a folder that make up one data set."""
    top = sorted(file for file in folder.iterdir() if file.is_file())
    found = [file for file in top if file.suffix != ".zip" and not file.name.startswith((".", "~"))]
    table_files = [file for file in found if plain_name(file).suffix.lower() in SUFFIXES]
    if any(_USUAL_TABLE.fullmatch(plain_name(file).name) for file in table_files):
        return [
            file for file in table_files if re.search("news|share|_fake|_real", file.name, re.I)
        ]
    markers = (upfd.MARKER, f"raw/{upfd.MARKER}", f"*/raw/{upfd.MARKER}", "*.nt", "*.ttl")
    marked = [file for pattern in markers for file in sorted(folder.glob(pattern))]
    is_flat = not any(path.is_dir() for path in folder.glob("[!.]*"))
    return marked or (table_files if is_flat else [])


def _one(paths: list[Path]) -> Path:
    if len(paths) > 1:
        raise VnfakeError(f"{paths[0]} and {paths[1]} are two data sets. Import each by its path.")
    return paths[0]
