import bz2
import gzip
import lzma
import pickle
import unicodedata

import numpy as np
import pytest
from faults.mutate import mutations
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import load_facebook_vectors, save_facebook_model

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
        ("tabs.txt", LINES.replace(" ", "\t").encode()),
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
        (b"2 2\nab \xff\xfe\x00\x80", "not a whole binary word2vec file"),
        (b"99999999999 2\nab \xff\xfe\x00\x80", "may have 10,000,000"),
        (b"2 2\nc\xe0 1 2\nb\xe1o 3 4\n", "not a whole text file"),
        (b"", "no vector for any word"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, data, message):
    (tmp_path / "v.txt").write_bytes(data)
    with pytest.raises(VnfakeError, match=message):
        read_vectors(tmp_path / "v.txt", WANTED)


KEYS = ["khác", "Hà_Nội", "hoà_bình", "hà_nội"]
PACKERS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}


def word2vec(path):
    """Write the binary layout by hand, with a repeated key, and return the vectors of KEYS."""
    vectors = np.random.default_rng(0).normal(size=(5, 6)).astype("<f4")
    entries = zip([*KEYS, KEYS[1]], vectors, strict=True)
    path.write_bytes(
        b"5 6\n" + b"".join(b"%s %s\n" % (k.encode(), v.tobytes()) for k, v in entries)
    )
    return vectors[:4]


def fasttext(path, bucket=40):
    model = FastText([KEYS], vector_size=6, min_count=1, bucket=bucket, sorted_vocab=0, workers=1)
    save_facebook_model(model, str(path))
    return load_facebook_vectors(str(path))[KEYS]


def fasttext_without_subwords(path):
    return fasttext(path, bucket=0)


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("write", [word2vec, fasttext, fasttext_without_subwords])
def test_binary_files_give_the_first_matches(tmp_path, write, suffix):
    expected = write(tmp_path / "plain")
    path = tmp_path / f"v.bin{suffix}"
    path.write_bytes(PACKERS[suffix]((tmp_path / "plain").read_bytes()))
    words, vectors = read_vectors(path, WANTED)
    assert words == ["hà_nội", "hòa_bình"]
    np.testing.assert_allclose(vectors, expected[1:3], atol=1e-7)


@pytest.mark.parametrize(("write", "needed"), [(word2vec, 160), (fasttext, 1200)])
def test_a_binary_file_that_is_cut_short_is_refused(tmp_path, write, needed):
    write(path := tmp_path / "v.bin")
    whole = path.read_bytes()
    for length in range(0, needed, 7):
        path.write_bytes(whole[:length])
        with pytest.raises(VnfakeError, match=r"v\.bin"):
            read_vectors(path, WANTED)


@pytest.mark.parametrize("write", [word2vec, fasttext])
def test_a_damaged_binary_file_gives_vectors_or_a_reason(tmp_path, write):
    write(path := tmp_path / "v.bin")
    for data in mutations(path.read_bytes(), write.__name__):
        path.write_bytes(data)
        try:
            words, vectors = read_vectors(path, WANTED)
        except VnfakeError as error:
            assert "v.bin" in str(error)
        else:
            assert len(words) == len(vectors) and np.isfinite(vectors).all()


def test_a_pickle_is_never_loaded(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "loaded").touch, ()

    (tmp_path / "v.model").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(VnfakeError, match="nor a binary word2vec or fastText file"):
        read_vectors(tmp_path / "v.model", WANTED)
    assert not (tmp_path / "loaded").exists()
