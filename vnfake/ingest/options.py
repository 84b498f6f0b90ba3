"""What a user may say about the files that they name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from vnfake.store import Label

Update = Literal["replace", "append"]


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportOptions:
    """How to read the sources of an import.

    Parameters
    ----------
    columns : mapping of str to str
        From a role (``text``, ``label``, ``id``...) to the name of the column that has it.
    fake_values, real_values : tuple of str
        Values of the label column that mean fake and real.
    ignore_labels, ignore_dates : bool
        Leave every article unlabelled, or without a date.
    assume : "real", optional
        An assumed label for the unlabelled articles.
    debunks : bool
        The articles are fact-checks. They get no label, and keep this role until they are removed.
    segmented : bool
        The text is already word-segmented.
    month_first : bool
        Read 03/04/2024 as 4 March.
    encoding : str, optional
        For text that is not UTF-8, UTF-16 or UTF-32.
    skip_broken : bool
        Report broken rows and import the others.
    license, citation : str, optional
        The terms of the source, for the data card of a release.
    update : {"replace", "append"}, optional
        For a source that was imported before: withdraw every earlier row that it lacks, or none.
        By default, rows are withdrawn only if the source is a corrected version of them.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    fake_values: tuple[str, ...] = ()
    real_values: tuple[str, ...] = ()
    ignore_labels: bool = False
    ignore_dates: bool = False
    assume: Label | None = None
    debunks: bool = False
    segmented: bool = False
    month_first: bool = False
    encoding: str | None = None
    skip_broken: bool = False
    license: str | None = None
    citation: str | None = None
    update: Update | None = None
