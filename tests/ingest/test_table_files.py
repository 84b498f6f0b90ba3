"""One table, saved in every way that people save it, gives one corpus."""

import bz2
import csv
import gzip
import io
import json
import lzma
import unicodedata
import zipfile
from datetime import date

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vnfake.ingest.sources import ImportOptions, open_source
from vnfake.ingest.tables import read_tables
from vnfake.store import Article

HEADER = ["id", "title", "text", "label", "published", "likes"]
ROWS = [
    [
        1,
        "Cầu mới ở Sương Khê",
        'Ông Tư nói: "xong rồi";\ndân vui, xe qua.',
        "real",
        "2021-07-21",
        12,
    ],
    [2, "Lá ổi chữa bách bệnh", "Uống ba ngày là khỏi, theo lời đồn.", "fake", "2021-03-04", 7],
]
EXPECTED = [
    Article(
        id=str(n), title=title, text=text, label=label, published=day, metadata={"likes": likes}
    )
    for n, title, text, label, day, likes in ROWS
]
FRAME = pd.DataFrame(ROWS, columns=HEADER)


def as_csv(rows=(HEADER, *ROWS), **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return out.getvalue()


def zipped(name, text):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr(name, text)
    return out.getvalue()


def read(path, **options):
    return list(open_source(str(path), ImportOptions(**options))[0])


CLEAN = as_csv()
LINES = FRAME.to_json(orient="records", lines=True)
VIETNAMESE = ["Mã", "TIÊU ĐỀ", "Nội dung ", "Nhãn", "Ngày đăng", "likes"]
SAVED = {
    "clean.csv": CLEAN,
    "CAPITALS.CSV": CLEAN,
    "semicolons.csv": as_csv(delimiter=";"),
    "tabs.tsv": as_csv(delimiter="\t"),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "excel-unicode.txt": as_csv(delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "blank-rows.csv": as_csv([HEADER, [], ROWS[0], [""] * 6, ["  "], ROWS[1], []]),
    "titled.csv": "sep=;\nDanh sách tin, quý 3\n\n" + as_csv(delimiter=";"),
    "joined.csv": as_csv([HEADER, ROWS[0], HEADER, ROWS[1]]),
    "trailing-separator.csv": as_csv([[*row, ""] for row in (HEADER, *ROWS)]),
    "nfd.csv": unicodedata.normalize("NFD", as_csv([VIETNAMESE, *ROWS])),
    "words.csv": CLEAN.replace("real", "Tin thật.").replace("fake", "GIẢ"),
    "day-first.csv": CLEAN.replace("2021-07-21", "21/7/2021").replace("2021-03-04", "04/03/2021"),
    "month-first.csv": CLEAN.replace("2021-07-21", "7/21/2021").replace("2021-03-04", "3/4/2021"),
    "t.csv.gz": gzip.compress(CLEAN.encode()),
    "t.csv.bz2": bz2.compress(CLEAN.encode()),
    "t.csv.zst": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "t.zip": zipped("inner/t.csv", CLEAN),
    "t.jsonl.xz": lzma.compress(LINES.encode()),
    "lines.json": LINES,
    "wrapped.json": json.dumps({"count": 2, "data": FRAME.to_dict("records")}, indent=1),
    "keyed.json": FRAME.set_index("id").to_json(orient="index"),
    "lists.json": json.dumps(FRAME.to_dict("list")),
    **{f"{way}.json": FRAME.to_json(orient=way) for way in ("records", "columns", "split")},
    "t.parquet": FRAME.to_parquet(),
    "t.parquet.gz": gzip.compress(FRAME.to_parquet()),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_articles(write, name):
    assert read(write(name, SAVED[name])) == EXPECTED


def test_workbook_with_notes_a_title_and_real_dates(tmp_path):
    frame = FRAME.assign(published=[date(2021, 7, 21), date(2021, 3, 4)])
    with pd.ExcelWriter(tmp_path / "t.xlsx", engine="openpyxl") as book:
        pd.DataFrame({"Ghi chú": ["Đọc trước"]}).to_excel(book, sheet_name="notes", index=False)
        frame.to_excel(book, sheet_name="tin", index=False, startrow=2, startcol=1)
        book.sheets["tin"]["A1"] = "Danh sách tin"
    assert read(tmp_path / "t.xlsx") == EXPECTED
    assert [row.line for row in read_tables(tmp_path / "t.xlsx", {"text"})[1].rows()] == [4, 5]


def test_sheets_named_for_a_label(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        for sheet, text in (("Tin giả", "một"), ("Tin thật", "hai")):
            pd.DataFrame({"text": [text]}).to_excel(book, sheet_name=sheet, index=False)
    assert [article.label for article in read(tmp_path / "t.xlsx")] == ["fake", "real"]


def test_a_cell_beyond_the_csv_modules_limit(write):
    text = "rất dài " * 40_000
    assert read(write("t.csv", as_csv([["text"], [text]])))[0].text == text.strip()


def test_quotes_in_an_unquoted_tsv_are_text(write):
    path = write("t.tsv", 'id\ttext\n1\t"Xin lỗi" là câu khó\n2\t"Mở ngoặc\n3\tba\n')
    assert [a.text for a in read(path)] == ['"Xin lỗi" là câu khó', '"Mở ngoặc', "ba"]


@given(
    st.lists(st.lists(st.text('aỹ,;"\n\t ', max_size=6).map("x{}".format), min_size=2, max_size=2)),
    st.sampled_from(",;\t|"),
)
def test_rows_are_those_that_the_csv_module_wrote(tmp_path_factory, rows, separator):
    path = tmp_path_factory.mktemp("table") / "t.csv"
    path.write_bytes(as_csv([["id", "text"], *rows], delimiter=separator).encode())
    assert [list(row.cells.values()) for row in read_tables(path, {"id", "text"})[0].rows()] == rows


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("t.csv", 'id,text\n1,một\n2,hai,thừa\n3,ba\n4,"bốn\n5,năm\n'),
        (
            "t.jsonl",
            '\n{"id":1,"text":"một"}\n{"id":\n{"id":3,"text":"ba"}\n[4]\n{"id":5,"text":"n"}',
        ),
    ],
)
def test_broken_rows_are_listed_and_fail_the_whole_import(cli, write, stored, name, contents):
    good, bad = write("good.csv", CLEAN), write(name, contents)
    message = cli("import", good, bad, status=1).stderr
    assert "line 3:" in message and "line 5:" in message and "--skip-broken" in message
    assert not stored()
    assert f"{name} line 5" in cli("import", bad, "--skip-broken").stdout
    assert list(stored()) == ["1", "3", "5"]


def test_a_legacy_encoding_is_refused_until_named(cli, write, stored):
    path = write("t.csv", b"id,text\n1,Vi\xea\xf2t Nam\n")
    assert "--encoding" in cli("import", path, status=1).stderr
    cli("import", path, "--encoding", "nonsense", status=2)
    cli("import", path, "--encoding", "cp1258")
    assert stored()["1"].text == "Việt Nam"


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "id,text\n", "holds no articles"),
        ("t.csv", "id,chữ\n1,một hai\n", "--text-column"),
        ("t.csv", "title,chữ\nTin,một hai ba\n", "--text-column"),
        ("t.csv", "text,content\nmột,hai\n", "both 'text' and 'content'"),
        ("t.csv", "text,text\nmột,hai\n", "--text-column"),
        ("t.csv", "text,date\nmột,13/01/2024\nhai,01/13/2024\n", "line 3"),
        ("t.csv.gz", gzip.compress(CLEAN.encode())[:-20], "cut short"),
        ("t.csv.xz", "not xz", "damaged"),
        ("t.zip", "not zip", "damaged"),
        ("t.xlsx", CLEAN, "not a workbook"),
        ("t.parquet", CLEAN, "not valid Parquet"),
        ("t.json", '[{"text": "một"},]', "not valid JSON"),
        ("t.json", "[" * 100_000, "not valid JSON"),
        ("t.jsonl", '{"text": "a", "b": ' + "[" * 40 + "]" * 40 + "}", "nested"),
        ("t.docx", "x", "not a kind of file"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_bad_files_name_the_cause(cli, write, name, contents, cause):
    assert cause in cli("import", write(name, contents), status=1).stderr
