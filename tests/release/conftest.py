import json

import pytest

from vnfake.store import ImportReport, Provenance


@pytest.fixture
def add(workspace):
    """``add(articles, **terms)`` puts articles into the workspace as one import."""

    def put(articles, name="mine", **terms):
        with workspace.corpus(create=True) as corpus:
            corpus.add(articles, ImportReport(Provenance(key=name, name=name, **terms)))

    return put


@pytest.fixture
def exported(cli, tmp_path):
    """``exported(*options)`` writes JSON Lines to the folder ``out``, and gives its rows by id."""

    def rows(*options):
        cli("export", tmp_path / "out", "--format", "jsonl", *options)
        lines = (tmp_path / "out/articles.jsonl").read_bytes().splitlines()
        return {row["id"]: row for row in map(json.loads, lines)}

    return rows
