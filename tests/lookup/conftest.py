import json

import pytest
from conftest import SAMPLE, Cli

from vnfake.resources import bundled
from vnfake.store import Workspace


@pytest.fixture
def add(cli, tmp_path):
    """``add(rows, *options)`` imports rows from a file, which is ``rows.jsonl`` unless named."""

    def add(rows, *options, name="rows.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return cli("import", tmp_path / name, *options)

    return add


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """A command line on the bundled sample and its fact-checks. Do not write to it."""
    cli = Cli(Workspace(tmp_path_factory.mktemp("sample") / "workspace"))
    cli("import", SAMPLE)
    cli("import", bundled("corpus") / "fact-checks.jsonl", "--debunks")
    return cli
