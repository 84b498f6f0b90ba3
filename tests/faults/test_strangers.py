"""A model or release that someone else made runs no code and reaches nothing outside its folder."""

import hashlib
import io
import json
import os
import pickle
import zipfile

import numpy as np
import pytest
from faults.apart import invoke

from vnfake.store import artefact

PREDICT = "predict --model model old.jsonl"


class Payload:
    """Unpickling it makes the folder ``owned``."""

    def __reduce__(self):
        return os.mkdir, ("owned",)


@pytest.fixture
def folder(copy, monkeypatch):
    monkeypatch.chdir(here := copy())
    yield here
    assert not list(here.parent.rglob("owned*"))


def with_members(path, members):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()} | members
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def edited(path, change):
    with artefact.loaded(path, "") as (header, arrays):
        change(header, arrays)
    artefact.save(path, header, arrays)


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("model/run.npz", PREDICT),
        ("model/graph.npz", PREDICT),
        ("theirs.npz", "fakenewsnet train --init-from theirs.npz"),
    ],
)
def test_a_pickled_array_is_never_loaded(folder, path, line):
    (folder / "vnfake-data/fakenewsnet/sets/town/runs/gcn.npz").rename(folder / "theirs.npz")
    np.save(pickled := io.BytesIO(), np.array([Payload()]))
    first = artefact.read_header(folder / path, "")["arrays"][0]
    with_members(folder / path, {f"{first}.npy": pickled.getvalue()})
    assert invoke(line).explained


def test_a_model_is_never_unpacked(folder):
    with_members(folder / "model/run.npz", {"../owned": b"", str(folder / "owned-too"): b""})
    assert invoke(PREDICT).status == 0


@pytest.mark.parametrize("name", ["run.npz", "graph.npz"])
def test_no_array_of_the_wrong_size_gets_to_a_kernel(folder, original, name):
    path, right = folder / "model" / name, invoke(f"{PREDICT} --json").output
    for array in artefact.read_header(path, "")["arrays"]:
        path.write_bytes((original / "model" / name).read_bytes())
        edited(path, lambda _, arrays, a=array: arrays.update({a: np.full((2, 3), 10**9)}))
        ending = invoke(f"{PREDICT} --json")
        assert ending.explained or ending.output == right, f"{array}: {ending.output}"


@pytest.mark.parametrize("model", ["os", "../../owned", "vnfake.demo"])
def test_a_model_cannot_name_a_module_to_import(folder, model):
    edited(folder / "model/run.npz", lambda header, _: header.update(model=model))
    assert invoke(PREDICT).explained


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("pytorch_model.bin", pickle.dumps(Payload())),
        ("modeling.py", b"open('owned', 'w')"),
        ("adapter_config.json", b"{}"),
        ("config.json", b'{"quantization_config": {}}'),
    ],
)
def test_an_encoder_holds_only_data(folder, name, data):
    edited(folder / "model/run.npz", lambda header, _: header.update(features="theirs"))
    (encoder := folder / "model/encoder/theirs").mkdir(parents=True)
    (encoder / name).write_bytes(data)
    ending = invoke(PREDICT)
    assert ending.explained and "its encoder" in ending.output


def resummed(release):
    names = [path.name for path in release.iterdir() if path.is_file()]
    sums = (f"{hashlib.sha256((release / n).read_bytes()).hexdigest()}  {n}\n" for n in names)
    (release / "SHA256SUMS").write_text("".join(sums))


@pytest.mark.parametrize("way", ["relative", "absolute", "link", "row"])
def test_a_release_cannot_make_us_read_another_file(folder, way):
    release, table = folder / "release", folder / "release" / "articles.jsonl"
    about = json.loads((release / "release.json").read_text("utf-8"))
    if way == "link":
        table.unlink()
        table.symlink_to(folder / "other.jsonl")
    elif way == "row":
        row = json.loads(table.read_bytes().splitlines()[0])
        table.write_text(json.dumps(row | {"file": "../private"}))
        for part in ("title", "content"):
            (folder / f"private_{part}.txt").write_text("not for publishing")
    else:
        about["tables"] = ["../other.jsonl" if way == "relative" else str(folder / "other.jsonl")]
    (release / "release.json").write_text(json.dumps(about))
    resummed(release)
    ending = invoke("--dir mine import release")
    assert ending.explained and "points outside itself" in ending.output


def test_a_releases_ids_never_become_paths(folder):
    table = folder / "release" / "articles.jsonl"
    row = json.loads(table.read_bytes().splitlines()[0])
    table.write_text(json.dumps(row | {"id": "../../owned"}))
    resummed(folder / "release")
    assert invoke("--dir mine import release").status == 0
    assert invoke("--dir mine export again --format txt").status == 0
    assert len(list((folder / "again").rglob("*_content.txt"))) == 1
