"""What columns, labels and dates are taken to mean."""

import json

import pytest

from vnfake.ingest.sources import ImportOptions, open_source
from vnfake.text.dates import parse_time, to_iso

REINTEL = "id,user_name,post_message,timestamp_post,num_like_post,label\n"


def labelled(write, column, values, name="t.csv"):
    rows = "".join(f"{n},Bản tin số {n},{value}\n" for n, value in enumerate(values))
    return write(name, f"id,text,{column}\n{rows}")


@pytest.mark.parametrize(
    ("column", "values", "options"),
    [
        ("label", ["FAKE", "Real", ""], []),
        ("nhãn", ["tin giả", "tin_that", "N/A"], []),
        ("label", ["unreliable", "reliable", "misleading"], []),
        ("label", ["Fake", "True", ""], []),
        ("is_fake", ["1", "0", ""], []),
        ("Fake", ["TRUE", "FALSE", ""], []),
        ("real", ["0.0", "1.0", "nan"], []),
        ("label", ["1", "0", ""], ["--fake-value", "1"]),
        ("label", ["0", "1", ""], ["--fake-value", "0"]),
        ("label", ["false", "true", ""], ["--real-value", "true"]),
        ("label", ["-1", "1", "0"], ["--fake-value", "-1", "--real-value", "1"]),
        ("kq", ["bịa", "ổn", ""], ["--label-column", "KQ", "--fake-value", "bịa"]),
    ],
)
def test_label_values(cli, write, stored, column, values, options):
    cli("import", labelled(write, column, values), *options)
    assert [article.label for article in stored().values()] == ["fake", "real", None]


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (["1", "0"], []),
        (["true", "false"], []),
        (["đúng", "sai"], []),
        (["fake", "rael"], []),
        (["1", "0"], ["--fake-value", "2"]),
        (["1", "0", "2"], ["--fake-value", "1"]),
    ],
)
def test_unclear_labels_are_refused_with_a_row_of_each(cli, write, stored, values, options):
    message = cli("import", labelled(write, "label", values), *options, status=1).stderr
    assert "--fake-value" in message
    for n, value in enumerate(values):
        assert f"'{value}' (line {n + 2}): Bản tin số {n}" in message
    assert not stored()


def test_listed_layouts_settle_zero_and_one(cli, write, stored):
    report = cli.json("import", write("r.csv", REINTEL + "a,0123,Tin đồn,1585945439.0,54 like,1\n"))
    assert not report["imports"][0]["provenance"]["shareable"]
    post = stored()["a"]
    assert (post.label, post.published) == ("fake", "2020-04-04T03:23:59+07:00")
    assert post.metadata == {"user_name": "0123", "num_like_post": "54 like"}
    cli("import", labelled(write, "label", ["0"], "vn_news_226_tlfr.csv"))
    assert stored()["0"].label == "real"


def test_labels_can_be_ignored_without_a_workspace(write):
    path = labelled(write, "label", ["1", "0"])
    articles, _ = open_source(str(path), ImportOptions(ignore_labels=True))
    assert [(article.label, article.metadata) for article in articles] == [(None, {})] * 2


def test_assume_marks_only_unlabelled_rows(cli, write, stored):
    cli("import", labelled(write, "label", ["fake", ""]), "--assume", "real")
    assert [(a.label, a.assumed) for a in stored().values()] == [("fake", False), ("real", True)]


def test_predictions_never_come_in_as_labels(cli, write, stored):
    row = {"id": "a", "text": "Một tin", "verdict": "fake", "p_fake": 0.9}
    assert "--label-column" in cli("import", write("p.jsonl", json.dumps(row))).stdout
    assert stored()["a"].label is None


def test_named_columns_and_metadata(cli, write, stored):
    path = write(
        "t.csv", "k,chữ,link,mã vùng,xem,ngày\nx,Tin,https://www.bao.example/1,028,1.234,mai\n"
    )
    assert "no column 'z'" in cli("import", path, "--text-column", "z", status=1).stderr
    cli("import", path, "--text-column", "Chữ", "--id-column", "k")
    article = stored()["x"]
    assert (article.text, article.source, article.published) == ("Tin", "bao.example", None)
    assert article.metadata == {"mã vùng": "028", "xem": "1.234", "ngày": "mai"}


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        *[
            (text, "2021-03-04")
            for text in (
                *("04/03/2021", "4.3.21", "2021/03/04", "20210304", "4 Mar 2021", "44259"),
                *("ngày 4 tháng 3 năm 2021", "March 4th, 2021", "2021-03-04 00:00:00"),
            )
        ],
        *[
            (text, "2021-03-04T15:30:00+07:00")
            for text in (
                *("Thứ năm, 4/3/2021, 15:30 (GMT+7)", "4/3/2021 3:30 pm", "4/3/2021 15h30"),
                *("2021-03-04T08:30:00Z", "1614846600", "1614846600000", "4 Mar 2021 15:30 GMT+7"),
                *("04/03/2021 08:30 UTC", "15:30-04/03/2021", "Cập nhật:04/03/2021 3:30 CH"),
            )
        ],
        *[(text, None) for text in ("2021", "March 2021", "31/02/2021", "hôm qua", "7", "9" * 30)],
        *[(phone, None) for phone in ("0912345678", "0903121212", "0912 345 678", "091203041530")],
    ],
)
def test_dates(text, iso):
    assert to_iso(text) == iso
    if text not in ("44259", "2021-03-04 00:00:00"):  # only a spreadsheet means a day by these
        assert parse_time(text) == iso


def test_ambiguous_dates_are_day_first_unless_told(cli, write, stored):
    path = write("t.csv", "id,text,date\na,Tin,03/04/2024\n")
    assert "day first" in cli("import", path).stdout
    assert stored()["a"].published == "2024-04-03"
    cli("import", path, "--month-first")
    assert stored()["a"].published == "2024-03-04"


def test_segmented_text_is_marked(cli, write, stored):
    cli("import", write("a.csv", "id,text\na,Học_sinh đến trường_học từ sáng_sớm .\n"))
    cli("import", write("b.csv", "id,text\nb,Xem #tin_nóng của @ba_tư nhé\n"))
    cli("import", write("c.csv", "id,text\nc,Trời mưa\n"), "--segmented")
    assert [article.segmented for article in stored().values()] == [True, False, True]


def test_a_login_page_at_three_addresses_is_left_out(cli, write, stored):
    wall = [f"w{n},Bài {n},Hãy đăng nhập để đọc tiếp,https://bao.example/{n}" for n in range(3)]
    reprints = [f"r,Mưa,Chiều nay có mưa,https://bao{n}.example/1" for n in range(3)]
    rumour = [f"p,,Mai cúp điện cả tỉnh,https://facebook.com/{n}" for n in range(3)]
    path = write("t.csv", "\n".join(["id,title,text,url", *wall, *reprints, *rumour]))
    assert "skipped 3: one short body at many addresses" in cli("import", path).stdout
    assert list(stored()) == ["r", "p"]


def test_reintel_imports_as_it_is(cli, shared, stored):
    (report,) = cli.json("import", shared / "reintel")["imports"]
    merged, skipped = (sum(map(len, report[kind].values())) for kind in ("merged", "skipped"))
    assert (report["added"] + merged, skipped) == (4372 + 1642 - 1, 1)
    articles = stored()
    assert (articles["36"].label, articles["82"].label) == ("fake", "real")
    assert {"user_name", "num_like_post"} <= articles["1"].metadata.keys()
    assert sum(article.disputed for article in articles.values()) == 3
