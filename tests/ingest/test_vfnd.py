"""VFND's reader, and its download from a server on loopback."""

import json
from http.server import BaseHTTPRequestHandler

import pytest
from conftest import zipped

from vnfake.ingest import vfnd
from vnfake.ingest.datasets import known_datasets

ITEMS = {
    "Fake/Article_Contents/F_1.json": {"title": "Sốc &amp; lạ", "maintext": "Cá biết nói"},
    "Fake/Article_Contents/F_2.json": {"title": "Trống", "text": None},
    "Fake/Social_Contents/S_1.json": {
        "text": "Mai nghỉ",
        "post-url": "https://m.example/1",
        "url": [],
    },
    "Real/Article_Contents/R_1.json": {"text": "Lúa chín", "date_publish": "2018-07-01 08:00:00"},
    "Misleading/Article_Contents/M_1.json": {"text": "Nửa đúng"},
}
FILES = {name: json.dumps(item).encode() for name, item in ITEMS.items()}


def archive(files):
    return zipped({f"repo-abc/Dataset/{name}": data for name, data in files.items()})


@pytest.fixture
def answer(serve, monkeypatch):
    """Pin the download to ``FILES``, and have a local server give the stated answer."""

    def start(status, body):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(status)
                self.end_headers()
                self.wfile.write(body)

        monkeypatch.setenv("VNFAKE_VFND_URL", serve(Handler) + "/vfnd.zip")

    monkeypatch.setitem(known_datasets()["vfnd"], "digest", vfnd.digest(FILES))
    return start


def test_download(cli, answer, stored):
    answer(200, archive(FILES))
    shown = cli("import", "vfnd").stdout
    assert "GPL-3.0" in shown and "zenodo" in shown and "no text (F_2)" in shown
    articles = stored()
    labels = {id_: article.label for id_, article in articles.items()}
    assert labels == {"F_1": "fake", "S_1": "fake", "R_1": "real", "M_1": None}
    assert (articles["F_1"].title, articles["S_1"].source) == ("Sốc & lạ", "m.example")


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (200, b"<html>Too large to scan for viruses</html>", "is not VFND"),
        (404, b"", "404"),
        (200, archive(FILES | {"Real/Article_Contents/R_1.json": b'{"text": "x"}'}), "is not VFND"),
        (200, archive(FILES)[:-30], "is not VFND"),
    ],
    ids=["html", "missing", "altered", "cut"],
)
def test_a_bad_download_leaves_nothing(cli, answer, workspace, status, body, cause):
    answer(status, body)
    message = cli("import", "vfnd", status=1).stderr
    assert cause in message and "vnfake import FOLDER" in message
    assert not workspace.path.exists()


def test_offline_says_how_to_import_a_copy(cli):
    message = cli("import", "vfnd", status=1).stderr
    assert "127.0.0.1" in message and "vnfake import FOLDER" in message


def test_a_local_copy_is_read_without_its_csvs(cli, write, stored, tmp_path):
    for name, data in FILES.items():
        write(f"repo/Dataset/{name}", data)
    extract = write("repo/CSV/vn_news_226_tlfr.csv", "text,label\nChỉ có ở đây,1\n")
    cli("import", tmp_path / "in")
    assert len(stored()) == 4
    cli("import", extract)
    assert len(stored()) == 5
    write("mine.csv", "text\nCủa tôi\n")
    assert "mine.csv" in cli("import", tmp_path / "in", status=1).stderr


def test_the_real_repository(cli, shared, stored):
    assert vfnd.digest(vfnd.local_files(shared / "vfnd")) == known_datasets()["vfnd"]["digest"]
    (report,) = cli.json("import", shared / "vfnd")["imports"]
    assert sum(bool(article.label) for article in stored().values()) == 272
    assert report["skipped"] == {"no text": ["VFND_Ac_Fake_117"]}
    assert [*report["merged"].values()] == [["VFND_Ac_Fake_75 = VFND_Ac_Fake_42"]]
    (extract,) = cli.json("import", shared / "vfnd/CSV/vn_news_226_tlfr.csv")["imports"]
    assert extract["added"] <= 2
