"""``predict`` and ``feedback``."""

import subprocess
import sys
import time

import numpy as np
import pytest
from fakenewsnet.made_up import table, tables, world

from vnfake.fakenewsnet import runs, update
from vnfake.fakenewsnet.models.base import Runtime
from vnfake.fakenewsnet.storage import DatasetStore


def record_of(run_file):
    return runs.load(run_file, Runtime())[1]


@pytest.fixture
def run_file(trained, workspace):
    return DatasetStore.find(workspace).find_run()


def test_with_no_input_the_unlabelled_items_are_judged(fnn, cli, trained):
    found = fnn("predict", "--top", 100)
    assert [one["verdict"] for one in found] == ["fake", "real"] * 3
    for one in found:
        attention = [sharer["attention"] for sharer in one["sharers"]]
        assert (one["model"], len(attention)) == ("graph", one["shares"])
        assert attention == sorted(attention, reverse=True)
        assert sum(attention) == pytest.approx(1, abs=1e-3)
    assert "Most attention: user" in cli("fakenewsnet", "predict", "n000").stdout


def test_a_new_item_needs_no_training_and_its_batch_does_not_matter(fnn, trained, tmp_path):
    news, shares = world(20, seed=3, prefix="new")
    together = fnn("predict", tables(tmp_path / "all", news, shares))
    assert [one["verdict"] for one in together] == [row["label"] for row in news]
    own = [row for row in shares if row["news_id"] == "new007"]
    assert fnn("predict", tables(tmp_path / "one", news[7:8], own)) == [together[7]]


def test_the_recommender_says_which_model_it_used(fnn, trained, tmp_path):
    news, shares = world(6, seed=3)
    own = [[row for row in shares if row["news_id"] == item["id"]] for item in news]
    now = int(time.time())
    fresh = [row | {"time": now - 60 + n} for n, row in enumerate(own[3])]
    no_profiles = [row | {"followers": ""} for row in own[4] + own[5]]
    news[5]["title"] = ""
    found = fnn("predict", tables(tmp_path / "x", news, own[0] + own[1][:2] + fresh + no_profiles))
    assert [one["model"] for one in found] == ["graph", "text", "text", "text", "text", None]
    assert [one["reason"] for one in found[1:4]] == ["only 2 shares", "no shares", "just published"]
    assert "lack the profiles" in found[4]["reason"]
    assert (found[5]["verdict"], found[5]["p_fake"]) == ("unsure", None)
    (typed,) = fnn("predict", "--title", "Shocking secret miracle exposed")
    assert (typed["model"], typed["verdict"], typed["sharers"]) == ("text", "fake", [])


def test_bad_calls(refused, trained, run_file):
    assert "neither a file nor the id" in refused("predict", "n999")
    assert "some words" in refused("predict", "--title", " ", status=2)
    assert "--label goes with" in refused("feedback", "n000", status=2)
    assert "nothing was stored" in refused("feedback", "n000", "n999", "--label", "fake")
    run_file.write_bytes(run_file.read_bytes()[:1000])
    assert "is damaged" in refused("predict")


def test_a_flag_moves_the_model_and_it_does_not_forget(fnn, workspace, run_file, monkeypatch):
    monkeypatch.setattr(update, "NOISE_IN_LOSS", 1)  # the flag is wrong, so the loss must rise

    def log_odds():
        item = DatasetStore.find(workspace).load().subset([1])
        return np.array(runs.load(run_file, Runtime())[0].log_odds(item))

    odds = log_odds()
    tested = record_of(run_file).test
    before = fnn("predict", "n001", *tested)
    done = fnn("feedback", "n001", "--label", "fake")["update"]
    assert (done["kept"], done["learned"]) == (True, 1)
    after = fnn("predict", "n001", *tested)
    assert (log_odds() > odds + 1).all()
    assert after[0]["verdict"] == "fake"
    assert [one["verdict"] for one in after[1:]] == [one["verdict"] for one in before[1:]]
    assert fnn("feedback", "n001", "--label", "none")["item_flags"] == {}
    assert "n001" not in record_of(run_file).learned


