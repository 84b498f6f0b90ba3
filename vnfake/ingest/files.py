"""Opening users' files, compressed or not, as bytes or as text."""

import bz2
import gzip
import io
import json
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from vnfake.errors import VnfakeError

MAX_LINE = 50_000_000  # characters in one line or one cell
MAX_WHOLE = 1_000_000_000  # bytes in a file that has to be read at once


def _unzip(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not n.startswith("__MACOSX/") and n[-1] != "/"]
        if len(names) != 1:
            raise VnfakeError(f"{path} holds {len(names)} files. Unpack it and name the folder.")
        return archive.open(names[0])


def _unzstd(path: Path) -> IO[bytes]:
    import pyarrow

    return pyarrow.input_stream(path, compression="zstd")


_DECOMPRESS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _unzstd,
    ".zip": _unzip,
}


def plain_name(path: Path) -> Path:
    """The file's name without its compression: ``news.csv`` for ``news.csv.gz``."""
    if path.suffix.lower() == ".zip":
        with open_bytes(path) as member:
            return Path(Path(member.name).name)
    return Path(path.stem if is_compressed(path) else path.name)


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in _DECOMPRESS


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        with _DECOMPRESS.get(path.suffix.lower(), lambda plain: plain.open("rb"))(path) as file:
            yield file
    except (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile) as error:
        if getattr(error, "errno", None):
            raise
        raise VnfakeError(f"{path} is damaged or cut short ({error}). Copy it again.") from error
    except RuntimeError as error:  # a zip with a password or an unusual method
        raise VnfakeError(f"{path} cannot be unpacked here. Unpack it first.") from error


def read_bytes(path: Path) -> bytes:
    with open_bytes(path) as file:
        data = io.BytesIO()
        while block := file.read(1 << 20):
            if data.write(block) and data.tell() > MAX_WHOLE:
                raise _too_large(path)
    return data.getvalue()


def lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Lines with their ends. UTF-8, -16 and -32 are told apart by the first bytes."""
    with open_bytes(path) as file:
        encoding = encoding or json.detect_encoding(file.read(4))
    with open_bytes(path) as file:
        text = io.TextIOWrapper(file, encoding, newline="")
        try:
            while line := text.readline(MAX_LINE):
                if len(line) == MAX_LINE:
                    raise VnfakeError(
                        f"{path} has a line of over {MAX_LINE:,} characters. Save it as JSON "
                        "Lines or CSV, with one article to a row."
                    )
                yield line.removeprefix("\ufeff")
        except UnicodeError as error:
            raise VnfakeError(
                f"{path} is not valid {encoding} text ({error}). Save it as UTF-8, or name its "
                "encoding, as in `vnfake import --encoding cp1258`."
            ) from error


def read_text(path: Path, encoding: str | None = None) -> str:
    parts, size = [], 0
    for line in lines(path, encoding):
        parts.append(line)
        if (size := size + len(line)) > MAX_WHOLE:
            raise _too_large(path)
    return "".join(parts)


def _too_large(path: Path) -> VnfakeError:
    return VnfakeError(
        f"{path} is over {MAX_WHOLE:,} bytes. Split it, or save it as JSON Lines or CSV."
    )
