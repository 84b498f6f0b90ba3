"""Whatever a file holds, its reader gives a result or an explained error.

``FUZZ_ROUNDS=3000 pytest tests/faults/test_fuzz.py`` goes on for longer.
"""

import json
from datetime import datetime

import pandas as pd
import pytest
from crawl.mimic import Story
from fakenewsnet import made_up
from faults.mutate import mutations
from hypothesis import given
from hypothesis import strategies as st

from vnfake import api
from vnfake.crawl.url_list import read_urls
from vnfake.errors import VnfakeError
from vnfake.extract.profile_file import read_profile
from vnfake.fakenewsnet.importing import import_data
from vnfake.labelling.sheets import read_sheet
from vnfake.resources import bundled
from vnfake.text import dates
from vnfake.text.vectors import read_vectors

FRAME = pd.DataFrame(
    {
        "id": f"a{n}",
        "title": Story("", n).title,
        "text": Story("", n).lead[:60],
        "label": ("fake", "real")[n % 2],
        "url": f"https://tin.example/{n}",
        "published": ("2024-03-04T09:30:00Z", "31/01/2024", "1700000000")[n],
        "split": "train",
        "likes": 12 * n,
    }
    for n in range(3)
)
TABLES = {
    "t.csv": FRAME.to_csv(index=False).encode(),
    "t.tsv": FRAME.to_csv(index=False, sep="\t").encode(),
    "t.jsonl": FRAME.to_json(orient="records", lines=True, force_ascii=False).encode(),
    **{f"{way}.json": FRAME.to_json(orient=way).encode() for way in ("columns", "split", "index")},
    "t.parquet": FRAME.to_parquet(compression=None),
}


def fuzz(path, read):
    """The file as it stands must be read, and some of its mutations refused."""
    read()
    refusals = 0
    for data in mutations(path.read_bytes(), path.name):
        path.write_bytes(data)
        try:
            read()
        except (VnfakeError, OSError):  # the command line explains both
            refusals += 1
    assert refusals


def importing(workspace, path):
    """Import the file, read back what was stored, and take it out again."""

    def read():
        api.import_sources(workspace, [path])
        with workspace.corpus(create=True) as corpus:
            json.dumps([article.metadata for article in corpus.articles()], allow_nan=False)
            for origin in corpus.imports():
                corpus.remove(origin)

    return read


@pytest.mark.parametrize("name", TABLES)
def test_tables(workspace, tmp_path, name):
    (tmp_path / name).write_bytes(TABLES[name])
    fuzz(tmp_path / name, importing(workspace, tmp_path / name))


@pytest.fixture
def filled(workspace, tmp_path):
    (tmp_path / "t.csv").write_bytes(TABLES["t.csv"])
    api.import_sources(workspace, [tmp_path / "t.csv"])
    return workspace


@pytest.mark.parametrize("name", ["index.jsonl", "release.json"])
def test_releases(filled, tmp_path, name):
    api.export(filled, tmp_path / "release", "txt")
    read = importing(api.Workspace(tmp_path / "other"), tmp_path / "release" / "index.jsonl")
    fuzz(tmp_path / "release" / name, read)


def test_answers(filled, tmp_path):
    FRAME[["id", "label"]].assign(by="Lan").to_csv(tmp_path / "answers.csv", index=False)
    fuzz(tmp_path / "answers.csv", lambda: read_sheet(filled, tmp_path / "answers.csv"))


@pytest.mark.parametrize("site", ["vnexpress", "tuoitre", "baomoi"])
def test_profiles(tmp_path, site):
    path = tmp_path / f"{site}.toml"
    path.write_bytes((bundled("crawlers") / path.name).read_bytes())
    fuzz(path, lambda: read_profile(path))


def test_lists_of_addresses(tmp_path):
    path = tmp_path / "urls.txt"
    path.write_text('url\nhttps://tin.example:80/a?b#c\n{"id": "7", "url": "http://b.example"}\n')
    fuzz(path, lambda: read_urls(path))


def test_word_vectors(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("3 2\nHà Nội 0.5 -1e-3\nbáo 1 2\nkhác 3 4\n", "utf-8")
    fuzz(path, lambda: read_vectors(path, {"hà_nội", "báo"}))


@pytest.mark.parametrize("name", ["news.csv", "shares.csv", "A.txt", "graph_labels.npy", "g.nt"])
def test_share_data(cli, workspace, tmp_path, name):
    folder = tmp_path / "town"
    if name.endswith((".txt", ".npy")):
        made_up.upfd(folder, 3)
    else:
        made_up.tables(folder, *made_up.world(2))
    if name == "g.nt":
        import_data(workspace, [str(folder)])
        cli("fakenewsnet", "export", folder := tmp_path / name)
    path = folder if folder.is_file() else folder / name
    fuzz(path, lambda: import_data(workspace, [str(folder)], name="town"))


PARTS = ["2024", "31", "1", "02", "0000", "9999", "/", "-", ".", ":", " ", "T", "Z", "+", "GMT"]


@given(
    st.lists(st.sampled_from([*PARTS, " tháng ", " năm ", "Jan", "pm", "h", "²"])), st.booleans()
)
def test_a_date_is_iso_or_nothing(parts, month_first):
    found = dates.to_iso("".join(parts), month_first=month_first)
    assert found is None or datetime.fromisoformat(found).isoformat().startswith(found)
