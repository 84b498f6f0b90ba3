"""What a saved model holds. All names and numbers here are invented."""

import json
import random

import pytest
from conftest import SAMPLE

from vnfake.store import Article

ROWS = [json.loads(line) for line in SAMPLE.read_bytes().splitlines()][:60]


@pytest.fixture
def train_on(add, cli):
    def run(details, *options, **terms):
        posts = (
            Article(
                text=f"Mã 4829{n} lan@vidu.vn {row['text']}", label=row.get("label"), **details(n)
            )
            for n, row in enumerate(ROWS)
        )
        add(posts, **terms)
        cli("build-graph")
        cli("train", *options)

    return run


def everything(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir())


def test_no_opening_or_contact_unless_asked(train_on, cli, tmp_path):
    train_on(lambda n: {"title": f"Mã 4829{n}" if n % 2 else "", "source": "Trang bimat"})
    said = cli("save-model", tmp_path / "model").stdout
    assert "how often each word occurs" in said and "opening words" not in said
    assert "how often each word occurs" in (tmp_path / "model/README.md").read_text("utf-8")
    assert not any(
        secret in everything(tmp_path / "model") for secret in (b" 4829", b"vidu", b"bimat")
    )
    asked = ("predict", "--text", ROWS[0]["text"])
    assert cli.json(*asked, "--model", tmp_path / "model")["p_fake"] == cli.json(*asked)["p_fake"]

    assert "opening words" in cli("save-model", tmp_path / "more", "--with-text").stdout
    assert "Mã 48290 [email]".encode() in everything(tmp_path / "more")


def test_a_restricted_set_needs_private(train_on, cli, tmp_path):
    train_on(lambda n: {}, name="kín", license="No licence to redistribute", shareable=False)
    refusal = cli("save-model", tmp_path / "model", status=1).stderr
    assert "kín" in refusal and "--private" in refusal and not (tmp_path / "model").exists()
    assert cli.json("save-model", tmp_path / "model", "--private")["restricted_by"] == ["kín"]
    assert "Do not pass it on" in (tmp_path / "model/README.md").read_text("utf-8")


def test_a_refusal_names_the_columns_at_fault(train_on, cli, tmp_path):
    rng = random.Random(0)
    owners = rng.sample([f"Người {chr(65 + n // 2)}{n // 2}" for n in range(60)], 60)

    def details(n):
        kinds = {"sender_type": rng.choice(["brand", "phone"]), "user_name": rng.choice("abc")}
        return {"metadata": kinds | {"Chủ bài": owners[n]}}

    train_on(details, "--metadata")
    refusal = cli("save-model", tmp_path / "model", "--private", status=1).stderr
    assert "'user_name'" in refusal and "'Chủ bài'" in refusal and "sender_type" not in refusal
    allowed = ("--keep-column", "user_name", "--keep-column", "chu bai")
    assert "sender_type" in cli("save-model", tmp_path / "model", *allowed).stdout
