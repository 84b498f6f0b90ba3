import pytest


@pytest.fixture
def write(tmp_path):
    """``write(name, contents)`` makes a file under the folder ``in``, and returns its path."""

    def make(name, contents, encoding="utf-8"):
        path = tmp_path / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode(encoding))
        return path

    return make


@pytest.fixture
def stored(workspace):
    """``stored()`` gives the corpus's articles by id."""

    def read():
        with workspace.corpus(create=True) as corpus:
            return {article.id: article for article in corpus.articles()}

    return read
