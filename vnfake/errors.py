"""The failures that vnfake expects and explains."""

from importlib.util import find_spec
from pathlib import Path


class VnfakeError(Exception):
    """Bad data or state. The message names the cause and the next step."""


class NewerFormat(VnfakeError):
    """A later vnfake wrote the file, so this one neither reads nor replaces it."""

    def __init__(self, path: Path, found: object, known: int) -> None:
        super().__init__(
            f"{path} has format {found}, and this vnfake reads format {known}. Upgrade vnfake to "
            "open it."
        )


def require_extra(extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise VnfakeError(f'This needs an extra: pip install ".[{extra}]" in a clone of vnfake.')
