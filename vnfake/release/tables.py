"""Writing a release's rows. Each writer returns the files that hold them, by relative path."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from vnfake.release.contents import FIELDS, Record
from vnfake.release.splits import SPLITS
from vnfake.store import spreadsheet

ROW_GROUP = 2000  # articles that are converted to Parquet at once
MAX_CELL = 32_766  # Excel's limit in UTF-16 units, less one for a guard


def parquet_file(split: str) -> str:
    """Where a split's articles are, under the name that Hugging Face expects."""
    return f"data/{split}-00000-of-00001.parquet"


def write_parquet(folder: Path, rows: list[Record]) -> list[str]:
    """One Parquet file for each split."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {str: pa.string(), bool: pa.bool_(), int: pa.int64()}
    schema = pa.schema([(name, types[kind]) for name, (kind, _) in FIELDS.items()])
    (folder / "data").mkdir()
    written = []
    for split in SPLITS:
        if not (chosen := [row for row in rows if row["split"] == split]):
            continue
        written.append(parquet_file(split))
        with (
            (folder / written[-1]).open("wb") as file,
            pq.ParquetWriter(file, schema, compression="zstd") as writer,
        ):
            for start in range(0, len(chosen), ROW_GROUP):
                writer.write_table(pa.Table.from_pylist(chosen[start : start + ROW_GROUP], schema))
    return written


def write_jsonl(folder: Path, rows: Iterable[Record], name: str = "articles.jsonl") -> list[str]:
    """One JSON object a line."""
    with (folder / name).open("w", encoding="utf-8", newline="") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return [name]


def write_csv(folder: Path, rows: list[Record]) -> list[str]:
    """One CSV file that a spreadsheet program opens safely."""
    with (folder / "articles.csv").open("wb") as file:
        spreadsheet.write_csv(file, _grid(rows, spreadsheet.FORMULA))
    return ["articles.csv"]


def write_xlsx(folder: Path, rows: list[Record]) -> list[str]:
    """One Excel sheet, in which every text is a text cell."""
    settings = {"constant_memory": True, "use_zip64": True, "tmpdir": folder}
    with (
        (folder / "articles.xlsx").open("wb") as file,
        spreadsheet.workbook(file, len(rows) + 1, **settings) as book,
    ):
        sheet = book.add_worksheet("articles")
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(FIELDS) - 1, 16)
        sheet.set_column(1, 2, 60)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        as_text = book.add_format({"num_format": "@"})  # and it stays text when edited
        for y, cells in enumerate(_grid(rows, spreadsheet.MARKUP)):
            for x, cell in enumerate(cells):
                if isinstance(cell, str):
                    sheet.write_string(y, x, cell, as_text if y else None)
                else:
                    sheet.write(y, x, cell)
    return ["articles.xlsx"]


def write_txt(folder: Path, rows: list[Record]) -> list[str]:
    """A title file and a content file for each article, and an index with all else.

    Files are numbered, since an id may not be fit for a file name. A withheld text has none.
    """
    index = []
    for number, row in enumerate(rows, 1):
        entry = row | {"file": None}
        if not row["text_withheld"]:
            stem = f"{row['label'] or 'unlabelled'}/{number:06}"
            (folder / stem).parent.mkdir(exist_ok=True)
            for part, field in (("title", "title"), ("content", "text")):
                (folder / f"{stem}_{part}.txt").write_bytes((row[field] or "").encode())
            entry |= {"file": stem, "text": None}
        index.append(entry)
    return write_jsonl(folder, index, "index.jsonl")


def _grid(rows: list[Record], risky: re.Pattern[str]) -> Iterator[list[Any]]:
    """A header and rows for a spreadsheet. A text too long for a cell goes on in ``text_2``..."""
    spans = {name: max(len(_pieces(row[name])) for row in rows) for name in FIELDS}
    places = [(name, 0) for name in FIELDS]
    places += [(name, n) for name, span in spans.items() for n in range(1, span)]
    yield [f"{name}_{n + 1}" if n else name for name, n in places]
    for row in rows:
        pieces = {name: _pieces(value) for name, value in row.items()}
        cells = (pieces[name][n] if n < len(pieces[name]) else None for name, n in places)
        yield [spreadsheet.guarded(c, risky) if isinstance(c, str) else c for c in cells]


def _pieces(value: Any) -> list[Any]:
    half = MAX_CELL // 2  # fits even if every character takes two units
    if (
        not isinstance(value, str)
        or len(value) <= half
        or len(value.encode("utf-16")) <= 2 * MAX_CELL
    ):
        return [value]
    return [value[start : start + half] for start in range(0, len(value), half)]
