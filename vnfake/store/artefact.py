"""Derived files: written whole or not at all, versioned, and never unpickled.

An artefact is a ``.npz`` file (a zip of arrays, with checksums) that also holds ``header.json``.
The header can be read without NumPy, which keeps ``vnfake status`` quick.
"""

from __future__ import annotations

import glob
import hashlib
import json
import os
import secrets
import time
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from vnfake.errors import VnfakeError

if TYPE_CHECKING:
    import numpy as np
    import scipy.sparse as sp

VERSION = 1
ABANDONED_SECONDS = 600


class DamagedArtefact(VnfakeError):
    """The file cannot be read; running its command again replaces it."""


@contextmanager
def atomic(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of ``path`` only once it is complete and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for orphan in path.parent.glob(f".{glob.escape(path.name)}.*.draft"):  # left by a kill
        with suppress(OSError):
            if time.time() - orphan.stat().st_mtime > ABANDONED_SECONDS:
                orphan.unlink()
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.draft")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def save(path: Path, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
    """Write an artefact. The same contents give the same bytes."""
    import numpy as np

    with atomic(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("header.json"), json.dumps({"format": VERSION, **header}))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_header(path: Path, remedy: str) -> dict[str, Any]:
    """``remedy`` is the command that makes the file anew, for the message if it is damaged."""
    with _reading(path, remedy) as (header, _):
        return header


def load(path: Path, remedy: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    import numpy as np

    with _reading(path, remedy) as (header, archive):
        names = [name for name in archive.namelist() if name.endswith(".npy")]
        return header, {
            name.removesuffix(".npy"): np.load(archive.open(name), allow_pickle=False)
            for name in names
        }


@contextmanager
def _reading(path: Path, remedy: str) -> Iterator[tuple[dict[str, Any], zipfile.ZipFile]]:
    try:
        with zipfile.ZipFile(path) as archive:
            header = json.loads(archive.read("header.json"))
            if header["format"] != VERSION:
                raise VnfakeError(
                    f"{path} has format {header['format']}, and this vnfake reads format "
                    f"{VERSION}. Upgrade vnfake to open it."
                )
            yield header, archive
    except (zipfile.BadZipFile, KeyError, ValueError, EOFError, NotImplementedError) as error:
        raise DamagedArtefact(f"{path} is damaged ({error}). Run `{remedy}` again.") from error


def pack_strings(strings: list[str]) -> np.ndarray:
    """Strings as one byte array; NumPy's own would pad each to the length of the longest."""
    import numpy as np

    return np.frombuffer(json.dumps(strings, ensure_ascii=False).encode(), np.uint8)


def unpack_strings(packed: np.ndarray) -> list[str]:
    return json.loads(packed.tobytes())


def pack_sparse(name: str, matrix: sp.csr_matrix) -> dict[str, np.ndarray]:
    import numpy as np

    parts = {part: getattr(matrix, part) for part in ("data", "indices", "indptr", "shape")}
    return {f"{name}.{part}": np.asarray(value) for part, value in parts.items()}


def unpack_sparse(name: str, arrays: Mapping[str, np.ndarray]) -> sp.csr_matrix:
    import scipy.sparse as sp

    *parts, shape = (arrays[f"{name}.{part}"] for part in ("data", "indices", "indptr", "shape"))
    matrix = sp.csr_matrix(tuple(parts), tuple(shape))
    matrix.check_format()
    return matrix
