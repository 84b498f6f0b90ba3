"""An import never loses what is stored, unless ``--name`` says to replace it."""

import pytest
from fakenewsnet.made_up import table, tables, world

from vnfake.fakenewsnet.storage import DatasetStore


def stories(numbers):
    return [
        {"id": f"n{n}", "title": f"story number {n} about w{n}", "label": ("fake", "real")[n % 2]}
        for n in numbers
    ]


def stored_sizes(workspace):
    names = sorted(path.parent.name for path in workspace.path.rglob("data.npz"))
    return {name: len(DatasetStore(workspace, name).load().items) for name in names}


@pytest.mark.parametrize("order", [1, -1])
def test_one_common_id_and_folder_name_make_two_data_sets(fnn, workspace, tmp_path, order):
    for numbers in [range(100), range(99, 101)][::order]:
        fnn("import", tables(tmp_path / str(len(numbers)) / "data", stories(numbers)))
    assert list(stored_sizes(workspace).values()) == [100, 2][::order]


def test_other_news_under_the_same_ids_and_folder_name_replaces_nothing(fnn, tmp_path):
    one = tables(tmp_path / "a" / "data", *world(4))
    two = tables(tmp_path / "b" / "data", *world(4, seed=1))
    reports = [fnn("import", folder) for folder in (one, two, two, one)]
    assert [(r["name"], r["replaced"]) for r in reports] == [
        *(("data", False), ("data-2", False), ("data-2", True), ("data", True))
    ]
    assert fnn("import", one, "--name", "../../Up")["name"] == "up"


def without(column, rows):
    return [{key: value for key, value in row.items() if key != column} for row in rows]


@pytest.mark.parametrize(
    "less",
    [
        lambda news, shares: (news[:2], shares),
        lambda news, shares: (news[:-1], shares),
        lambda news, shares: (news, shares[:-1]),
        lambda news, shares: (news, ()),
        lambda news, shares: (without("text", news), shares),
        lambda news, shares: (news, without("followers", shares)),
    ],
    ids=["a few items", "all items but one", "a share less", "no shares", "no text", "no profile"],
)
def test_part_of_the_same_news_is_kept_beside_it_and_more_replaces_it(fnn, cli, tmp_path, less):
    news, shares = world(10)
    news = [row | {"text": "More follows."} for row in news]
    whole = tables(tmp_path / "whole" / "data", news, shares)
    part = tables(tmp_path / "part" / "data", *less(news, shares))
    fnn("import", part)
    assert fnn("import", whole)["replaced"]
    done = fnn("import", part)
    assert (done["name"], done["replaced"], done["kept_beside"]) == ("data-2", False, "data")
    assert "add --name data" in cli("fakenewsnet", "import", part).stdout
    assert fnn("import", part, "--name", "data")["replaced"]


def test_a_corrected_label_replaces_the_data_set(fnn, tmp_path):
    news = stories(range(4))
    fnn("import", tables(tmp_path / "data", news))
    news[0]["label"] = "real"
    done = fnn("import", tables(tmp_path / "data", news))
    assert (done["name"], done["replaced"], done["fake"]) == ("data", True, 1)


def test_a_damaged_data_set_is_replaced_only_by_name(fnn, refused, workspace, tmp_path):
    folder = tables(tmp_path / "data", stories(range(4)))
    fnn("import", folder)
    file = DatasetStore(workspace, "data").data_file
    file.write_bytes(damaged := file.read_bytes()[:-30])
    assert "import PATH --name data" in refused("feedback")
    assert fnn("import", folder)["name"] == "data-2"
    assert file.read_bytes() == damaged
    assert fnn("import", folder, "--name", "data")["replaced"]


def test_different_news_with_one_id_is_all_kept(read, refused, tmp_path):
    fake = table(tmp_path / "news_fake.csv", [{"id": 1, "title": "Moon banned"}])
    real = table(tmp_path / "news_real.csv", [{"id": 1, "title": "A bridge opens"}])
    dataset, remarks = read(fake, real)
    labels = {item.title: item.label for item in dataset.items}
    assert labels == {"Moon banned": "fake", "A bridge opens": "real"}
    assert len({item.id for item in dataset.items}) == 2
    assert [len(places) for places in remarks.values()] == [2]
    shares = table(tmp_path / "shares.csv", [{"news_id": 1, "user": "lan"}])
    assert "Give each its own id" in refused("import", fake, real, shares)
