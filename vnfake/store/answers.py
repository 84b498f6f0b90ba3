"""The labels that people gave, and taking them back.

The history is only ever appended to. An undo writes a withdrawal and then, if the answer had
replaced an earlier one, that earlier answer again, with its own person and time.
"""

from dataclasses import dataclass

from vnfake.store.article import Label


@dataclass(frozen=True, slots=True)
class Answer:
    """``by`` gave the article ``id`` this label, at an ISO 8601 time."""

    id: str
    label: Label
    by: str
    at: str
