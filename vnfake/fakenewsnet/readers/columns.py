"""A table's cells by the part that they play."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet.readers import cells
from vnfake.fakenewsnet.trees import check_size
from vnfake.ingest import columns as usual
from vnfake.ingest.tables import Row, Table, cell_text

NEWS_ROLES = {
    role: usual.usual_names(role) for role in usual.ROLES if role not in ("author", "category")
} | {"tweets": ["tweet_ids"]}
SHARE_ROLES = {
    "news": ["news_id", "item_id", "article_id", "news"],
    "id": ["share_id", "tweet_id", "id"],
    "time": ["time", "shared_at", "share_time", *usual.usual_names("published")],
    "parent": ["parent_id", "parent", "parent_share_id"],
    "user": ["user", "user_id", "username", "screen_name", "account"],
    "bio": ["profile_text", "bio", "description", "user_description"],
}
EXPECTED = {name for roles in (NEWS_ROLES, SHARE_ROLES) for own in roles.values() for name in own}

_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d", re.I)


@dataclass(frozen=True, slots=True)
class TableOptions:
    """``month_first`` is None where the dates themselves must settle it."""

    fake_values: tuple[str, ...] = ()
    real_values: tuple[str, ...] = ()
    ignore_labels: bool = False
    month_first: bool | None = None
    encoding: str | None = None


class Columns:
    """A table's cells by role."""

    def __init__(self, table: Table, roles: dict[str, list[str]]) -> None:
        self.found = {role: c for role, names in roles.items() if (c := table.find(*names))}
        self.table, self.rows = table, list[Row]()
        owner, shares = self.found.get("news"), Counter[str]()
        for row in table.rows():
            self.rows.append(row)
            if owner:
                shares[news := str(row.cells.get(owner))] += 1
                check_size(shares[news], table.place(row.line))

    def place(self, n: int) -> str:
        return self.table.place(self.rows[n].line)

    def raw(self, column: str | None) -> list[Any]:
        return [row.cells.get(column or "") for row in self.rows]

    def texts(self, role: str) -> list[str]:
        if role not in self.found:
            return [""] * len(self.rows)
        return list(map(cell_text, self.raw(self.found[role])))

    def ids(self, role: str) -> list[str]:
        """As text. pandas saves a column of whole numbers with gaps as ``12.0``."""
        found = self.texts(role)
        for n, cell in enumerate(self.raw(self.found.get(role))):
            if (isinstance(cell, float) and cell > 2**53) or (
                cell and _ROUNDED.fullmatch(found[n])
            ):
                raise VnfakeError(
                    f"{self.place(n)}: the id {cell} was saved as a number and has lost digits. "
                    "Save the column as text, from the original data."
                )
        return [id_[:-2] if id_.endswith(".0") and id_[:-2].isdigit() else id_ for id_ in found]

    def times(self, role: str, month_first: bool | None) -> list[float]:
        if role not in self.found:
            return [np.nan] * len(self.rows)
        return cells.times(self.raw(self.found[role]), self.place, month_first)

    def require(self, what: str, *roles: str) -> None:
        if not self.found.keys() & set(roles):
            listed = usual.listing(self.table)
            raise VnfakeError(f"{self.table.name} needs {what}. Its columns are: {listed}.")
