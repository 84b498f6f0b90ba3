"""A user's two tables, the Kaggle table and the original CSVs."""

import random
from datetime import datetime

import numpy as np
import pytest
from fakenewsnet import made_up
from fakenewsnet.made_up import table, tables
from hypothesis import given
from hypothesis import strategies as st

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet.items import NEWS, Share
from vnfake.fakenewsnet.readers.reporting import new_report
from vnfake.fakenewsnet.storage import DatasetStore
from vnfake.fakenewsnet.trees import build_cascade, depths

ONE = [{"id": "a", "title": "A bridge opens", "label": "real"}]
NOON = 1_710_504_000  # 2024-03-15 12:00 UTC


def shares_with(folder, column, cells):
    """Tables of one item, whose shares have these cells in one column."""
    shares = [{"news_id": "a", "share_id": n, column: cell} for n, cell in enumerate(cells)]
    return tables(folder, ONE, shares)


def test_a_folder_and_its_files_in_any_row_order_give_the_same_bytes(fnn, tmp_path):
    news, shares = made_up.world(10)
    first = fnn("import", tables(tmp_path / "one", news, shares))
    assert (first["name"], first["items"], first["shares"]) == ("one", 10, len(shares))
    assert first["profile_columns"] == ["followers"]
    random.Random(0).shuffle(shares)
    other = tables(tmp_path / "two", news[::-1], shares)
    assert fnn("import", other / "shares.csv", other / "news.csv")["sha256"] == first["sha256"]


def test_faults_in_a_tree_are_mended_and_reported_by_line(read, tmp_path):
    rows = [
        ("a", "s1", 0, "s2"),
        ("a", "s2", 5, "s1"),
        ("a", "s3", 9, "nobody"),
        ("a", "s4", 7, "s3"),
        ("a", "s4", 8, ""),
        ("lost", "s5", 9, ""),
    ]
    shares = [
        {"news_id": news, "share_id": id_, "time": NOON + time, "parent_id": parent, "likes": 3}
        for news, id_, time, parent in rows
    ]
    dataset, remarks = read(tables(tmp_path, ONE, shares))
    assert {remark.split(",")[0]: places for remark, places in remarks.items()} == {
        "in a cycle of parents": ["shares.csv line 2"],
        "unknown parent": ["shares.csv line 4"],
        "negative delay (shared before its parent)": ["shares.csv line 5"],
        "share id repeated": ["shares.csv line 6"],
        "share of unknown news": ["shares.csv line 7"],
        "column of shares not used": ["likes (shares.csv)"],
    }
    cascade = dataset.items[0].shares
    assert (cascade.ids, cascade.parent.tolist()) == (["s1", "s2", "s4", "s3"], [NEWS, 0, 3, NEWS])


@given(st.lists(st.integers(-1, 14), max_size=12))
def test_any_parents_become_a_tree(parents):
    shares = [Share(f"{n:02}", parent=f"{p:02}" if p >= 0 else "") for n, p in enumerate(parents)]
    parent = build_cascade(shares, 0, None, new_report()).parent
    for n, depth in enumerate(depths(parent)):
        assert parent[n] in (NEWS, parents[n])
        for _ in range(depth):
            assert n != NEWS
            n = parent[n]
        assert n == NEWS


def test_a_chain_far_deeper_than_the_stack():
    shares = [Share(str(n), float(n), str(n - 1) if n else "") for n in range(20_000)]
    assert depths(build_cascade(shares, 0, None, new_report()).parent)[-1] == 20_000


@pytest.mark.parametrize(
    "cell",
    [
        *(NOON, f"{NOON}", f"{NOON}.0", f"{NOON}000", "2024-03-15T12:00:00Z"),
        *("2024-03-15 19:00:00", "15/03/2024 19:00", "03/15/2024 19:00"),
        "Fri Mar 15 12:00:00 +0000 2024",
    ],
)
def test_spellings_of_a_time(read, tmp_path, cell):
    assert read(shares_with(tmp_path, "time", [cell]))[0].items[0].shares.time.tolist() == [NOON]


@pytest.mark.parametrize(
    ("dates", "options", "first", "said"),
    [
        (["03/04/2024"], [], "2024-04-03", "day first"),
        (["03/04/2024", "25/04/2024"], [], "2024-04-03", None),
        (["03/04/2024", "04/25/2024"], [], "2024-03-04", "month first"),
        (["03/04/2024"], ["--month-first"], "2024-03-04", None),
    ],
)
def test_both_imports_read_an_ambiguous_date_alike(cli, tmp_path, dates, options, first, said):
    rows = [{"id": n, "text": f"Story {n}", "date": date} for n, date in enumerate(dates)]
    path = table(tmp_path / "dated.csv", rows)
    for command in (["import"], ["fakenewsnet", "import"]):
        printed = cli(*command, path, *options).stdout.lower()
        assert f"read {said}" in printed if said else "dates read" not in printed
    with cli.workspace.corpus() as corpus:
        assert next(iter(corpus.articles())).published == first
    published = DatasetStore.find(cli.workspace).load().items[0].published
    assert published == datetime.fromisoformat(f"{first}T00:00+07:00").timestamp()


def test_dates_that_contradict_each_other_or_the_user_are_refused(fnn, refused, tmp_path):
    mixed = shares_with(tmp_path, "time", ["25/04/2024", "04/25/2024"])
    assert "'04/25/2024' (shares.csv line 3) has the month first" in refused("import", mixed)
    american = shares_with(tmp_path, "time", ["03/04/2024", "04/25/2024"])
    assert "--day-first has the day first" in refused("import", american, "--day-first")
    assert not fnn("import", shares_with(tmp_path, "time", ["03/04/2024"]), "--day-first")[
        "remarks"
    ]


