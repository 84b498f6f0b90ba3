"""What a release holds, what it keeps back, and what it will not overwrite."""

from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vnfake.release import export
from vnfake.release.splits import assign_splits
from vnfake.store import Article, Workspace

ONE = [Article(id="a", text="Một tin")]
CRAWLED = Article(
    id="c",
    title="Cầu mới",
    text="Thân bài của báo",
    url="https://bao.example/1",
    metadata={"description": "Thân bài tóm tắt"},
    label="fake",
)


def everything(folder):
    return "".join(path.read_text("utf-8") for path in folder.rglob("*") if path.is_file())


def test_unknown_values_are_null(add, exported):
    add(ONE)
    row = exported()["a"]
    assert [row[name] for name in ("title", "url", "source", "published", "label")] == [None] * 5


def test_only_checked_labels_are_labels(add, exported):
    add([Article(id="a", text="một", label="real", assumed=True)])
    add([Article(id="b", text="hai", label=label) for label in ("fake", "real")], "other")
    rows = exported()
    assert [rows["a"][n] for n in ("label", "assumed_label", "split")] == [None, "real", "assumed"]
    assert [rows["b"][n] for n in ("label", "disputed", "split")] == [None, True, "unlabelled"]


def test_crawled_text_is_withheld_unless_asked_for(add, cli, exported, tmp_path):
    add(ONE)
    add([CRAWLED], "crawl", shareable=False)
    rows = exported()
    assert (rows["a"]["text"], rows["c"]["text"], rows["c"]["title"]) == (
        "Một tin",
        None,
        "Cầu mới",
    )
    assert "Thân bài" not in everything(tmp_path / "out")
    assert (tmp_path / "out/urls.txt").read_text() == "https://bao.example/1\n"
    assert "withheld for 1 article" in cli("export", tmp_path / "out").stdout
    assert exported("--with-text")["c"]["text"] == CRAWLED.text


def test_terms_outlive_a_round_trip(add, cli, exported, tmp_path):
    add([CRAWLED], shareable=False, license="Của báo")
    cli("export", tmp_path / "full", "--with-text")
    cli.workspace = Workspace(tmp_path / "second")
    assert "Của báo" in cli("import", tmp_path / "full").stdout
    assert exported()["c"]["text"] is None


def test_withheld_rows_get_their_labels_once_the_text_is_back(add, cli, tmp_path, workspace):
    add([CRAWLED], shareable=False)
    cli("export", tmp_path / "out")
    cli("import", "--remove", "mine")
    assert "text withheld" in cli("import", tmp_path / "out", status=1).stderr
    add([Article(id="again", text="Thân bài, sửa lại", url=CRAWLED.url)], shareable=False)
    cli("import", tmp_path / "out")
    with workspace.corpus() as corpus:
        assert [(a.id, a.label) for a in corpus.articles()] == [("again", "fake")]


def test_no_account_or_path_gets_out(cli, exported, tmp_path):
    (tmp_path / "posts.csv").write_text(
        "text,user_name,author,url,likes\n"
        "Một tin,bimat,bimat,https://facebook.com/bimat/posts/1,3\n"
        "Tin hai,,,https://bao.example/2,\n"
        "Tin hai,,bimat,https://facebook.com/bimat/posts/2,\n",
        "utf-8",
    )
    cli("import", tmp_path / "posts.csv")
    assert [row["metadata"] for row in exported("--keep-column", "likes").values()] == [
        '{"likes": 3}',
        None,
    ]
    assert "bimat" not in everything(tmp_path / "out")
    assert str(tmp_path) not in everything(tmp_path / "out")


def test_the_card_describes_the_release(add, cli, tmp_path):
    story = Article(text="một", label="fake", category="<b>a|b</b>", published="2019-01-02")
    add([story], license="CC-BY-4.0", citation="Lan, 2024")
    cli("export", tmp_path / "out", "--name", "Tin: giả", "--version", "2.1.0")
    card = (tmp_path / "out/README.md").read_text("utf-8")
    for part in ("Version 2.1.0", "| mine | 1 | CC-BY-4.0 | Lan, 2024 |", "| mine | checked | 1 |"):
        assert part in card
    assert "| 2019 | 1 | 1 | 0 |" in card and r"| \<b\>a\|b\</b\> | 1 | 1 | 0 |" in card
    cli("export", tmp_path / "out", "--version", "two", status=2)


def test_splits_are_stratified():
    articles = [Article(label="fake" if n < 30 else "real") for n in range(100)]
    splits = assign_splits(articles, np.arange(100))
    assert [splits[:30].count(side) for side in ("train", "validation", "test")] == [18, 3, 9]
    assert [splits[30:].count(side) for side in ("train", "validation", "test")] == [42, 7, 21]


def test_a_given_split_is_kept_but_for_its_leaks():
    articles = [Article(label="real", split=s) for s in ("train", "train", "test", "validation")]
    assert assign_splits(articles, np.array([0, 1, 1, 2])) == [
        "train",
        "test",
        "test",
        "validation",
    ]


@given(
    st.lists(
        st.tuples(
            st.integers(0, 12),
            st.sampled_from([None, "fake", "real"]),
            st.booleans(),
            st.sampled_from([None, None, "train", "validation", "test"]),
        ),
        min_size=1,
        max_size=40,
    )
)
def test_no_group_is_divided(items):
    articles = [Article(label=y, assumed=bool(y) and a, split=s) for _, y, a, s in items]
    sides = defaultdict(set)
    splits = assign_splits(articles, np.array([item[0] for item in items]))
    for (group, *_), article, split in zip(items, articles, splits, strict=True):
        assert bool(article.checked_label) == (split in ("train", "validation", "test"))
        if split != "unlabelled":
            sides[group].add(split.replace("assumed", "train"))
    assert all(len(found) == 1 for found in sides.values())


@pytest.mark.parametrize("name", ["notes.txt", "README.md", ".git/config"])
@pytest.mark.parametrize("earlier", [False, True])
def test_other_peoples_files_are_never_overwritten(add, cli, tmp_path, name, earlier):
    add(ONE)
    if earlier:
        cli("export", tmp_path / "out")
    own = tmp_path / "out" / name
    own.parent.mkdir(parents=True, exist_ok=True)
    own.write_text("mine")
    assert "Name a new folder" in cli("export", tmp_path / "out", status=1).stderr
    assert own.read_text() == "mine"


def test_a_failed_export_leaves_the_last_one(add, exported, tmp_path, workspace, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    add(ONE)
    exported()
    before = everything(tmp_path / "out")
    monkeypatch.setattr(export, "card", interrupt)
    with pytest.raises(KeyboardInterrupt):
        export.export(workspace, tmp_path / "out")
    assert everything(tmp_path / "out") == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "workspace"]


def test_an_altered_release_is_not_imported(add, cli, exported, tmp_path):
    add(ONE)
    exported()
    (tmp_path / "out/articles.jsonl").write_text("{}")
    assert "SHA256SUMS" in cli("import", tmp_path / "out", status=1).stderr


def test_exporting_too_early(add, cli, tmp_path):
    assert "no articles" in cli("export", tmp_path / "out", status=1).stderr
    add(ONE)
    assert "build-graph" in cli("export", tmp_path / "out", "--format", "pyg", status=1).stderr
    assert not (tmp_path / "out").exists()
