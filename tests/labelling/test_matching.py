"""No answer in a sheet lands on the wrong article."""

import pytest
from conftest import CASES

from vnfake import labelling

SHARED_IDS = CASES / "shared_ids"


@pytest.fixture
def labels(workspace):
    def read():
        with workspace.corpus() as corpus:
            return [article.label for article in corpus.articles()]

    return read


def test_the_text_decides_between_shared_ids(cli, labels):
    cli("import", SHARED_IDS / "a.csv", SHARED_IDS / "b.csv")
    cli("label", "--from", SHARED_IDS / "b_labelled.csv")
    assert labels() == [None, None, "fake", "real"]


@pytest.mark.parametrize(
    "sheet, result",
    [
        ("STT,label\n1,fake\n", "could be any of the articles 1, 1~"),
        ("STT,label\n3,fake\n", [None, None, "fake"]),
        ("STT,text,label\n1,Cá chép biết…,fake\n", [None, "fake", None]),
        ("STT,title,label\n1,Tin lạ,fake\n", [None, "fake", None]),
        ("STT,text,label\n3,Một tin chưa nhập,fake\n", "not that of the article '3'"),
        ("STT,text,label\n3,Chợ phiên họp lại,fake\n", ["fake", None, None]),
        ("text,label\nCá chép biết nói ở hồ làng,fake\n", [None, "fake", None]),
        ("title,label\nTin lạ,fake\n", "could be any"),
        ("STT,text,label\n3,trứng vàng,fake\n", "not that of the article '3'"),
        ("STT,text,label\n3,???,fake\n", "not that of the article '3'"),
        ("key,STT,label\nK0,3,fake\n", [None, None, "fake"]),
        ("text,label\nCá chép,fake\n", "no article has the text"),
    ],
)
def test_a_row_finds_its_own_article_or_is_refused(add, cli, labels, tmp_path, sheet, result):
    add("a", [{"STT": 1, "text": "Chợ phiên họp lại"}])
    strange = {1: "Cá chép biết nói ở hồ làng", 3: "Gà đẻ trứng vàng"}
    add("b", [{"STT": n, "title": "Tin lạ", "text": text} for n, text in strange.items()])
    (tmp_path / "sheet.csv").write_text(sheet, "utf-8")
    if isinstance(result, str):
        assert result in cli("label", "--from", tmp_path / "sheet.csv", status=1).stderr
        assert labelling.history(cli.workspace) == []
    else:
        cli("label", "--from", tmp_path / "sheet.csv")
        assert labels() == result
