"""Recognising the sheets that ``label --to`` and ``predict --to`` write.

They hold copies of other imports' texts, without those imports' terms. So they are read for their
answers, and are never imported.
"""

import re
from itertools import islice

from vnfake.ingest.tables import Table, cell_text

KEY_PREFIX = "k"  # before the content hash in the key column, so that it is never read as a number
KEY = re.compile(f"{KEY_PREFIX}[0-9a-f]{{32}}", re.I)

_ROWS_TO_LOOK_AT = 20
_QUEUE_COLUMNS = ["id", "label", "by", "title", "text"]
_RANKING_COLUMNS = ["rank", "verdict", "p_fake"]


def is_label_sheet(table: Table) -> bool:
    """Whether the table starts with the columns of such a sheet, or still has its keys."""
    if any(table.columns[: len(own)] == own for own in (_QUEUE_COLUMNS, _RANKING_COLUMNS)):
        return True
    if not (column := table.find("key")):
        return False
    rows = islice(table.rows(lambda *_: None), _ROWS_TO_LOOK_AT)
    return any(KEY.fullmatch(cell_text(row.cells.get(column))) for row in rows)
