"""What became of each item of an import."""

from dataclasses import dataclass, field

from vnfake.store.article import Provenance


@dataclass(slots=True)
class ImportReport:
    """Readers and the corpus write here. Each reason maps to the items that it applies to.

    ``withdrawn`` names the articles that an earlier version of the file had and this one lacks.
    ``kept_from_before`` counts the rows of earlier batches under the same name, which stay.
    ``debunks`` counts the rows that are fact-checks.
    """

    provenance: Provenance
    added: int = 0
    known: int = 0
    updated: int = 0
    debunks: int = 0
    withdrawn: list[str] = field(default_factory=list)
    kept_from_before: int = 0
    merged: dict[str, list[str]] = field(default_factory=dict)
    skipped: dict[str, list[str]] = field(default_factory=dict)
    notes: dict[str, list[str]] = field(default_factory=dict)

    def merge(self, reason: str, item: str) -> None:
        """Record that an item joined an article that was already there."""
        self.merged.setdefault(reason, []).append(item)

    def skip(self, reason: str, item: str) -> None:
        """Record that an item was left out."""
        self.skipped.setdefault(reason, []).append(item)

    def note(self, remark: str, item: str) -> None:
        """Record something worth knowing about an item that was kept."""
        self.notes.setdefault(remark, []).append(item)
