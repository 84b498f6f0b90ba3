"""UPFD (Dou et al., 2021), from its raw files or a checked download. Label 1 is fake.

torch-geometric supplies the address. Its own download turns certificate checks off and keeps
whatever the server sends, and its processed files are pickles, so neither is used.
"""

import os
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet.items import Dataset, Item, Share
from vnfake.fakenewsnet.readers.assembly import RawData, RawItem, assemble
from vnfake.ingest.download import fetch
from vnfake.store import LABELS, ImportReport
from vnfake.store.artefact import MALFORMED

NAMES = ("politifact", "gossipcop")
FEATURES = ("profile", "spacy", "bert", "content")
MARKER = "node_graph_id.npy"
MAX_BYTES = 8_000_000_000  # both of the archive and of what it unpacks to

_SPLITS = {"train_idx.npy": "train", "val_idx.npy": "validation", "test_idx.npy": "test"}
_STRUCTURE = (MARKER, "graph_labels.npy", "A.txt", *_SPLITS)
_FEATURE_FILES = {feature: f"new_{feature}_feature.npz" for feature in FEATURES}
_DAMAGE = (*MALFORMED, zlib.error)
_LOCAL_COPY = "Fetch it by other means, unpack it, and run `vnfake fakenewsnet import FOLDER`."


def read(folder: Path, feature: str | None, report: ImportReport) -> Dataset:
    """An item's id is its graph's number in the raw files, and a share's id its node's number."""
    feature, folder = feature or FEATURES[0], folder.resolve()
    if missing := [n for n in (*_STRUCTURE, _FEATURE_FILES[feature]) if not (folder / n).is_file()]:
        present = [name for name, file in _FEATURE_FILES.items() if (folder / file).is_file()]
        raise VnfakeError(
            f"{folder} lacks {', '.join(missing)}. Copy what is missing, or pick a --feature that "
            f"it has: {', '.join(present) or 'none'}."
        )
    name = (folder.parent if folder.name == "raw" else folder).name
    try:
        data = _read_graphs(folder, name, feature)
    except _DAMAGE as error:
        raise VnfakeError(
            f"The UPFD files in {folder} are damaged ({error}). Copy them again."
        ) from error
    return assemble(f"upfd-{name}-{feature}", data, report)


def _read_graphs(folder: Path, name: str, feature: str) -> RawData:
    graph_of, labels = (np.load(folder / file).astype(np.int64) for file in _STRUCTURE[:2])
    x = sp.load_npz(folder / _FEATURE_FILES[feature]).astype(np.float32).toarray()
    edges = np.loadtxt(folder / "A.txt", np.int64, delimiter=",", ndmin=2)
    graphs, roots = np.unique(graph_of, return_index=True)
    if len(x) != len(graph_of) or not np.array_equal(graphs, np.arange(len(labels))):
        raise ValueError("they disagree on the number of nodes or graphs")
    if not np.isin(labels, (0, 1)).all() or np.isinf(x).any() or (edges < 0).any():
        raise ValueError("a label, feature or node number is out of range")
    if not np.isin(np.setdiff1d(np.arange(len(x)), roots), edges).all():
        raise ValueError("A.txt leaves some nodes without an edge")
    split = {n: side for file, side in _SPLITS.items() for n in np.load(folder / file).tolist()}
    link = {child: (line, up) for line, (up, child) in enumerate(edges.tolist(), 1)}

    raw_items = []
    for n, root in enumerate(roots):
        item = Item(
            f"{name}-{n:04}",
            label=LABELS[labels[n]],
            split=split.get(n),
            root_profile=tuple(x[root].tolist()),
        )
        raw_items.append(RawItem(item, f"graph {n}", []))
    for node, n in enumerate(graph_of.tolist()):
        if node != roots[n]:
            line, up = link.get(node, (0, roots[n]))
            parent = "" if up == roots[n] else str(up)
            raw_items[n].shares.append(
                Share(str(node), parent=parent, profile=x[node], place=f"A.txt line {line}")
            )
    return RawData(raw_items, [f"{feature}_{n}" for n in range(x.shape[1])], terms=None)


def download(name: str, feature: str | None, cache: Path, report: ImportReport) -> Dataset:
    """Fetch a set into ``cache``, from ``$VNFAKE_UPFD_URL`` if set. A failure leaves nothing."""
    if (cache / name).is_dir():
        return read(cache / name, feature, report)
    url = _address(name)
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache, prefix=".draft") as scratch:
        archive, raw = Path(scratch, "data.zip"), Path(scratch, name)
        with archive.open("wb") as file:
            fetch(url, file, MAX_BYTES, _LOCAL_COPY)
        try:
            _unpack(archive, raw)
            dataset = read(raw, feature, report)
        except (VnfakeError, *_DAMAGE) as error:
            raise VnfakeError(
                f"What came from {url} is not UPFD with that feature set (Google Drive often "
                f"sends a warning page instead), so nothing was kept. {_LOCAL_COPY}"
            ) from error
        raw.rename(cache / name)
    return dataset


def _address(name: str) -> str:
    if mirror := os.environ.get("VNFAKE_UPFD_URL"):
        return f"{mirror.rstrip('/')}/{name}.zip"
    from torch_geometric.datasets import UPFD

    return f"https://drive.usercontent.google.com/download?id={UPFD.file_ids[name]}&confirm=t"


def _unpack(archive: Path, raw: Path) -> None:
    """Only the known files, under their bare names. Reading a member checks its checksum."""
    wanted = {*_STRUCTURE, *_FEATURE_FILES.values()}
    raw.mkdir()
    with zipfile.ZipFile(archive) as opened:
        members = [m for m in opened.infolist() if Path(m.filename).name in wanted]
        if sum(member.file_size for member in members) > MAX_BYTES:
            raise ValueError("too large")
        for member in members:
            with (
                opened.open(member) as source,
                (raw / Path(member.filename).name).open("wb") as file,
            ):
                shutil.copyfileobj(source, file)