def test_harmful_feedback_is_stored_but_the_model_is_kept(fnn, cli, run_file):
    kept = run_file.read_bytes()
    fake = [id_ for id_, (label, _) in record_of(run_file).learned.items() if label == "fake"]
    printed = cli("fakenewsnet", "feedback", *fake[3:], "--label", "real").stdout
    assert "Kept the previous model" in printed
    assert run_file.read_bytes() == kept
    assert len(fnn("feedback")["item_flags"]) == len(fake) - 3
    assert fnn("feedback", "n000", "--label", "fake")["update"]["kept"]  # and poisons nothing


def test_a_flagged_item_is_never_tested_on(fnn, brief, trained, run_file):
    id_ = record_of(run_file).test[0]
    fnn("feedback", id_, "--label", "real" if int(id_[1:]) % 2 else "fake")
    for _ in ("updated", "trained anew"):
        record = record_of(run_file)
        assert id_ in record.learned
        assert id_ not in record.test + record.validation
        fnn("train")


def test_a_flagged_source(fnn, trained, run_file):
    asked = "predict", "--title", "the town today", "--source", "https://m.site0.example/x"
    (before,) = fnn(*asked)
    done = fnn("feedback", "--source", "www.Site0.example", "--label", "fake")
    assert (done["source_flags"], done["update"]["learned"]) == ({"site0.example": "fake"}, 2)
    (after,) = fnn(*asked)
    assert after["p_fake"] > before["p_fake"]
    assert "source was flagged fake" in after["reason"]
    assert "flagged" not in fnn(*asked[:-1], "mysite0.example")[0]["reason"]


def test_added_shares_count_once(fnn, refused, trained, run_file, tmp_path):
    id_ = next(iter(record_of(run_file).learned))
    size = fnn("predict", id_)[0]["shares"]
    rows = [{"news_id": id_, "time": 1_600_000_000, "parent_id": "s0", "followers": 5}] * 2
    more = table(tmp_path / "more.csv", rows)
    first, second = fnn("feedback", "--shares", more), fnn("feedback", "--shares", more)
    assert (first["new_shares"], first["update"]["learned"], second["new_shares"]) == (2, 1, 0)
    fnn("import", trained)
    assert fnn("predict", id_)[0]["shares"] == size + 2
    lost = table(tmp_path / "lost.csv", [*rows, {"news_id": "n999", "time": 1_600_000_000}])
    assert "lost.csv line 4" in refused("feedback", "--shares", lost)


def test_feedback_survives_a_kill_and_an_import(fnn, cli, trained, workspace, tmp_path):
    script = (
        "import os, sys, types\n"
        "dies = types.SimpleNamespace(Update=int, update=lambda *_: os._exit(9))\n"
        "sys.modules['vnfake.fakenewsnet.update'] = dies\n"
        "from vnfake.fakenewsnet.feedback import Workspace, give_feedback\n"
        "give_feedback(Workspace.at(sys.argv[1]), items=['n001'], label='fake')"
    )
    assert subprocess.run([sys.executable, "-c", script, workspace.path]).returncode == 9
    fnn("import", trained)
    assert fnn("feedback")["item_flags"] == {"n001": "fake"}

    fnn("import", tables(tmp_path / "other", *world(10, seed=8)), "--name", "town")
    result = cli("fakenewsnet", "predict", "n001")
    assert "kept but not used" in result.stderr
    assert "data has changed" in result.stderr
    assert "flagged" not in result.stdout
    assert "No validation item" in cli("fakenewsnet", "feedback", "n002", "--label", "real").stdout
    fnn("import", trained, "--name", "town")
    assert "item  n001  fake" in cli("fakenewsnet", "feedback").stdout