def test_one_of_two_label_columns_must_be_chosen(fnn, refused, tmp_path):
    path = table(tmp_path / "two.csv", [{"title": "Moon banned", "class": "real", "is_fake": 1}])
    assert "--label-column" in refused("import", path)
    assert fnn("import", path, "--label-column", "is_fake")["fake"] == 1


@pytest.mark.parametrize(
    ("column", "values"),
    [
        (["0,5", "1e-3", "TRUE", "1.234"], [0.5, 0.001, 1, 1.234]),
        (["1.234.567", "1.234", "12"], [1_234_567, 1234, 12]),
        (["1 234", "", "N/A"], [1234, np.nan, np.nan]),
    ],
)
def test_spellings_of_numbers(read, tmp_path, column, values):
    (item,) = read(shares_with(tmp_path, "followers", column))[0].items
    np.testing.assert_array_equal(item.shares.profile[:, 0], np.float32(values))


@pytest.mark.parametrize(
    ("share", "message"),
    [
        ({"time": "soon"}, "'soon' is not a time"),
        ({"time": NOON, "followers": "1,234"}, "a fraction or a count"),
        ({"time": NOON, "followers": "many"}, "'many' is not a number"),
        ({"time": NOON, "followers": "1.2.3"}, "'1.2.3' is not a number"),
        ({"time": NOON, "followers": "1 2"}, "'1 2' is not a number"),
        ({"time": NOON, "followers": "inf"}, "'inf' is not a number"),
        ({"share_id": "9.72666E+17"}, "has lost digits"),
    ],
)
def test_a_doubtful_cell_is_refused_by_line(read, tmp_path, share, message):
    with pytest.raises(VnfakeError, match=f"shares.csv line 2: .*{message}"):
        read(tables(tmp_path, ONE, [{"news_id": "a", **share}]))


def test_tables_that_cannot_be_used(refused, tmp_path, workspace):
    folder = tables(tmp_path / "odd", ONE, [{"news_id": "b", "time": NOON}])
    assert "belong together" in refused("import", folder)
    assert "holds shares only" in refused("import", folder / "shares.csv")
    table(folder / "shares.csv", [{"story": "a", "time": NOON}])
    assert "needs a column named news_id" in refused("import", folder)
    assert "does not exist" in refused("import", tmp_path / "none")
    assert "no layout" in refused("import", tmp_path)
    assert not list(workspace.path.rglob("*.npz"))


def test_ids_that_pandas_saved_as_floats_still_match(read, tmp_path):
    shares = [{"news_id": "a", "share_id": 1}, {"news_id": "a", "share_id": 2, "parent_id": "1.0"}]
    assert read(tables(tmp_path, ONE, shares))[0].items[0].shares.parent.tolist() == [NEWS, 0]


def test_zero_is_fake_in_the_kaggle_table_and_a_bare_one_must_be_explained(read, tmp_path):
    url = "https://web.archive.org/web/2009/http://www.rumour.example/a"
    rows = [{"title": "Moon banned", "news_url": url, "tweet_num": 4, "real": 0}]
    (item,) = read(table(tmp_path / "FakeNewsNet.csv", rows))[0].items
    assert (item.label, item.source) == ("fake", "rumour.example")
    bare = table(tmp_path / "bare.csv", [{"title": "a", "label": 1}, {"title": "b", "label": 0}])
    with pytest.raises(VnfakeError, match="--fake-value 1"):
        read(bare)
    labels = {item.title: item.label for item in read(bare, fake_values=("1",))[0].items}
    assert labels == {"a": "fake", "b": "real"}


def test_the_original_csvs(fnn, read, tmp_path):
    def row(id_, title, tweets):
        return {"id": id_, "news_url": "", "title": title, "tweet_ids": "\t".join(map(str, tweets))}

    first = (NOON * 1000 - 1_288_834_974_657) << 22
    many = range(first, first + 8000)  # past the default field limit of `csv`
    fake = [row("p1", "Moon banned", many), row("p2", "Both", []), row("p3", "Claim", [first - 1])]
    real = [row("p2", "Both", []), row("p4", "Check", [first - 1]), row("p5", "Old", [12345])]
    table(tmp_path / "csv" / "politifact_fake.csv", fake)
    table(tmp_path / "csv" / "politifact_real.csv", real)
    items = read(tmp_path / "csv")[0].items
    assert [item.label for item in items] == ["fake", None, "fake", "real", "real"]
    assert items[0].shares.time.tolist() == [NOON] * 8000
    assert np.isnan(items[4].shares.time).all()
    remarks = fnn("import", tmp_path / "csv")["remarks"]
    assert remarks["listed as both fake and real, so left unlabelled"] == [
        "p2 (politifact_fake.csv line 3, politifact_real.csv line 2)"
    ]
    assert remarks["one title or the same shares under both labels, all kept"] == [
        "p3 (fake, politifact_fake.csv line 4), p4 (real, politifact_real.csv line 3)"
    ]


def test_real_csvs_and_tables(read, shared):
    dataset, remarks = read(shared / "fakenewsnet" / "csv")
    assert len(dataset.items) == 314
    assert "politifact14940" in remarks["listed as both fake and real, so left unlabelled"][0]
    dataset, remarks = read(shared / "fakenewsnet" / "politifact")
    assert (dataset.sizes().sum(), len(dataset.columns), remarks) == (40_740, 10, {})
