"""A table of news or of shares, read a column at a time. A doubtful value is refused."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet.trees import check_size
from vnfake.ingest import columns
from vnfake.ingest.label_values import MISSING
from vnfake.ingest.options import ImportOptions
from vnfake.ingest.tables import Row, Table, cell_id, cell_text
from vnfake.ingest.tables.date_order import DateOrder
from vnfake.store import ImportReport
from vnfake.text import dates, numbers
from vnfake.text.names import name_key, spellings_in

NEWS_ROLES = {
    role: columns.usual_names(role) for role in columns.ROLES if role not in ("author", "category")
} | {"tweets": spellings_in("tweet_ids")}
SHARE_ROLES = {
    "news": spellings_in("news_id, item_id, article_id, news"),
    "id": spellings_in("share_id, tweet_id, id"),
    "time": spellings_in("time, shared_at, share_time") + columns.usual_names("published"),
    "parent": spellings_in("parent_id, parent, parent_share_id"),
    "user": spellings_in("user, user_id, username, screen_name, account"),
    "bio": spellings_in("profile_text, bio, description, user_description"),
}
EXPECTED = {name for roles in (NEWS_ROLES, SHARE_ROLES) for own in roles.values() for name in own}

_UNKNOWN = MISSING | {"na", "nat"}  # as R and pandas write it
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_LARGEST_VALUE = float(np.finfo(np.float32).max)
_LARGEST_EXACT_FLOAT = 2**53
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d", re.I)


@dataclass(frozen=True, slots=True, kw_only=True)
class TableOptions(ImportOptions):
    """``day_first`` refuses a column of dates that shows the month first."""

    day_first: bool = False


class ColumnReader:
    """Holds a table's rows. ``roles`` lists the columns that may have each role, best first."""

    def __init__(
        self, table: Table, usual: dict[str, list[str]], options: TableOptions, report: ImportReport
    ) -> None:
        self.table, self._options, self._report = table, options, report
        self.roles = {
            r: found for r, found in columns.roles(table, options, usual).items() if found
        }
        self._rows: list[Row] = []
        news_column, shares = self.column("news"), Counter[str]()
        for row in table.rows():
            self._rows.append(row)
            if news_column:
                shares[news := str(row.cells.get(news_column))] += 1
                check_size(shares[news], table.place(row.line))

    def __len__(self) -> int:
        return len(self._rows)

    def column(self, role: str) -> str | None:
        """The name of the column that has this role."""
        return self.roles[role][0] if role in self.roles else None

    def require(self, what: str, *roles: str) -> None:
        """Refuse a table that has none of these roles. ``what`` describes them."""
        if not self.roles.keys() & set(roles):
            listed = columns.listing(self.table)
            raise VnfakeError(f"{self.table.name} needs {what}. Its columns are: {listed}.")

    def place(self, n: int) -> str:
        """Where row ``n`` is in the file."""
        return self.table.place(self._rows[n].line)

    def cells(self, column: str | None) -> list[Any]:
        """A column as the file has it; all None if there is no such column."""
        return [row.cells.get(column or "") for row in self._rows]

    def texts(self, role: str) -> list[str]:
        """A role's cells as text."""
        if role not in self.roles:
            return [""] * len(self)
        return list(map(cell_text, self.cells(self.column(role))))

    def ids(self, role: str) -> list[str]:
        """A role's cells as ids. One that a spreadsheet has rounded is refused."""
        if role not in self.roles:
            return [""] * len(self)
        cells = self.cells(self.column(role))
        ids = list(map(cell_id, cells))
        for n, cell in enumerate(cells):
            too_long = isinstance(cell, float) and cell > _LARGEST_EXACT_FLOAT
            if too_long or _ROUNDED.fullmatch(ids[n]):
                raise VnfakeError(
                    f"{self.place(n)}: the id {cell} was saved as a number and has lost digits. "
                    "Save the column as text, from the original data."
                )
        return ids

    def times(self, role: str) -> list[float]:
        """A role's cells as Unix seconds, from seconds, milliseconds or written dates."""
        texts, order = self.texts(role), DateOrder()
        for n, text in enumerate(texts):
            if not text.isdigit():
                order.add(text, self.place(n))
        month_first = order.is_month_first(
            self.table.name,
            self._report,
            month_first=self._options.month_first,
            day_first=self._options.day_first,
        )
        values = [dates.to_seconds(text, month_first=month_first) for text in texts]
        return self._checked(values, texts, "a time. Write Unix seconds or 2024-03-04T09:30:00Z")

    def numbers(self, column: str) -> list[float]:
        """Numbers with a decimal stop or comma, counts with grouped thousands, true and false.

        1.234 is a fraction among other fractions, and a count among other grouped counts.
        """
        cells = self.cells(column)
        texts = [cell.strip() if isinstance(cell, str) else cell_text(cell) for cell in cells]
        value_of = {text: _number(text) for text in set(texts)}
        values = [value_of[text] for text in texts]
        ambiguous = set(filter(numbers.is_ambiguous, value_of))
        doubtful = {n for n, c in enumerate(cells) if isinstance(c, str) and texts[n] in ambiguous}
        clear = [n for n in range(len(cells)) if n not in doubtful]
        if doubtful and not any((values[n] or 0) % 1 > 0 for n in clear):
            if not any(numbers.is_grouped(texts[n]) for n in clear):
                raise VnfakeError(
                    f"{self.place(min(doubtful))}: {texts[min(doubtful)]!r} could be a fraction or "
                    "a count in thousands. Save the column without thousands separators, or with "
                    "another number of decimals."
                )
            for n in doubtful:
                values[n] = numbers.parse_number(texts[n], whole=True)
        return self._checked(values, texts, "a number. Mend it or leave the cell empty")

    def _checked(self, values: list[float | None], texts: list[str], kind: str) -> list[float]:
        """The values, with NaN for an empty cell. None for any other cell is refused."""
        unread = (n for n, value in enumerate(values) if value is None)
        if bad := [n for n in unread if name_key(texts[n]) not in _UNKNOWN]:
            more = f" {len(bad) - 1:,} more in the column are not either." if len(bad) > 1 else ""
            raise VnfakeError(f"{self.place(bad[0])}: {texts[bad[0]][:60]!r} is not {kind}.{more}")
        return [np.nan if value is None else value for value in values]


def _number(text: str) -> float | None:
    """None for text that is no number. An ambiguous one is read as a fraction."""
    is_count = numbers.is_grouped(text) and not numbers.is_ambiguous(text)
    if not is_count and not numbers.has_one_mark_at_most(text):
        return None
    try:
        value = numbers.parse_number(text, whole=is_count)
    except ValueError:
        return _TRUTH.get(text.lower())
    return None if abs(value) > _LARGEST_VALUE else value
