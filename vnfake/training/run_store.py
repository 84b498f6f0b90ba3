"""A folder of runs. ``NAME.npz`` is a model, and ``NAME.png`` shows how its training went."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from vnfake.errors import VnfakeError

NAME = re.compile(r"\w[\w.-]{0,79}")


@dataclass(frozen=True, slots=True)
class RunStore:
    """The runs of a workspace, or those of one data set of shares."""

    folder: Path

    def names(self) -> list[str]:
        """The names of the stored runs, in order."""
        return sorted(path.stem for path in self.folder.glob("*.npz"))

    def file(self, name: str) -> Path:
        """Where the run called ``name`` is, or would be, stored."""
        if not NAME.fullmatch(name):
            raise VnfakeError(f"{name!r} cannot name a run. Use letters, digits, '.', '-' and '_'.")
        return self.folder / f"{name}.npz"

    def save_curves(self, name: str, history: Mapping[str, Sequence[float]]) -> Path:
        """Plot a run's training beside it. With no history, only remove an earlier run's plot."""
        from vnfake.training import figures  # matplotlib is slow to import

        path = self.file(name).with_suffix(".png")
        if history:
            figures.save(figures.training_curves(history), path)
        else:
            path.unlink(missing_ok=True)
        return path
