"""Splits, ``train``, ``compare`` and ``drift``."""

from pathlib import Path

import numpy as np
import pytest
from fakenewsnet import made_up
from fakenewsnet.made_up import tables, world

from vnfake.fakenewsnet import runs
from vnfake.fakenewsnet.copies import copy_groups
from vnfake.fakenewsnet.drift import Period, judge
from vnfake.fakenewsnet.models.base import Runtime
from vnfake.fakenewsnet.registry import MODELS
from vnfake.fakenewsnet.splits import split_items
from vnfake.training.metrics import METRICS


def with_sides(news):
    sides = ("train", "train", "val", "test", "test")
    return [row | {"split": sides[n // 2 % 5]} for n, row in enumerate(news)]


def test_copies_stay_on_one_side(read, tmp_path):
    news, shares = world(40)
    news[1]["title"] = news[0]["title"].upper() + "!"
    shares = [row for row in shares if row["news_id"] != "n003"]
    shares += [row | {"news_id": "n003"} for row in shares if row["news_id"] == "n002"]
    dataset, _ = read(tables(tmp_path, news, shares))
    groups = copy_groups(dataset.items)
    assert (groups[0], groups[2], len(set(groups))) == (groups[1], groups[3], 38)
    for seed in range(20):
        sides = split_items(dataset, groups, seed)
        parts = sides.visible, sides.validation, sides.test
        assert sorted(np.concatenate(parts)) == list(range(40))
        assert sum(len(set(groups[rows])) for rows in parts) == 38
        assert np.bincount(dataset.classes()[sides.test]).tolist() == [6, 6]


@pytest.mark.parametrize("words", [True, False])
def test_the_same_items_give_the_same_test_set_under_any_ids(read, tmp_path, words):
    def tested(folder, rename):
        news, shares = world(40)
        news = [row | {"id": rename(row["id"]), "title": row["title"] * words} for row in news]
        shares = [row | {"news_id": rename(row["news_id"])} for row in shares]
        dataset, _ = read(tables(tmp_path / folder, news, shares))
        test = split_items(dataset, copy_groups(dataset.items), seed=3).test
        return {item.url for item in dataset.subset(test).items}

    assert tested("one", str) == tested("other", lambda id_: id_[::-1])


def test_a_given_split_is_used_and_its_test_labels_change_nothing(fnn, brief, tmp_path):
    news, shares = world()
    news = with_sides(news)
    news[6]["title"] = news[0]["title"]
    fnn("import", tables(tmp_path / "a", news, shares))
    first = fnn("train")
    assert (first["split"], first["training_items"], first["overlap"]) == ("given", 24, 1)
    assert set(first["test"]) == {"n", *METRICS}
    assert (first["test"]["n"], first["device"]) == (24, fnn("train")["device"])
    assert first["test"]["accuracy"] > 0.9
    assert Path(first["curves"]).read_bytes().startswith(b"\x89PNG")

    flip = {"fake": "real", "real": "fake"}
    flipped = [
        row | {"label": flip[row["label"]]} if row["split"] == "test" else row for row in news
    ]
    weights = []
    for name, rows in (("a", news), ("b", flipped)):
        fnn("import", tables(tmp_path / name, rows, shares))
        weights.append(
            runs.load(Path(fnn("train", "--device", "cpu")["file"]), Runtime())[0].export_state()
        )
    np.testing.assert_equal(*weights)


def test_a_seed_repeats_exactly_on_the_cpu(fnn, brief, trained):
    files = [
        Path(fnn("train", "--seed", seed, "--device", "cpu")["file"]).read_bytes()
        for seed in (1, 1, 2)
    ]
    assert files[0] == files[1] != files[2]


def test_titles_alone_train_a_text_model(fnn, cli, tmp_path):
    fnn("import", tables(tmp_path / "titles", world()[0]))
    done = fnn("train")
    assert (done["model"], done["shares_only"], done["curves"]) == ("text", None, None)
    assert done["test"]["accuracy"] > 0.9
    rows = fnn("compare", "--seeds", 2, "--encoder", "none")["rows"]
    assert [row["model"] for row in rows] == ["naive-bayes", "svm", "logistic", "text"]
    assert "needs shares" in cli("fakenewsnet", "compare", "--model", "gcn", status=1).stderr


def test_what_cannot_be_trained(fnn, refused, tmp_path):
    assert "import PATH" in refused("train")
    fnn("import", tables(tmp_path / "few", *world(4)))
    assert "Add labelled items" in refused("train")
    assert "no model yet" in refused("predict")
    assert "Choose from: few" in refused("train", "--data", "other")
    assert "two years" in refused("drift")
    fnn("import", tmp_path / "few", "--ignore-labels")
    assert "0 labelled items" in refused("train")
    assert "no labels" in refused("compare")


def test_transfer(fnn, cli, refused, brief, trained, tmp_path):
    news, shares = world(30, seed=5, prefix="m")
    bare = [{"news_id": row["news_id"], "time": row["time"]} for row in shares]
    fnn("import", tables(tmp_path / "bare", news, bare))
    done = fnn("train", "--init-from", "town")
    assert (done["overlap"], done["shares_only"]["accuracy"]) == (0, 1)
    assert done["inherited_features"] > 30
    assert "Drop --model" in refused("train", "--init-from", "town/gatv2", "--model", "paper")
    again = cli("fakenewsnet", "train", "--data", "town", "--init-from", "town", "--seed", 9)
    assert (
        "Test items with a copy" in again.stdout
    )  # the pretrained model saw this seed's test items


def test_wide_features_with_the_papers_model(fnn, brief, tmp_path):
    fnn("import", made_up.upfd(tmp_path / "raw", 60, ["content"]), "--feature", "content")
    assert fnn("train", "--model", "paper")["test"]["auc"] == 1


def test_profile_text_goes_through_the_encoder(fnn, brief, tmp_path):
    transformers = pytest.importorskip("transformers")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "teacher", "truth", "seeker"]
    sizes = {"dim": 16, "hidden_dim": 16, "n_layers": 1, "n_heads": 2, "vocab_size": len(words)}
    transformers.DistilBertModel(transformers.DistilBertConfig(**sizes)).save_pretrained(tmp_path)
    transformers.BertTokenizer({w: n for n, w in enumerate(words)}).save_pretrained(tmp_path)
    news, _ = world()
    bios = {"fake": "truth seeker", "real": "teacher"}
    shares = [{"news_id": row["id"], "user": "u", "bio": bios[row["label"]]} for row in news]
    fnn("import", tables(tmp_path / "bios", news, shares))
    blind = fnn("train", "--encoder", "none")["shares_only"]["auc"]
    assert blind == pytest.approx(0.5, abs=0.25)  # all tie, but for rounding
    assert fnn("train", "--encoder", tmp_path)["shares_only"]["auc"] == 1
    assert {one["model"] for one in fnn("predict", "--min-shares", 1)} == {"graph"}
    (row,) = fnn("compare", "--model", "distilbert", "--encoder", tmp_path, "--seeds", 1)["rows"]
    assert row["title"] == "DistilBERT, titles"


def test_compare_puts_every_row_on_the_same_items_and_exposes_a_date(fnn, cli, brief, tmp_path):
    news, shares = world(62)
    for row in shares:  # all fake items but one are years later
        if int(row["news_id"][1:]) % 2 == 0 and row["news_id"] != "n006":
            row["time"] += 10**8
    shares = [row for row in shares if row["news_id"] < "n060"]
    fnn("import", tables(tmp_path / "dated", with_sides(news), shares))
    done = fnn("compare", "--seeds", 1, "--encoder", "none")
    rows = {row["model"]: row for row in done["rows"]}
    assert list(rows) == [name for name in MODELS if name != "distilbert"]
    assert (done["test_items"], done["left_out"]) == (24, 2)
    assert rows["date"]["scores"]["accuracy"]["mean"] == 23 / 24
    assert [rows[name]["against_date"]["mean"] for name in ("date", "gatv2+text")] == [0, 1]
    assert rows["size"]["scores"]["accuracy"]["mean"] < 0.8
    for name in ("gcn", "sage", "gatv2"):
        assert rows[name]["scores"]["accuracy"]["mean"] > 0.9
    printed = cli("fakenewsnet", "compare", "--model", "svm", "--model", "date").stdout
    assert "Macro F1" in printed and "Accuracy where date errs" in printed


def test_drift_finds_words_that_change_their_meaning(fnn, cli, refused, brief, tmp_path):
    news, shares = world(160, years=(2015, 2015, 2015, 2017))
    for n in range(6, 160, 8):
        news[n]["title"], news[n + 1]["title"] = news[n + 1]["title"], news[n]["title"]
    fnn("import", tables(tmp_path / "years", news, shares))
    quick = "--seeds", 1, "--encoder", "none"
    (cut,) = fnn("drift", *quick)["cuts"]
    counts = [(period["name"], period["fake"], period["real"]) for period in cut["periods"]]
    assert (counts, cut["holds"]) == ([("≤2015", 15, 15), ("2017", 20, 20)], True)
    printed = cli("fakenewsnet", "drift", *quick, "--out", tmp_path / "drift.svg").stdout
    assert "The claim holds" in printed
    assert "<svg" in (tmp_path / "drift.svg").read_text()
    assert "from 2015 to 2016" in refused("drift", "--until", 2017, *quick)


@pytest.mark.parametrize(
    ("graph", "text", "real", "holds"),
    [(0.88, 0.6, 50, True), (0.88, 0.79, 50, False), (0.7, 0.6, 50, False), (0.9, 0.6, 3, None)],
)
def test_the_verdict_on_the_claim(graph, text, real, holds):
    first = Period("≤2015", 50, 50, {}, {"gatv2": 0.9, "svm": 0.8})
    assert judge([first, Period("2018", 50, real, {}, {"gatv2": graph, "svm": text})])[0] is holds
