"""A diacritic may be left out of a name, but one that was typed must be right."""

import unicodedata

import pytest


@pytest.mark.parametrize(
    "folder, label",
    [
        *((name, None) for name in ("Giá", "Già", "Tin giá", "Thất", "Thắt", "gia")),
        *((name, "fake") for name in ("Giả", unicodedata.normalize("NFD", "GIẢ"), "giả mao")),
        *((name, "real") for name in ("Thật", "thât", "tin_that")),
    ],
)
def test_a_folders_name(cli, write, stored, tmp_path, folder, label):
    write(f"{folder}/1.txt", "Xăng giảm 500 đồng một lít")
    cli("import", tmp_path / "in")
    assert [article.label for article in stored().values()] == [label]


def test_gia_is_fake_beside_that(cli, write, stored, tmp_path):
    write("gia/1.txt", "một")
    write("that/2.txt", "hai")
    cli("import", tmp_path / "in")
    assert [article.label for article in stored().values()] == ["fake", "real"]


def test_a_columns_name(cli, write, stored):
    cli("import", write("a.csv", "noi dung,Nhân,Má,tieu đề\nmột,fake,x,Tựa\n"))
    (article,) = stored().values()
    assert (article.title, article.text, article.label) == ("Tựa", "một", None)
    assert article.metadata == {"Nhân": "fake", "Má": "x"}


def test_a_labels_value(cli, write, stored):
    path = write("a.csv", "Bản tin,nhãn\nmột,giá\nhai,thật\n")
    assert "'giá'" in cli("import", path, "--text-column", "ban tin", status=1).stderr
    cli("import", path, "--text-column", "ban tin", "--real-value", "that", "--fake-value", "gia")
    assert [article.label for article in stored().values()] == ["fake", "real"]
