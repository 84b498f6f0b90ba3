"""When a score becomes a verdict. The texts are model-written."""

import json

import pytest
from conftest import SAMPLE

from vnfake.inference.checker import Checker
from vnfake.store import Article
from vnfake.text.language import without_diacritics

ROWS = [json.loads(line) for line in SAMPLE.read_bytes().splitlines()]
RUMOUR = (
    "KHẨN! Uống nước lá này mỗi sáng là khỏi mọi bệnh, bác sĩ giấu tên ở Hạc Giang tiết lộ bí mật! "
    "Hàng nghìn người đã khỏi chỉ sau một đêm. Hãy chia sẻ ngay cho người thân kẻo bài bị xóa!"
)


@pytest.fixture
def train_on(cli, tmp_path):
    def run(rows):
        (tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        cli("import", tmp_path / "rows.jsonl")
        cli("build-graph")
        return cli("train").stdout

    return run


@pytest.mark.parametrize(
    ("text", "code", "said"),
    [
        ("Chia sẻ ngay!", "too_short", "shorter than the labelled texts: 3 syllables"),
        ("", "too_short", "0 syllables"),
        (RUMOUR * 10, "too_long", "420 syllables"),
        ("Doctors never wanted anybody knowing this miracle cure", "not_vietnamese", "Vietnamese"),
        (without_diacritics(RUMOUR), "resembles_fake", "written like"),
        (RUMOUR.replace("người", "ng").replace("n", "ռ"), "resembles_fake", "written like"),
    ],
    ids=lambda value: value[:12],
)
def test_only_text_unlike_the_labels_is_refused(trained_once, text, code, said):
    (prediction,) = Checker.of(trained_once).check([Article(text=text)])
    assert prediction.reason_code == code and said in prediction.reason
    assert (prediction.verdict == "unsure") == (not code.startswith("resembles"))


def test_a_model_of_headlines_judges_a_headline(train_on, cli):
    train_on({"text": row["title"], "label": row["label"]} for row in ROWS)
    found = cli.json_lines("predict")
    assert {line["reason_code"] for line in found} <= {
        "resembles_fake",
        "resembles_real",
        "too_close",
    }


def test_few_labels_are_said_to_be_few(train_on, cli):
    real, fake = ([row for row in ROWS if row["label"] == label] for label in ("real", "fake"))
    said = train_on([*real[:2], *fake[:9], *(row | {"label": None} for row in fake[9:])])
    assert "49 checked real labels, which is 47 more" in said and "19 checked fake" in said
    assert "fake" not in {line["verdict"] for line in cli.json_lines("predict")}


def test_the_rate_moves_the_threshold_and_no_score(cli, train_on):
    train_on(
        row | {"label": ("real", "fake")[n % 2] if n < 90 else None}
        for n, row in enumerate(sorted(ROWS, key=lambda row: row["text"][::-1]))
    )
    strict, loose = (cli.json_lines("predict", "--false-alarms", rate) for rate in (0.02, 0.6))
    assert strict == cli.json_lines("predict")
    assert [line["p_fake"] for line in strict] == [line["p_fake"] for line in loose]
    assert loose[0]["fake_above"] < strict[0]["fake_above"] and loose[0]["verdict"] == "fake"
    for line in (*strict, *loose):
        assert (line["verdict"] == "fake") == (line["p_fake"] > line["fake_above"])
    cli("predict", "--false-alarms", 2, status=2)


def test_the_papers_model_promises_no_rate(cli, trained, monkeypatch):
    monkeypatch.setattr("vnfake.models.paper_network.EPOCHS", 5)
    assert cli.json("train", "--model", "paper")["expect"] is None
    assert "cannot set a rate" in cli("predict", "--false-alarms", 0.1, status=1).stderr


def test_a_list_is_in_order_of_score_judged_or_not(cli, trained, tmp_path):
    texts = [ROWS[3]["text"], "KHẨN! Chia sẻ ngay kẻo bài bị xóa!", ROWS[3]["text"] + " Hết.", "🙂"]
    table = cli("predict", *(word for text in texts for word in ("--text", text))).stdout
    rows = table.splitlines()[1:5]
    assert "too short" in rows[0] and "reads as real" in rows[1] and "🙂" in rows[3]
