"""Spending labels where they count: suggest articles, record the answers, undo them."""

from vnfake.labelling.forms import write_queue
from vnfake.labelling.queue import Suggestion, suggest
from vnfake.labelling.recording import history, record, record_all, undo
from vnfake.labelling.sheets import SheetReport, read_sheet
from vnfake.store.answers import Answer

__all__ = [
    "Answer",
    "SheetReport",
    "Suggestion",
    "history",
    "read_sheet",
    "record",
    "record_all",
    "suggest",
    "undo",
    "write_queue",
]
