"""Export with text, then import, gives the same articles and labels."""

from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from vnfake.ingest.sources import import_sources
from vnfake.release.export import export
from vnfake.store import Article, ImportReport, Provenance, Workspace

AWKWARD = [*"aỹĐ ,;\"'\n\t=+-@<>&_/\\😀", "007", "1.0", "#N/A", "_x000D_", "<r>", "</r>", "null"]
texts = st.lists(st.sampled_from(AWKWARD), max_size=8).map("".join)
articles = st.builds(
    lambda label, assumed, **parts: Article(label=label, assumed=assumed and bool(label), **parts),
    id=texts,
    title=texts,
    text=texts.map("{}x".format),
    url=st.just("https://bao.example/?a=1&b=2"),
    source=st.sampled_from([None, "Báo Sương Khê"]),
    published=st.sampled_from([None, "2021-03-04", "2021-03-04T00:00:00"]),
    category=texts,
    metadata=st.dictionaries(st.sampled_from(["k", "text"]), texts | st.integers()),
    segmented=st.booleans(),
    label=st.sampled_from([None, "fake", "real"]),
    assumed=st.booleans(),
)


def contents(workspace):
    with workspace.corpus() as corpus:
        return {article.id: replace(article, split=None) for article in corpus.articles()}


@pytest.mark.parametrize("format", ["parquet", "jsonl", "csv", "xlsx", "txt"])
@settings(max_examples=15)
@given(st.lists(articles, min_size=1, max_size=8))
@example([Article(text="😀 =" * 20_000 + "x"), Article(title="Chỉ có tựa")])
@example([Article(text="tin", label="fake"), Article(text="tin", label="real")])
@example(
    [Article(id=text, title=text, text=text) for text in ("#N/A", "<r>a</r>", "_x000D_", "1.0")]
)
def test_round_trip(tmp_path_factory, format, batch):
    folder = tmp_path_factory.mktemp("trip")
    first, second = Workspace(folder / "first"), Workspace(folder / "second")
    with first.corpus(create=True) as corpus:
        corpus.add(batch, ImportReport(Provenance(key="set", name="set", shareable=False)))
    columns = ["source", *(name for a in contents(first).values() for name in a.metadata)]
    export(first, folder / "out", format, with_text=True, keep_columns=columns, keep_contacts=True)
    import_sources(second, [str(folder / "out")])
    assert contents(second) == contents(first)
