"""What a user may say about the files that they name."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from vnfake.store import Label


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportOptions:
    """``columns`` maps a role (``text``, ``label``...) to the column that has it.

    ``ignore_labels`` leaves every article unlabelled, so a 0/1 column needs no explaining.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    fake_values: tuple[str, ...] = ()
    real_values: tuple[str, ...] = ()
    ignore_labels: bool = False
    ignore_dates: bool = False
    assume: Label | None = None
    segmented: bool = False
    month_first: bool = False
    encoding: str | None = None
    skip_broken: bool = False
    license: str | None = None
    citation: str | None = None
