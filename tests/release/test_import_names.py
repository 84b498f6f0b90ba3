"""What an import's name and its withdrawn rows mean for a release."""

import json

import pytest


def write(path, texts, **cells):
    path.write_text("".join(json.dumps({"text": text, **cells}) + "\n" for text in texts))
    return path


@pytest.mark.parametrize("name", ["0912345678.jsonl", "zalo_0912345678.jsonl", "an@bao.vn.jsonl"])
def test_a_contact_in_a_file_name_is_masked(cli, tmp_path, name):
    cli("import", write(tmp_path / name, ["Mưa lớn ở Bến Sếu"], label="real"))
    cli("export", tmp_path / "release", "--format", "jsonl")
    published = "".join(path.read_text() for path in (tmp_path / "release").iterdir())
    assert "912345678" not in published and "an@bao" not in published
    row = json.loads((tmp_path / "release" / "articles.jsonl").read_text())
    assert row["label_origin"] == row["imports"]


def test_withdrawing_a_restricted_row_does_not_free_its_text(cli, tmp_path):
    texts = ["Mưa lớn ở Bến Sếu", "Giá xoài giảm mạnh", "Đội bơi giành huy chương"]
    restricted = {"user_name": "a", "timestamp_post": "", "num_like_post": 1}  # ReINTEL's columns

    def import_restricted(own):
        rows = (json.dumps({"post_message": text, **restricted}) + "\n" for text in own)
        (tmp_path / "posts.jsonl").write_text("".join(rows))
        cli("import", tmp_path / "posts.jsonl")

    import_restricted(texts)
    cli("import", write(tmp_path / "mine.jsonl", texts[:1]))
    import_restricted(texts[1:])
    assert cli.json("export", tmp_path / "release")["withheld"] == 3
