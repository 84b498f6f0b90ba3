"""Files as other programs really write them. Those in ``cases/files`` are model-written."""

import gzip
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from ingest.reading import FILES, GARBLED_A, LABELLED, NOON, SHORT_A, A, B, C, read

from vnfake.errors import VnfakeError
from vnfake.inference.inputs import read_inputs
from vnfake.ingest.sources import import_sources
from vnfake.lookup.search import lookup
from vnfake.store import Article, ImportReport, Provenance
from vnfake.store.article import headline
from vnfake.text.normalize import tidy

VNI = "Sôû Giaùo duïc coâng boá lòch thi vaøo lôùp möôøi."


CASE_RESULTS = {
    **dict.fromkeys(("mojibake.csv", "r_escapes.csv"), LABELLED),
    **dict.fromkeys(
        ("labelstudio.json", "labelstudio_min.csv"), LABELLED | {"published": [None] * 2}
    ),
    "entities.csv": LABELLED | {"title": ["Lá ổi có chữa được bệnh không", "Lịch thi"]},
    "content_html.csv": {"text": [A]},
    "x000d.csv": {"text": [f"{A}\n{C}"]},
    "telegram.json": {
        "content": [SHORT_A, B],
        "published": ["2024-03-02T08:00:00+07:00", "2024-03-03T08:00:00+07:00"],
    },
    "telegram_parts.jsonl": {"text": [SHORT_A, B]},
    "facebook_posts.json": {"content": [A, B]},
    "list_repr.csv": {
        "text": [f"{A}\nHãy chia sẻ\xa0ngay.\nCảm ơn.", B],
        "author": ["Tác Giả Một; Tác Giả Hai", None],
        "metadata": [{}, {}],
    },
    "fasttext.txt": {"text": [A, B, C], "label": ["fake", "real", "real"]},
    "none_cells.csv": {"content": [A, B, "Cầu mới"], "id": [""] * 3, "metadata": [{}] * 3}
    | {field: [None] * 3 for field in ("url", "source", "author")},
    "zones.csv": {
        "published": [
            *("2021-07-14T09:15:00+07:00", "2021-07-14T05:15:00+07:00"),
            *("2021-07-13T22:15:00+07:00", "2021-07-13"),
        ]
    },
    "future_dates.csv": {"published": ["2024-07-30", None]},
    "crowdtangle.csv": {
        "text": [A, B],
        "published": ["2021-07-03T09:15:00+07:00", "2021-07-04T09:15:00+07:00"],
    },
    "google_forms.csv": LABELLED
    | {"published": ["2024-03-02T08:05:11+07:00", "2024-03-14T18:05:11+07:00"]},
    "tiktok.csv": {"text": [A], "published": ["2024-09-08T18:50:00+07:00"]},
    "mixed_segmented.csv": {"segmented": [True, False, False]},
    "title_repeated.csv": {"content": [A, B]},
}


@pytest.mark.parametrize("name", CASE_RESULTS)
def test_cases(name):
    assert read(FILES / name, *CASE_RESULTS[name]) == CASE_RESULTS[name]


@pytest.mark.parametrize(
    ("name", "lines", "options"),
    [
        ("t.train", f"{A}\t__label__1\n\n{B}\t__label__0\n", {"fake_values": ("__label__1",)}),
        ("t.txt", f"__label__y_tế __label__tin_giả {A}\r\n__label__thật , {B}", {}),
    ],
)
def test_fasttext(write, name, lines, options):
    assert read(write(name, lines).parent, "text", "label", **options) == LABELLED


def test_garbled_names_and_labels(write):
    table = f'\ufeffNội dung,Nhãn\n"{A}",Tin giả\n"{B}",Tin thật\n'.encode().decode("latin-1")
    assert read(write("t.csv", table), "text", "label") == LABELLED


@pytest.mark.parametrize(
    ("title", "url", "kept"),
    [
        ("Lá ổi chữa bệnh", "https://bao.example/1", ("Lá ổi chữa bệnh", A)),
        ("Lá ổi chữa bệnh", "https://facebook.com/1", ("", f"Lá ổi chữa bệnh!\n{A}")),
        ("Lá ổi chữa bệnh! Uố…", None, ("", f"Lá ổi chữa bệnh!\n{A}")),
        ("Lá ổi", None, ("Lá ổi", f"Lá ổi chữa bệnh!\n{A}")),
    ],
)
def test_a_repeated_title_counts_once(title, url, kept):
    frame = pd.DataFrame([{"title": title, "text": f"Lá ổi chữa bệnh!\n{A}", "url": url}])
    assert read(frame, "title", "text") == {"title": [kept[0]], "text": [kept[1]]}


