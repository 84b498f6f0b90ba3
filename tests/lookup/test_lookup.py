"""The command, on the bundled sample and on corpora of a few articles."""

import json
import subprocess
import sys
import unicodedata

import pytest
from conftest import SAMPLE
from hypothesis import given
from hypothesis import strategies as st

from vnfake.lookup.search import lookup
from vnfake.store import Article

ROWS = {row["id"]: row for row in map(json.loads, SAMPLE.read_text().splitlines())}
WATER = "Mộc Lãm không cấp nước sáng thứ bảy, khoảng 45.000 hộ dân bị ảnh hưởng trong sáu giờ"


def test_the_answer_quotes_the_source_and_shows_what_differs(sample):
    answer = sample.json("lookup", "--text", WATER, "--top", 3)
    first, row = answer["matches"][0], ROWS["sample-091"]
    assert answer["found"] and len(answer["matches"]) == 3
    assert (first["id"], first["role"], first["source"]) == (row["id"], "real", row["source"])
    assert first["published"] == row["published"] and 0 < first["score"] <= 1
    assert first["passage"] in f"{row['title']}\n{row['text']}"
    assert first["differences"] == [{"kind": "number", "claim": "45.000 hộ", "source": "4.500 hộ"}]
    shown = sample("lookup", "--text", WATER).stdout
    assert "the claim says 45.000 hộ; the source says 4.500 hộ" in shown


@pytest.mark.parametrize(
    "typed",
    [
        WATER.upper(),
        unicodedata.normalize("NFD", WATER),
        "moc lam ko cap nuoc sang thu bay, khoang 45000 ho dan bi anh huong tr0ng sau gio",
        WATER.replace("c", "\u0441").replace("o", "\u043e"),
    ],
)
def test_the_way_of_typing_does_not_matter(sample, typed):
    plain, other = lookup(sample.workspace, [WATER, typed])
    assert [(m.id, m.score) for m in other.matches] == [(m.id, m.score) for m in plain.matches]
    assert other.found and [d.kind for d in other.matches[0].differences] == ["number"]


@pytest.mark.parametrize(
    ("rumour", "check"),
    [
        ("mn oi trung ga o cho Suong Khe lam bang cao su do, dung mua", "check-6"),
        ("Điện lực thông báo: quý khách được hoàn 15% tiền điện, bấm link để nhận", "check-5"),
    ],
)
def test_a_rumour_finds_its_fact_check(sample, rumour, check):
    first = (answer := sample.json("lookup", "--text", rumour))["matches"][0]
    assert answer["found"] and (first["id"], first["role"]) == (check, "debunk")
    assert first["url"].startswith("https://kiemchung.example/")


@pytest.mark.parametrize(
    "text", ["Giá xăng ở Hạc Giang giảm mạnh từ chiều nay theo giá dầu thế giới", "Lam Khuê", "?!"]
)
def test_another_story_is_not_found(sample, text):
    answer = sample.json("lookup", "--text", text)
    assert not answer["found"] and not any(match["differences"] for match in answer["matches"])
    assert "Nothing was found" in sample("lookup", "--text", text).stdout


@pytest.mark.parametrize("copies", [1, 2, 8])
def test_a_story_is_found_in_a_corpus_that_tells_no_other(cli, add, copies):
    add([{"text": f"{ROWS['sample-091']['text']} Bản {n}."} for n in range(copies)])
    same, other = lookup(cli.workspace, [WATER, ROWS["sample-051"]["text"]])
    assert same.found and not other.found


def test_many_copies_of_a_rumour_do_not_hide_its_fact_check(cli, add):
    rumour = "Trứng gà ở chợ Sương Khê làm bằng cao su, lòng đỏ luộc lên nảy như bóng"
    cli("import", SAMPLE)
    cli("import", SAMPLE.with_name("fact-checks.jsonl"), "--debunks")
    add([{"text": f"{rumour}, lần {n}"} for n in range(40)])
    (answer,) = lookup(cli.workspace, rumour)
    assert "check-6" in [match.id for match in answer.matches[: answer.same_story]]


def test_each_article_finds_itself_with_no_difference(sample):
    answers = sample.json_lines("lookup", SAMPLE, "--top", 2)
    assert [answer["id"] for answer in answers] == list(ROWS)
    for answer in answers:
        (own,) = (match for match in answer["matches"] if match["id"] == answer["id"])
        assert answer["found"] and not own["differences"]


def test_a_passage_is_three_sentences_of_a_long_article_as_people_write_it(cli, add):
    filler = [f"Đoạn thứ {n} kể về thời_tiết ." for n in range(30)]
    fact = "Cầu Bến_Sếu dài 420 mét , bắc qua sông Lam_Diệp ."
    add([{"text": " ".join([*filler[:20], fact, *filler[20:]])}], "--segmented")
    passage = lookup(cli.workspace, "cầu Bến Sếu dài 420 mét")[0].matches[0].passage
    assert "Cầu Bến Sếu dài 420 mét, bắc qua sông Lam Diệp." in passage and passage.count(".") == 3


@given(st.text() | st.text("\"*^:()-+{} NEAROTD_\\\0'9.,/") | st.text("1.,/h: ngàytháng"))
def test_a_query_is_text_and_never_syntax(sample, text):
    plain, noisy = lookup(sample.workspace, [text, f"{text} {ROWS['sample-051']['text'] * 3}"])
    assert len(plain.matches) <= 5 and noisy.matches[0].id == "sample-051"


def test_bad_input_is_refused_plainly(sample, cli):
    assert "has no articles" in cli("lookup", "--text", WATER, status=1).output
    assert "--text" in sample("lookup", status=2).output
    assert "empty" in sample("lookup", "--text", " ", status=2).output
    assert "There is no file" in sample("lookup", WATER, status=1).output
    with pytest.raises(Exception, match="longer than 1,000,000"):
        lookup(sample.workspace, [Article(text="a " * 600_000)])


def test_it_loads_nothing_heavy(sample):
    words = ["-X", "importtime", "-m", "vnfake", "--dir", sample.workspace.path, "lookup", "-"]
    done = subprocess.run([sys.executable, *words], input=WATER, capture_output=True, text=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "sample-091" in done.stdout
    assert not loaded & {"torch", "numba", "sklearn", "underthesea", "scipy"}
