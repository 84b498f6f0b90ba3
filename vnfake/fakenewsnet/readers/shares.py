"""Tables of shares."""

from collections import defaultdict

import numpy as np

from vnfake.fakenewsnet.items import Share
from vnfake.fakenewsnet.readers import cells
from vnfake.fakenewsnet.readers.columns import SHARE_ROLES, Columns, TableOptions
from vnfake.ingest.folders import natural
from vnfake.ingest.tables import Table, cell_text, name_key
from vnfake.store import ImportReport

# Only these and `profile_*` become features: any other number might be an id, a date or a label.
COUNTS = ("verified", "geo_enabled", "followers", "friends", "statuses", "favourites", "listed")
PROFILE = (*COUNTS, "account_age_days")

_NOT_NUMBERS = {f"profile{end}" for end in ("", "text", "id", "url", "name", "imageurl")}

SharesOf = dict[str, list[Share]]  # by the id of their news


def read_shares(
    tables: list[Table], options: TableOptions, report: ImportReport
) -> tuple[SharesOf, list[str]]:
    """The shares, and the names of their profile columns."""
    named = [_profile_columns(table) for table in tables]
    columns = sorted({name for own in named for name in own}, key=natural)
    shares: SharesOf = defaultdict(list)
    for table, own in zip(tables, named, strict=True):
        given = Columns(table, SHARE_ROLES)
        given.require("a column named news_id", "news")
        given.require("a column named time, share_id or user", "time", "id", "user")
        for column in sorted(set(table.columns) - {*given.found.values(), *own.values()}):
            if any(map(cell_text, given.raw(column))):
                report.note("column of shares not used", f"{column} ({table.name})")
        profile = np.full((len(given.rows), len(columns)), np.nan, np.float32)
        for name, column in own.items():
            profile[:, columns.index(name)] = cells.numbers(given.raw(column), given.place)
        rows = zip(
            given.ids("id"), given.times("time", options.month_first), given.ids("parent"),
            given.ids("user"), given.texts("bio"), profile, map(given.place, range(len(profile))),
            strict=True,
        )  # fmt: skip
        for news, row in zip(given.ids("news"), rows, strict=True):
            shares[news].append(Share(*row))
    return shares, columns


def _profile_columns(table: Table) -> dict[str, str]:
    """From each feature's name to the column that holds it."""
    own = {n: c for n in PROFILE if (c := table.find(n, f"{n}_count", f"user_{n}", f"profile_{n}"))}
    for column in table.columns:
        name = name_key(column)
        if name.startswith("profile") and name not in _NOT_NUMBERS and column not in own.values():
            own[f"profile_{name.removeprefix('profile')}"] = column
    return own
