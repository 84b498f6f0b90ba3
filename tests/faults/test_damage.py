"""Each stored file is damaged or given a newer format. A command answers as before, or says why."""

import contextlib
import json
import sqlite3
import zipfile

import pytest
from faults.apart import invoke
from faults.project import CRAWL

from vnfake.store import artefact

SHARES = "vnfake-data/fakenewsnet"
READERS = {  # a file, and a command whose answer rests on it
    "vnfake-data/corpus.sqlite": "predict --json",
    "vnfake-data/cache.sqlite": "audit --json",
    "vnfake-data/crawl.sqlite": f"{CRAWL} 4 --json",
    "vnfake-data/graph.npz": "label --json",
    "vnfake-data/runs/gcn.npz": "predict --json",
    f"{SHARES}/feedback.sqlite": "fakenewsnet feedback --json",
    f"{SHARES}/sets/town/data.npz": "fakenewsnet predict n000 --json",
    f"{SHARES}/sets/town/runs/gcn.npz": "fakenewsnet predict n000 --json",
    "model/graph.npz": "predict --model model old.jsonl --json",
    "model/run.npz": "predict --model model old.jsonl --json",
    "model/articles.json": "predict --model model old.jsonl --json",
    "release/articles.jsonl": "--dir other import release --json",
    "release/release.json": "--dir other import release --json",
    "release/SHA256SUMS": "--dir other import release --json",
}


def damaged(data):
    half = len(data) // 2
    yield "emptied", b""
    yield "cut short", data[:half]
    yield "its start overwritten", b"\xa5" * 64 + data[64:]
    yield "a block of zeros", data[:half] + bytes(min(4096, half)) + data[half + 4096 :]


@pytest.fixture
def answer(address):
    def run(folder, name):
        with contextlib.chdir(folder):
            return invoke(READERS[name].format(address=address))

    return run


@pytest.mark.parametrize("name", READERS)
def test_damage_gives_the_right_answer_or_a_message(original, copy, answer, name):
    right = answer(copy(), name)
    assert right.status == 0, right.output
    for how, data in damaged((original / name).read_bytes()):
        folder = copy()
        (folder / name).write_bytes(data)
        ending = answer(folder, name)
        if name.endswith("crawl.sqlite") and ending.status == 0:
            assert json.loads(ending.output)["sites"][0]["new"] == 0, how
        elif ending.status == 0:
            assert ending.output == right.output, how
        else:
            assert ending.explained, f"{how}: {ending.output}"
            assert (folder / name).read_bytes() == data, how  # it may yet be recovered


def make_newer(path):
    if path.suffix == ".sqlite":
        with contextlib.closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA user_version = 99")
    elif path.suffix == ".npz":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("header.json", json.dumps({"format": artefact.VERSION + 1}))
    else:
        path.write_text(json.dumps({"vnfake_release": 99}))


@pytest.mark.parametrize("name", [n for n in READERS if n.endswith(("ite", "npz", "release.json"))])
def test_a_newer_format_asks_for_an_upgrade_and_is_left_alone(copy, answer, name):
    folder = copy()
    make_newer(folder / name)
    newer, ending = (folder / name).read_bytes(), answer(folder, name)
    assert ending.explained and "Upgrade vnfake" in ending.output
    assert (folder / name).read_bytes() == newer
