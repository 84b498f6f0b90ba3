"""The record of one difference."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["number", "date", "name", "negation"]


@dataclass(frozen=True)
class Difference:
    """What the claim says, and what the source says in its place.

    ``source`` is empty for a number or a date that the article does not have at all.
    """

    kind: Kind
    claim: str
    source: str
