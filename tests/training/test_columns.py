import json
from dataclasses import replace

import numpy as np
import pytest
from conftest import SAMPLE
from hypothesis import given, settings
from hypothesis import strategies as st

from vnfake.errors import VnfakeError
from vnfake.inference.checker import Checker
from vnfake.models.nodes import Supervision
from vnfake.store import Article
from vnfake.training import shortcuts
from vnfake.training.columns import feature_columns, forbidden_kind
from vnfake.training.runs import load_run

N = 100
Y = np.arange(N) % 2
RNG = np.random.default_rng(0)


def chosen(y=Y, **columns):
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    articles = [Article(metadata={k: v for k, v in r.items() if v is not None}) for r in rows]
    return feature_columns(articles, Supervision.of(y, np.full(len(y), -1), np.arange(len(y)), 0))


@pytest.mark.parametrize(
    ("names", "kind"),
    [
        ("is_fake, label_2, annotatorLabel, Nhãn cũ, ground truth, p_fake", "labels"),
        ("post_id, STT, Unnamed: 0, commentId", "ids"),
        ("crawl_date, Ngày thu thập, user_created_at, year", "dates"),
        ("source_name, Nguồn, image_url, domain", "sources"),
        ("user_name, user_id, sender_type, num_like_post, link_count, Giá, mood", None),
    ],
)
def test_a_column_is_known_by_its_name(names, kind):
    assert {forbidden_kind(name, ["a", "b", "a"]) for name in names.split(", ")} == {kind}


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["Tin giả", "tin thật", "unknown"] * 9, "labels"),
        (list(range(N)), "ids"),
        ([*range(1, 31), *range(1, 31)], "ids"),
        (RNG.permutation([*range(50), *range(9000, 9050)]).tolist(), "ids"),
        (np.cumsum(RNG.integers(1, 900, N)).tolist(), "ids"),
        (RNG.integers(10**15, 10**16, N).tolist(), "ids"),
        ([f"post-{n:x}" for n in range(N)], "ids"),
        ([1584426000 + 86400 * (n % 5) for n in range(N)], "dates"),
        ([f"09{n:08}" for n in RNG.integers(10**8, size=N)], "ids"),  # phones are no Unix times
        ([1584426000000.0] * 5, "dates"),
        (["2020-03-17", "17/3/2020 10:00", "03/2020", 2019, 43900], "dates"),
        (["vnexpress.net", "https://tin.example/a"] * 9, "sources"),
        (RNG.lognormal(8, 3, N).astype(int).tolist(), None),
        (RNG.lognormal(13, 2, 30).astype(int).tolist(), None),
        (RNG.random(N).tolist(), None),
        ([f"u{n % 60}" for n in range(N)], None),
        (["54 like", 3, "unknown"] * 9, None),
    ],
)
def test_a_column_is_known_by_its_values(cells, kind):
    assert forbidden_kind("x", cells) == kind


@pytest.mark.parametrize(
    "cells",
    [
        Y.tolist(),
        ["ab"[y] + str(n % 3) for n, y in enumerate(Y)],
        (Y * 0.6 + RNG.random(N) * 0.4).tolist(),
        ["x" if y else None for y in Y],
        [int(y) if n < 30 else None for n, y in enumerate(Y)],
        np.where(np.arange(N) < 5, 1 - Y, Y).tolist(),
    ],
    ids=["copy", "codes", "score", "filled for fakes", "partly filled", "a few differ"],
)
def test_a_column_that_restates_the_label_is_refused_by_name(cells):
    with pytest.raises(VnfakeError, match="'note' restates the label"):
        chosen(mood=["a"] * N, note=cells)


def test_an_account_spelt_like_a_domain_is_kept():
    assert forbidden_kind("user_name", ["nguyen.van.an", "co.ba.ben"] * 20) is None


def test_only_visible_labels_are_looked_at():
    visible = np.where(np.arange(N) < 20, Y, -1)
    assert chosen(visible, note=np.where(visible < 0, Y, 0).tolist()) == ["note"]


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_useful_columns_and_columns_that_only_memorise_are_kept(seed):
    rng = np.random.default_rng(seed)
    likes = rng.poisson(np.where(Y, 5, 8)).tolist()
    users = [f"u{n}" for n in rng.integers(150, size=N)]
    assert chosen(likes=likes, user_name=users) == ["likes", "user_name"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("reintel", ["num_comment_post", "num_like_post", "num_share_post", "user_name"]),
        ("sms", ["sender_type"]),
    ],
)
def test_real_accounts_and_counts_are_kept(cli, workspace, shared, name, expected):
    cli("import", shared / name)
    with workspace.corpus() as corpus:
        articles = list(corpus.articles())
    y = np.array([{"real": 0, "fake": 1, None: -1}[article.label] for article in articles])
    supervision = Supervision.of(y, np.full(len(y), -1), np.arange(len(y)), 0)
    assert feature_columns(articles, supervision) == expected


def import_with(cli, tmp_path, **columns):
    rows = [json.loads(line) for line in SAMPLE.read_bytes().splitlines()]
    y = np.random.default_rng(0).permutation(Y).tolist()
    for n, row in enumerate(rows):
        row |= {"label": ["real", "fake"][y[n]]} | {k: f(n, y[n]) for k, f in columns.items()}
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    cli("import", tmp_path / "a.jsonl")
    cli("build-graph")


def test_a_second_label_teaches_nothing_in_training_or_later(cli, workspace, tmp_path):
    import_with(cli, tmp_path, is_fake=lambda _, y: y, mood=lambda n, _: "abc"[n % 3])
    result = cli("train", "--metadata", "--labeled", 0.5, "--json")
    assert "'is_fake' (labels)" in result.stderr
    assert json.loads(result.stdout)["test"]["auc"] < 0.8
    assert load_run(workspace).info.columns == ["mood", "written_by"]
    post = Article(text="Sở Y tế cho biết bệnh viện có khoa khám mới", metadata={"mood": "a"})
    more = replace(post, metadata={"mood": "a", "is_fake": 1, "other": "x"})
    first, second = Checker.of(workspace).probabilities([post, more])
    assert first == pytest.approx(second, abs=1e-6)


def test_train_evaluate_and_audit_all_name_a_restating_column(cli, tmp_path):
    import_with(cli, tmp_path, colour=lambda _, y: ["green", "red"][y], is_fake=lambda _, y: y)
    for command in ("train", "evaluate"):
        assert "'colour' restates" in cli(command, "--metadata", status=1).stderr
    found = {finding["check"]: finding for finding in cli.json("audit")["findings"]}
    assert found["column:colour"]["warning"] and "refuses" in found["column:colour"]["summary"]
    assert found["column:is_fake"]["warning"] and "leaves" in found["column:is_fake"]["summary"]
    assert not found["column:written_by"]["warning"]


def test_with_no_usable_column_each_is_named():
    with pytest.raises(VnfakeError, match=r"'is_fake' \(labels\)"):
        chosen(is_fake=Y.tolist())


def test_a_category_that_tells_nothing_scores_as_guessing_and_hides_no_other():
    assert shortcuts.by_category("source", np.array(["one"] * N), Y).accuracy == 0.5
    half = np.where(np.arange(N) < 50, "mixed", Y.astype(str))
    assert shortcuts.by_category("source", half, Y).accuracy == pytest.approx(0.75, abs=0.1)
