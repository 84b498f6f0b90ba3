"""The corpus and its label history."""

import sqlite3
import unicodedata
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vnfake.errors import VnfakeError
from vnfake.store import Article, ImportReport, Provenance
from vnfake.store.article import MAX_CHARACTERS, content_key


@pytest.fixture
def corpus(workspace):
    with workspace.corpus(create=True) as opened:
        yield opened


def add(corpus, name, *articles):
    report = ImportReport(Provenance(key=name, name=name))
    corpus.add(articles, report)
    return report


def state(corpus):
    article = corpus.article("a")
    return article.label, article.assumed, article.disputed


def test_copies_merge_and_keep_every_source(corpus):
    add(corpus, "one", Article(id="a", text="Phú Quốc", url="https://a.example/1"))
    decomposed = unicodedata.normalize("NFD", "Phú  Quốc")
    add(corpus, "two", Article(text=decomposed, url="https://b.example/1", author="Lan"))
    assert list(corpus.articles()) == [
        Article(id="a", text="Phú Quốc", url="https://a.example/1", author="Lan")
    ]
    assert [(origin.name, size) for origin, size in corpus.imports().items()] == [
        ("one", 1),
        ("two", 1),
    ]
    assert corpus.find("", "https://b.example/1") == corpus.find(content_key(decomposed))


def test_text_is_stored_composed(corpus):
    add(corpus, "one", Article(id="a", text=unicodedata.normalize("NFD", "yếu")))
    assert corpus.article("a").text == "y\u1ebfu"


@given(st.lists(st.sampled_from(["hoà", "thuỷ", "yếu", "Phú", "Quốc", ",", "12"]), min_size=1))
def test_the_key_ignores_form_and_notices_words(words):
    key = content_key(" ".join(words))
    assert key == content_key(unicodedata.normalize("NFD", "_".join(words)))
    assert key == content_key("\n".join(words).replace("hoà", "hòa"))
    assert key != content_key(" ".join([*words, "không"]))


def test_the_key_keeps_numbers_apart():
    assert len({content_key(f"lạnh {number} độ") for number in ("15", "1.5", "-15", "1,5")}) == 4


def test_label_history(corpus):
    add(corpus, "outlet", Article(id="a", text="tin", label="real", assumed=True))
    assert state(corpus) == ("real", True, False)
    add(corpus, "one", Article(text="tin", label="fake"))
    assert state(corpus) == ("fake", False, False)
    add(corpus, "two", Article(text="tin", label="real"))
    assert state(corpus) == (None, False, True)
    corpus.set_label("a", "real", by="An")
    add(corpus, "three", Article(text="tin", label="fake"))
    assert state(corpus) == ("real", False, False)
    assert corpus.origins()["a"].labelled_by == ["An"]
    corpus.set_label("a", None, by="An")
    assert state(corpus) == (None, False, True)
    origins = [event.origin for event in corpus.label_history("a")]
    assert origins == ["outlet", "one", "two", "An", "three", "An"]


def test_a_source_may_correct_its_own_label(corpus):
    add(corpus, "one", Article(id="a", text="tin", label="fake"))
    assert add(corpus, "one", Article(id="a", text="tin", label="real")).updated == 1
    add(corpus, "one", Article(id="a", text="tin", label="fake", assumed=True))
    assert state(corpus) == ("real", False, False)


def test_fingerprints_follow_content_and_labels_apart(corpus):
    add(corpus, "one", Article(id="a", text="học_sinh"))
    content, labels = corpus.content_fingerprint(), corpus.label_fingerprint()
    corpus.set_label("a", "fake", by="An")
    assert corpus.content_fingerprint() == content and corpus.label_fingerprint() != labels
    add(corpus, "one", Article(id="a", text="học_sinh", segmented=True))
    assert corpus.article("a").segmented and corpus.content_fingerprint() != content


def test_empty_and_overlong_articles_are_counted(corpus):
    report = add(
        corpus, "one", Article(id="a", text=" \u200b"), Article(text="a" * (MAX_CHARACTERS + 1))
    )
    assert len(report.skipped) == 2 and corpus.counts().articles == 0


def test_an_interrupt_undoes_the_import(corpus):
    def interrupted():
        yield Article(text="tin")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        corpus.add(interrupted(), ImportReport(Provenance(key="one", name="one")))
    assert (corpus.counts().articles, corpus.imports()) == (0, {})


def test_a_newer_or_damaged_file_is_refused(workspace):
    workspace.path.mkdir()
    with closing(sqlite3.connect(workspace.corpus_file)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(VnfakeError, match="format 99"):
        workspace.corpus()
    workspace.corpus_file.write_text("not a database" * 20)
    with pytest.raises(VnfakeError, match="damaged"):
        workspace.corpus()
