"""UPFD, its download, and the collector's folders."""

import io
import json
import shutil
import zipfile
from http.server import BaseHTTPRequestHandler

import numpy as np
import pytest
from fakenewsnet import made_up
from torch_geometric.datasets import UPFD

from vnfake.fakenewsnet.items import NEWS
from vnfake.fakenewsnet.readers import upfd


def assert_same_as_torch_geometric(dataset, root, feature):
    """Label 1 is fake, and an item's id is its graph's number."""
    for side, own in (("train", "train"), ("val", "validation"), ("test", "test")):
        rows = np.load(root / "politifact" / "raw" / f"{side}_idx.npy")
        for row, graph in zip(rows, UPFD(root, "politifact", feature, side), strict=True):
            item = dataset.items[row]
            label = "fake" if graph.y == 1 else "real"
            assert (item.id, item.split, item.label) == (f"politifact-{row:04}", own, label)
            node = np.argsort(np.argsort(list(map(int, item.shares.ids)))) + 1
            np.testing.assert_array_equal(item.root_profile, graph.x[0])
            np.testing.assert_array_equal(item.shares.profile, graph.x[node])
            parents = np.where(item.shares.parent == NEWS, 0, node[item.shares.parent])
            edges = sorted(np.column_stack([parents, node]).tolist())
            assert edges == graph.edge_index.T.tolist()


@pytest.mark.parametrize("feature", upfd.FEATURES)
def test_each_feature_set_is_read_as_torch_geometric_reads_it(read, tmp_path, feature):
    made_up.upfd(tmp_path / "politifact" / "raw", features=[feature])
    dataset, _ = read(tmp_path, feature=feature)
    assert dataset.name == f"upfd-politifact-{feature}"
    assert_same_as_torch_geometric(dataset, tmp_path, feature)


def test_real_upfd_is_read_as_torch_geometric_reads_it(read, shared, tmp_path):
    (tmp_path / "politifact").mkdir()
    (tmp_path / "politifact" / "raw").symlink_to(shared / "fakenewsnet/upfd/politifact/raw")
    assert_same_as_torch_geometric(read(tmp_path / "politifact")[0], tmp_path, "profile")


def test_missing_and_damaged_raw_files(refused, tmp_path):
    raw = made_up.upfd(tmp_path / "raw")
    assert "that it has: profile" in refused("import", raw, "--feature", "bert")
    edges = (raw / "A.txt").read_text()
    (raw / "A.txt").write_text(edges[: edges.index("\n", 40)])
    assert "without an edge" in refused("import", raw)
    np.save(raw / "graph_labels.npy", np.array([{}]), allow_pickle=True)
    assert "are damaged" in refused("import", raw)


@pytest.fixture
def mirror(serve, monkeypatch):
    """A loopback server that gives ``answer`` to every request, and lists their paths."""

    class Mirror(BaseHTTPRequestHandler):
        answer = 404, b""
        asked = ()

        def do_GET(self):
            Mirror.asked += (self.path,)
            self.send_response(self.answer[0])
            self.end_headers()
            self.wfile.write(self.answer[1])

        def log_message(self, *_):
            pass

    monkeypatch.setenv("VNFAKE_UPFD_URL", serve(Mirror))
    return Mirror


def zipped(folder):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as opened:
        for file in folder.iterdir():
            opened.write(file, file.name)
        opened.writestr("../stray.txt", "not UPFD")
    return archive.getvalue()


def test_a_bad_download_leaves_nothing_and_a_good_one_is_kept(
    fnn, refused, mirror, tmp_path, workspace
):
    good = zipped(made_up.upfd(tmp_path / "raw", features=("profile", "content")))
    for answer in ((404, b""), (200, b"<html>Virus scan warning</html>"), (200, good[:-500])):
        mirror.answer = answer
        assert "import FOLDER" in refused("import", "upfd:gossipcop")
        assert not [path for path in workspace.path.rglob("*") if path.is_file()]
    mirror.answer, mirror.asked = (200, good), ()
    assert fnn("import", "upfd:gossipcop")["items"] == 12
    assert len(fnn("import", "upfd:gossipcop", "--feature", "content")["profile_columns"]) == 310
    assert mirror.asked == ("/gossipcop.zip",)
    assert not list(tmp_path.rglob("stray.txt"))


def test_no_server_and_no_such_set(refused):
    assert "Could not download" in refused("import", "upfd:politifact")
    assert "upfd:gossipcop" in refused("import", "upfd:weibo")


def test_the_collectors_folders_with_their_losses_counted_by_label(read, tmp_path):
    def tweet(id_, minute, **more):
        user = {"screen_name": f"u{id_}", "followers_count": id_, "verified": True}
        user |= {"description": "I fish", "created_at": "Tue May 01 14:00:00 +0000 2018"}
        return {
            "id": id_,
            "created_at": f"Wed May 02 14:{minute}:00 +0000 2018",
            "user": user,
            **more,
        }

    contents = {
        "real/p1/news content.json": {"title": "Bridge", "text": "It opens.", "publish_date": None},
        "real/p1/tweets/1.json": tweet(1, "00"),
        "real/p1/retweets/1.json": {"retweets": [tweet(2, "05", retweeted_status=tweet(1, "00"))]},
        "real/p1/tweets/9.json": ["not a tweet"],
        "fake/p2/tweets/3.json": tweet(3, "00"),
    }
    site = tmp_path / "politifact"
    for name, content in contents.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(json.dumps(content))
    (site / "fake" / "p3").mkdir()

    dataset, remarks = read(tmp_path)
    assert remarks == {
        "fake, with shares but no text (a dead link?)": ["fake/p2"],
        "not the collector's JSON, so left out": ["real/p1/tweets/9.json"],
        "fake, with no words or shares: left out": ["fake/p3"],
    }
    shares = dataset.items[0].shares
    assert (shares.users, shares.bios) == (["u1", "u2"], ["I fish"] * 2)
    assert (shares.parent.tolist(), np.diff(shares.time).tolist()) == ([NEWS, 0], [300])
    profile = dict(zip(dataset.columns, shares.profile[0], strict=True))
    assert [profile[name] for name in ("followers", "verified", "account_age_days")] == [1, 1, 1]
    shutil.rmtree(site / "fake")
    assert [item.id for item in read(site)[0].items] == ["p1"]


def test_real_collector_folders(read, shared):
    dataset, _ = read(shared / "fakenewsnet" / "collector")
    assert (dataset.classes().tolist(), dataset.sizes().sum()) == ([0, 0, 1, 1], 21)
