"""Workbooks, through calamine, and Parquet, through Arrow."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from vnfake.errors import VnfakeError
from vnfake.ingest import files
from vnfake.ingest.tables.table import HEAD, Row, Table, column_names, find_header, name_cells


def read_workbook(path: Path, expected: frozenset[str]) -> list[Table]:
    """A table for each visible sheet. A formula gives the value that was saved with it."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    data = io.BytesIO(files.read_bytes(path))
    try:
        if zipfile.is_zipfile(data):
            unpacked = sum(member.file_size for member in zipfile.ZipFile(data).infolist())
            if unpacked > 2 * files.MAX_WHOLE:
                raise VnfakeError(f"{path} unpacks to {unpacked:,} bytes. Save it as CSV.")
        data.seek(0)
        book = CalamineWorkbook.from_filelike(data)
        sheets = {
            sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise VnfakeError(
            f"{path} is not a workbook that can be read ({error}). Save it again as .xlsx, "
            "without a password."
        ) from error
    grids = {name: sheet.to_python(skip_empty_area=False) for name, sheet in sheets.items()}
    used = {sheet: grid for sheet, grid in grids.items() if grid} or {"": []}
    tables = []
    for sheet, grid in used.items():
        rows = list(enumerate(grid, 1))
        header = find_header(rows[:HEAD], expected)
        name = f"{path.name} [{sheet}]" if len(used) > 1 else path.name
        records = partial(name_cells, header, rows)
        tables.append(Table(name, column_names(header[1]), records, "row", sheet))
    return tables


def read_parquet(path: Path) -> Table:
    def records() -> Iterator[Row]:
        with _parquet(path) as file:
            rows = (cells for batch in file.iter_batches(512) for cells in batch.to_pylist())
            yield from (Row(number, cells) for number, cells in enumerate(rows, 1))

    with _parquet(path) as file:
        return Table(path.name, file.schema_arrow.names, records, "row")


@contextmanager
def _parquet(path: Path) -> Iterator[Any]:
    import pyarrow.parquet

    source = io.BytesIO(files.read_bytes(path)) if files.is_compressed(path) else path.open("rb")
    try:
        with source, pyarrow.parquet.ParquetFile(source) as file:
            yield file
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise VnfakeError(f"{path} is not valid Parquet ({error}). Copy it again.") from error
