"""The index follows the corpus, and the page's keyword search on it."""

import shutil
import tarfile
import unicodedata
from pathlib import Path

import pytest
from conftest import SAMPLE
from hypothesis import given
from hypothesis import strategies as st

from vnfake.lookup.keywords import articles_holding
from vnfake.lookup.search import lookup
from vnfake.store import Article, ImportReport, Provenance, Workspace
from vnfake.store.search_index import SearchIndex, open_index
from vnfake.text import terms
from vnfake.text.sentences import sentences

OTTER = "Rái cá xuất hiện ở kênh Vàm Xáng sau mười năm vắng bóng"
KITE = "Diều sáo khổng lồ mắc vào dây điện tại làng Cổ Am"
OTHERS = [{"id": f"n{n}", "text": f"Bản tin số {n} về thời tiết trong tuần"} for n in range(30)]


def found(cli, text):
    (answer,) = lookup(cli.workspace, text)
    return answer.matches[0].id if answer.found else None


@pytest.mark.parametrize("others", [OTHERS[:3], OTHERS], ids=["rebuilt", "kept"])
def test_it_follows_corrections_renames_and_removals(cli, add, others):
    add([*others, {"id": "a", "text": OTTER}])
    assert (found(cli, OTTER), found(cli, KITE)) == ("a", None)
    add([*others, {"id": "b", "text": OTTER}])
    assert found(cli, OTTER) == "b"
    add([*others, {"id": "b", "text": KITE}])
    assert (found(cli, OTTER), found(cli, KITE)) == (None, "b")
    add([*others, {"id": "b", "text": OTTER}])
    assert (found(cli, OTTER), found(cli, KITE)) == ("b", None)
    add([{"id": "c", "text": f"{KITE} chiều qua"}], name="more.jsonl")
    assert found(cli, KITE) == "c"
    cli("import", "--remove", "more.jsonl")
    assert (found(cli, OTTER), found(cli, KITE)) == ("b", None)


def test_each_article_keeps_its_own_terms_across_batches(cli, monkeypatch):
    monkeypatch.setattr("vnfake.store.search_index.BATCH_CHARACTERS", 1000)
    cli("import", SAMPLE)
    with cli.workspace.corpus() as corpus:
        articles = list(corpus.articles())[::9]
    assert [found(cli, article.content) for article in articles] == [a.id for a in articles]


def test_an_import_leaves_nothing_for_the_next_lookup_to_index(cli, add, monkeypatch):
    add([{"id": "a", "text": OTTER}])
    monkeypatch.delattr(SearchIndex, "_add")
    assert found(cli, OTTER) == "a"


def test_it_catches_up_with_a_writer_that_was_stopped_before_indexing(cli, add):
    add(OTHERS)
    with cli.workspace.corpus() as corpus:
        corpus.add([Article(id="a", text=OTTER)], ImportReport(Provenance(key="k", name="k")))
    assert found(cli, OTTER) == "a"


def test_the_index_of_another_corpus_is_not_believed(cli, add, tmp_path):
    add([{"id": "a", "text": OTTER}])
    shutil.copy(cli.workspace.index_file, tmp_path / "old")
    shutil.rmtree(cli.workspace.path)
    add([{"id": "a", "text": KITE}])
    shutil.copy(tmp_path / "old", cli.workspace.index_file)
    assert (found(cli, OTTER), found(cli, KITE)) == (None, "a")


@pytest.mark.parametrize(
    "damage",
    [None, lambda data: b"", lambda data: data[:5000], lambda data: data[::-1]],
    ids=["deleted", "emptied", "cut", "garbled"],
)
def test_a_lost_or_damaged_index_is_built_again(cli, damage):
    cli("import", SAMPLE)
    before, path = lookup(cli.workspace, "học bổng cho học sinh"), cli.workspace.index_file
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    assert lookup(cli.workspace, "học bổng cho học sinh") == before


def test_frequencies_and_postings_are_those_of_the_texts(sample):
    with sample.workspace.corpus() as corpus, open_index(sample.workspace, corpus) as index:
        held = {seq: terms.terms(corpus.text_at(seq).content) for seq in corpus.versions()}
        for term in sorted(set().union(*held.values()))[::7]:
            holders = [seq for seq in held if term in held[seq]]
            assert (index.holding([term]), index.frequency(term)) == (holders, len(holders))


@given(st.text("aơkÔ0 1.,_-\n"))
def test_the_quick_form_of_the_terms_has_them_all(text):
    assert terms.terms(text) <= set(terms.spaced_terms(text).split())


@given(st.lists(st.sampled_from(["TP. ", "Hà ", "mưa ", "A. ", "… ", "\n", "7.30", "x" * 400])))
def test_sentences_lose_nothing_and_are_bounded(parts):
    found = sentences("".join(parts))
    assert "".join(found) == "".join(parts) and all(len(one.strip()) <= 700 for one in found)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("bão", ["title", "storm"]),
        ("BÁO", ["paper"]),
        (unicodedata.normalize("NFD", "báo"), ["paper"]),
        ("hòa bình", ["paper"]),
        ("da nang", ["storm", "paper"]),
        ("bao dem", ["storm"]),
        ('"bão*" (đêm:', ["storm"]),
        ("bão OR báo", []),
        ("?!", []),
    ],
)
def test_keywords(cli, add, query, expected):
    paper = {"id": "paper", "text": "Tờ báo viết về Hoà Bình, và về nẵng, đà."}
    storm = {"id": "storm", "text": "Cơn bão vào Đà_Nẵng trong đêm qua rồi tan."}
    add([paper, storm, {"id": "title", "title": "Bão tan", "text": "Trời đã yên trên biển."}])
    with cli.workspace.corpus() as corpus:
        assert articles_holding(cli.workspace, corpus, query) == expected


def test_a_workspace_of_the_first_release_gets_its_index_on_first_use(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "store" / "formats" / "1.tar.xz") as packed:
        packed.extractall(tmp_path, filter="data")
    workspace = Workspace(tmp_path / "vnfake-data")
    assert not workspace.index_file.exists()
    (answer,) = lookup(workspace, "Trao 120 suất học bổng cho học sinh khó khăn")
    assert answer.found and answer.matches[0].id == "sample-001"