LFS = (FILES / "lfs_pointer.csv").read_bytes()


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        *[(name, None, "VNI or TCVN3") for name in ("vni.csv", "tcvn3.csv", "question_marks.csv")],
        ("t.txt", VNI, "UniKey"),
        *[(f"t.{end}", LFS, "Git LFS") for end in ("csv", "txt", "parquet", "xlsx", "json.gz")],
        ("no_header.csv", None, "no header row"),
        ("t.tsv", f"1\t{A}\t0\n2\t{B}\t1\n", "no header row"),
        *[(f"t.{end}", gzip.compress(b"text\nx\n"), "gzip") for end in ("csv", "jsonl", "txt")],
        ("~$t.xlsx", b"\x03Lan", "while a workbook is open"),
        ("t.csv", "text,label\na,fake\nb,real\nc,satire\n", "two classes"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_refusals_name_the_cause_in_both_languages(write, name, contents, cause):
    with pytest.raises(VnfakeError, match=cause) as refusal:
        read(FILES / name if contents is None else write(name, contents))
    assert refusal.value.vi


def test_a_locked_file_is_named(write, monkeypatch):
    def locked(path, *_):
        raise PermissionError(13, "Permission denied", str(path))

    path = write("t.xlsx", "")
    monkeypatch.setattr(type(path), "open", locked)
    with pytest.raises(VnfakeError, match="open in Excel"):
        read(path)


def test_only_the_unreadable_rows_are_refused(cli, write, stored):
    said = cli("import", write("t.csv", f'id,text\na,"{A}"\nb,{VNI}\n')).stdout
    assert "not readable Vietnamese" in said and "t.csv line 3" in said
    assert list(stored()) == ["a"]


def test_a_pattern_skips_what_holds_no_article(cli, write, workspace):
    unwanted = [
        write("home.html", "<html><body><p>Trang chủ</p></body></html>"),
        write("~$t.csv", ""),
    ]
    good = write("t.csv", f'text\n"{A}"\n')
    cli("import", *unwanted, status=1)
    assert cli("import", *unwanted, good).stdout.count("skipped 1: not an article") == 2
    with workspace.corpus() as corpus:
        assert [origin.name for origin in corpus.imports()] == ["t.csv"]
    assert [article.text for article in read_inputs([*unwanted, good])] == [A]


def test_lookup_repairs_and_refuses_as_import_does(cli, workspace):
    cli("import", FILES / "fasttext.txt")
    assert lookup(workspace, GARBLED_A) == lookup(workspace, A)
    assert cli.json("lookup", "--text", f"<p>{GARBLED_A}</p>") == cli.json("lookup", "--text", A)
    assert "VNI" in cli("lookup", "--text", VNI, status=1).stderr


def test_a_corpus_with_unrepaired_text_takes_the_repair(cli, write, workspace, stored):
    rows = [("a", "nan", GARBLED_A), ("b", "", str([B])), ("c", "", C), ("d", "", f"<p>{C}</p>")]
    frame = pd.DataFrame(rows, columns=["id", "title", "text"])
    path = write("t.csv", frame.to_csv(index=False))
    with workspace.corpus(create=True) as corpus:  # as vnfake 0.1.0 stored that file
        old = [Article(id=id_, title=title, text=tidy(text)) for id_, title, text in rows]
        corpus.add(old, ImportReport(Provenance(key=str(path.resolve()), name="t.csv")))
        for id_ in "ad":
            corpus.set_label(id_, "fake", by="Lan")
    (report,) = cli.json("import", path)["imports"]
    assert (report["added"], report["updated"], report["withdrawn"]) == (0, 3, [])
    now = {id_: (article.content, article.label) for id_, article in stored().items()}
    assert now == {"a": (A, "fake"), "b": (B, None), "c": (C, "fake")}
    assert cli.json("import", path)["imports"][0]["known"] == 4
    assert lookup(workspace, A)[0].matches[0].passage == A


def test_data_frames(workspace, stored):
    frame = pd.DataFrame(
        {
            "id": pd.array([7, 8, None], "Int64"),
            "text": pd.array([A, B, None], "string"),
            "label": pd.Categorical(["fake", None, None]),
            "date": pd.to_datetime(["2024-03-02 05:00Z", None, None]),
            "likes": [1.0, np.nan, 2],
        }
    ).set_index("id")
    (report,) = import_sources(workspace, frame)
    assert report.skipped == {"no text": ["dataframe row 2"]}
    first = Article(id="7", text=A, label="fake", published=NOON, metadata={"likes": 1})
    assert stored() == {"7": first, "8": Article(id="8", text=B)}
    import_sources(workspace, [frame.head(1).assign(label="real")])
    assert [article.label for article in stored().values()] == ["real", None]


def test_reading_clean_text_loads_neither_pandas_nor_ftfy():
    program = (
        "import sys; from vnfake.ingest.sources import open_source;"
        "list(open_source(sys.argv[1])[0]); print({'pandas', 'ftfy'} & sys.modules.keys())"
    )
    command = [sys.executable, "-c", program, FILES / "tiktok.csv"]
    assert subprocess.check_output(command, text=True).strip() == "set()"


def test_a_missing_header_is_known_by_a_value_that_comes_again(tmp_path):
    (path := tmp_path / "short.csv").write_text("Tin ngắn,0\nMưa to,1\nNắng,0\n", encoding="utf-8")
    with pytest.raises(VnfakeError, match="no header row"):
        read(path)


def test_a_headline_is_cut_between_words():
    assert headline(Article(text=A), 20) == "Uống nước lá ổi mỗi…"
    assert headline(Article(text=A), 22) == "Uống nước lá ổi mỗi…"
    assert headline(Article(text=f"Xem {'a' * 30}"), 20) == f"Xem {'a' * 15}…"
