import gzip
import unicodedata

import numpy as np
import pytest
from gensim.models import KeyedVectors

from vnfake.errors import VnfakeError
from vnfake.text.vectors import read_vectors

LINES = "Hà Nội 1 2 3\nhoà_bình 0.5 -1e-1 2\nkhác 7 7 7\nhà_nội 9 9 9\n"
WANTED = {"hà_nội", "hòa_bình", "vắng"}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("glove.txt", LINES.encode()),
        ("word2vec.txt", f"4 3\n{LINES}".encode()),
        ("fasttext.vec", f"4 3\n{LINES}".replace("\n", " \n").encode()),
        ("windows.txt", f"\ufeff4 3\n{LINES}\n\n".replace("\n", "\r\n").encode()),
        ("mac.txt", unicodedata.normalize("NFD", LINES).encode()),
        ("packed.vec.gz", gzip.compress(LINES.encode())),
    ],
)
def test_every_layout_gives_the_same_vectors(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    words, vectors = read_vectors(tmp_path / name, WANTED)
    assert words == ["hà_nội", "hòa_bình"]
    np.testing.assert_allclose(vectors, [[1, 2, 3], [0.5, -0.1, 2]])


def test_what_gensim_writes_comes_back(tmp_path):
    keyed = KeyedVectors(4)
    keyed.add_vectors(["hà_nội", "hòa_bình"], np.random.default_rng(0).normal(size=(2, 4)))
    keyed.save_word2vec_format(str(tmp_path / "v.txt"))
    np.testing.assert_array_equal(read_vectors(tmp_path / "v.txt", WANTED)[1], keyed.vectors)


def test_zero_and_nan_vectors_are_left_out_by_name(tmp_path, monkeypatch):
    named = []
    monkeypatch.setattr("vnfake.text.vectors.log.warning", lambda _, words: named.extend(words))
    (tmp_path / "v.txt").write_text("hà_nội 0 0\nvắng nan 1\nhòa_bình 1 0\n", "utf-8")
    assert read_vectors(tmp_path / "v.txt", WANTED)[0] == ["hòa_bình"]
    assert named == ["hà_nội", "vắng"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("hà_nội 1 2 3\nvắng 1 2\n".encode(), "line 2: expected a word and 3 numbers"),
        ("2 2\nhà_nội 1 2\nvắng 1 x\n".encode(), "line 3"),
        ("hà_nội 0,5 1,5\n".encode(), "line 1: expected a word and its numbers"),
        ("1 2\nhà_nội 1 2 3\n".encode(), "line 2: expected a word and 2 numbers"),
        ("9 2\nhà_nội 1 2\n".encode(), "ends after 1 of its 9"),
        (b"house 1 2\n", "no vector for any word"),
        (b"2 2\nab \xff\xfe\x00\x80", "not a whole text file"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, data, message):
    (tmp_path / "v.txt").write_bytes(data)
    with pytest.raises(VnfakeError, match=message):
        read_vectors(tmp_path / "v.txt", WANTED)
