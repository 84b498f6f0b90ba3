"""Input past each stated limit is refused by a command that has little memory to spare."""

import bz2
import gzip
import io
import json
import lzma
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fakenewsnet import made_up
from xlsxwriter import Workbook

MEMORY = 700_000_000
BLOCK = b"mot hai ba\n" * 1_000_000  # 11 MB


def zipped(name, times, others=()):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for other, data in dict(others).items():
            archive.writestr(other, data)
        with archive.open(name, "w") as member:
            for _ in range(times):
                member.write(b" " * len(BLOCK))
    return file.getvalue()


def workbook(*cells):
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for place in ("A1", *cells):
            sheet.write(place, "text")
    return file.getvalue()


def swollen_workbook():
    with zipfile.ZipFile(io.BytesIO(workbook())) as archive:
        parts = {name: archive.read(name) for name in archive.namelist() if "shared" not in name}
    return zipped("xl/sharedStrings.xml", 10, parts)


def parquet(column):
    file = io.BytesIO()
    pq.write_table(pa.table({"text": column}), file, compression="zstd", store_schema=False)
    return file.getvalue()


def repeated(text, times):
    return pa.DictionaryArray.from_arrays(np.zeros(times, np.int8), [text])


REFUSED = {  # a file's name, what the message says, and how to make it
    "bomb.csv.gz": ("100 times its size", lambda: gzip.compress(BLOCK) * 500),
    "bomb.csv.bz2": ("100 times its size", lambda: bz2.compress(BLOCK[:1_000_000]) * 5000),
    "bomb.jsonl.xz": ("100 times its size", lambda: lzma.compress(BLOCK, preset=0) * 500),
    "bomb.json.zst": ("100 times its size", lambda: pa.compress(BLOCK, "zstd", True) * 500),
    "bomb.zip": ("100 times its size", lambda: zipped("t.csv", 10)),
    "bomb.xlsx": ("100 times its size", swollen_workbook),
    "long-values.parquet": ("100 times its size", lambda: parquet(repeated("a " * 10**5, 10**4))),
    "many-values.parquet": ("100 times its size", lambda: parquet(repeated("a", 10**7))),
    "far-cell.xlsx": ("not a workbook", lambda: workbook("XFD1048576")),
    "line.csv": ("line of over 50,000,000", lambda: b"text\n" + b"a " * 26_000_000),
    "article.txt": ("over 50,000,000 bytes", lambda: BLOCK * 5),
    "page.html": ("over 50,000,000 bytes", lambda: BLOCK * 5),
    "wide.csv": ("over 16,384 columns", lambda: b"text" + b",a" * 1_000_000),
    "quotes.csv": ("too many quotes", lambda: b"id,text\n" + b'1",2,"3\n' * 100_000),
    "deep.jsonl": ("more than 32 deep", lambda: b'{"text":"a","b":%s}' % (b"[" * 40 + b"]" * 40)),
    "deeper.json": ("not valid JSON", lambda: b"[" * 10_000_000),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_past_a_limit_is_refused(run, tmp_path, name):
    cause, make = REFUSED[name]
    (tmp_path / name).write_bytes(make())
    (ending,) = run(tmp_path, f"import {name}", memory=MEMORY)
    assert ending.explained and cause in ending.output, ending.output


def test_an_overlong_article_is_skipped_by_import_and_refused_by_predict(run, copy):
    folder = copy()
    rows = [{"text": "một hai ba " * 500_000}, {"text": "Bài này thì ngắn."}]
    (folder / "long.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (checked,) = run(folder, "predict long.jsonl", memory=MEMORY)
    assert checked.explained and "1,000,000" in checked.output, checked.output
    (imported,) = run(folder, "import long.jsonl", memory=MEMORY)
    assert imported.status == 0 and "1,000,000" in imported.output, imported.output


def test_a_huge_cascade_is_refused(run, tmp_path):
    made_up.tables(tmp_path / "storm", made_up.world(2)[0])
    rows = (f"n000,{1_500_000_000 + n}\n" for n in range(5_000_000))
    (tmp_path / "storm" / "shares.csv").write_text("news_id,time\n" + "".join(rows))
    (ending,) = run(tmp_path, "fakenewsnet import storm", memory=MEMORY)
    assert ending.explained and "over 500,000 shares" in ending.output, ending.output
