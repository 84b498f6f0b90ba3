"""The knowledge graph."""

import re
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from fakenewsnet import made_up

ODD = [
    'say "hi" \\n \\',
    "nan",
    "a b/c:d%20{e}",
    "<urn:x> .\nline\ttab",
    "Tin giả 😀",
    "it's",
    "007",
]


@pytest.fixture
def morph():
    if not find_spec("morph_kgc"):
        pytest.skip("needs the rdf extra")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # rdflib's parser gives hundreds
def test_import_reads_back_the_same_graphs_and_the_docs_query_runs(morph, fnn, refused, tmp_path):
    import rdflib

    news, shares = made_up.world(len(ODD))
    for n, word in enumerate(ODD):
        news[n] |= {"text": word, "published": "2018-01-02", "split": "val", "source": word}
        shares[n] |= {"user": word, "bio": word, "profile_tỉ lệ": 0.1 * n}
    news.append({"id": ODD[2], "title": ODD[0]})
    shares += [{"news_id": ODD[2], "time": "1600000000.25"}] * 2 + [
        {"news_id": ODD[2], "user": "u"}
    ]
    before = fnn("import", made_up.tables(tmp_path / "odd", news, shares))
    done = fnn("export", tmp_path / "graph.nt")
    assert fnn("import", done["file"])["sha256"] == before["sha256"]
    assert "--force" in refused("export", done["file"])

    graph = rdflib.Graph().parse(done["file"])
    assert len(graph) == done["triples"]
    docs = (Path(__file__).parents[2] / "docs" / "fakenewsnet.md").read_text(encoding="utf-8")
    query = re.search(r"```sparql\n(.*?)```", docs, re.S)[1]
    fake = {row["id"] for row in news if row.get("label") == "fake"}
    pairs = {(row["user"], row["news_id"]) for row in shares if row["news_id"] in fake}
    users = [user for user, _ in pairs]
    found = [(str(name), int(count)) for name, count in graph.query(query)]
    assert (
        found == sorted(((u, users.count(u)) for u in set(users)), key=lambda r: (-r[1], r[0]))[:10]
    )


def test_upfd_keeps_the_roots_own_features(morph, fnn, refused, tmp_path):
    before = fnn("import", made_up.upfd(tmp_path / "raw"))
    fnn("export", tmp_path / "out")
    assert fnn("import", tmp_path / "out")["sha256"] == before["sha256"]
    (tmp_path / "bad.ttl").write_text("<urn:a> <urn:b> .")
    assert "not valid RDF" in refused("import", tmp_path / "bad.ttl")


def test_without_the_extra_there_is_a_hint(fnn, refused, tmp_path, monkeypatch):
    for module in ("morph_kgc", "pyoxigraph"):
        monkeypatch.setitem(sys.modules, module, None)
    fnn("import", made_up.tables(tmp_path / "data", *made_up.world(2)))
    assert ".[rdf]" in refused("export", tmp_path / "graph.nt")
    (tmp_path / "graph.nt").touch()
    assert ".[rdf]" in refused("import", tmp_path / "graph.nt")
