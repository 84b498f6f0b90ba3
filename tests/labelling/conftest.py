import json

import pytest


@pytest.fixture
def add(cli, tmp_path):
    """``add(name, rows)`` imports rows as a table of that name."""

    def run(name, rows):
        path = tmp_path / f"{name}.jsonl"
        path.write_text("\n".join(map(json.dumps, rows)))
        cli("import", path)

    return run


@pytest.fixture
def small(add, workspace):
    """No graph: ``7`` and ``007`` have no label, and ``known`` was imported as real."""
    rows = [
        {"id": "7", "text": "Chợ phiên họp lại vào sáng chủ nhật."},
        {"id": "007", "text": "Cá chép biết nói xuất hiện ở hồ làng."},
        {"id": "known", "text": "Cầu mới thông xe sau hai năm thi công.", "label": "real"},
    ]
    add("small", rows)
    return workspace


@pytest.fixture
def label_of(workspace):
    def read(id_):
        with workspace.corpus() as corpus:
            return corpus.article(id_).label

    return read
