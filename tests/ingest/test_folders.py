"""Folders of texts, tables and pages."""

import pytest


def test_texts_under_label_folders(cli, write, stored):
    write("README.txt", "Về bộ dữ liệu")
    write("Fake/1.txt", "Tin\tbịa\r\ndòng hai", "utf-16")
    write("Fake/._1.txt", b"\x00\x05\xff")
    write("test/tin thật/1.txt", "Tin đúng", "utf-8-sig")
    write("khác/title of a song.txt", "Chưa rõ")
    result = cli("import", write("ảnh.png", b"\x89PNG").parent)
    assert "ảnh.png" in result.stdout
    assert {id_: (a.text, a.label, a.split) for id_, a in stored().items()} == {
        "Fake/1": ("Tin\tbịa\ndòng hai", "fake", None),
        "test/tin thật/1": ("Tin đúng", "real", "test"),
        "khác/title of a song": ("Chưa rõ", None, None),
    }


@pytest.mark.parametrize(
    ("title", "content"),
    [
        ("7_title.txt", "7_content.txt"),
        ("title7.txt", "content7.txt"),
        ("Titles/7.txt", "Contents/7.txt"),
        ("7/tiêu đề.txt", "7/noi_dung.txt"),
    ],
)
def test_pairs_of_title_and_content(cli, write, stored, tmp_path, title, content):
    write(f"fake/{title}", "Tựa")
    write(f"fake/{content}", "Thân bài")
    cli("import", tmp_path / "in")
    (article,) = stored().values()
    assert (article.id, article.content, article.label) == ("fake/7", "Tựa\nThân bài", "fake")


def test_tables_take_splits_and_labels_from_their_names(cli, write, stored, tmp_path):
    write("train.csv", "id,text,label\na,một,fake\n")
    write("dev.csv", "id,text,label\nb,hai,real\n")
    write("real.csv", "id,text\nc,ba\n")
    write("not_fake.csv", "id,text\nd,bốn\n")
    write("stats.csv", "year,total\n2020,4\n")
    assert "stats.csv" in cli("import", tmp_path / "in").stdout
    assert {id_: (a.label, a.split) for id_, a in stored().items()} == {
        "a": ("fake", "train"),
        "b": ("real", "validation"),
        "c": ("real", None),
        "d": (None, None),
    }


def test_fake_news_is_a_label_only_beside_real_news(cli, write, stored, tmp_path):
    write("Tin giả/a.txt", "một")
    cli("import", tmp_path / "in/Tin giả")
    assert stored()["a"].label is None
    write("Tin thật/b.txt", "hai")
    cli("import", tmp_path / "in")
    assert [article.label for article in stored().values()] == ["fake", "real"]


def test_a_saved_page_is_crawled_text(cli, write, stored):
    body = "".join(
        f"<p>Sáng nay, xã Sương Khê khánh thành cây cầu thứ {n} bắc qua sông Lam Diệp. Người dân "
        "hai bên bờ đã đến dự từ rất sớm, và các em học sinh sẽ không còn phải đi đò.</p>"
        for n in range(6)
    )
    head = '<meta charset="utf-8"><title>Xã Sương Khê có cầu mới</title>'
    page = f"<html><head>{head}</head><body><article><h1>Xã Sương Khê có cầu mới</h1>{body}"
    (report,) = cli.json("import", write("page.html", page))["imports"]
    assert not report["provenance"]["shareable"]
    (article,) = stored().values()
    assert "cây cầu thứ 5" in article.text
    assert "empty.html" in cli("import", write("empty.html", "<html></html>"), status=1).stderr


def test_sources_that_hold_nothing(cli, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "holds no articles" in cli("import", tmp_path / "empty", status=1).stderr
    assert "does not exist" in cli("import", tmp_path / "gone.csv", status=1).stderr
