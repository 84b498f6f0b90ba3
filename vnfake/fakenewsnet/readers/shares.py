"""Tables of shares."""

from collections import defaultdict

import numpy as np

from vnfake.fakenewsnet.items import Share
from vnfake.fakenewsnet.readers.columns import SHARE_ROLES, ColumnReader, TableOptions
from vnfake.ingest.folders import natural
from vnfake.ingest.tables import Table, cell_text
from vnfake.store import ImportReport
from vnfake.text.names import name_key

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
    for table, profile_columns in zip(tables, named, strict=True):
        reader = ColumnReader(table, SHARE_ROLES, options, report)
        reader.require("a column named news_id", "news")
        reader.require("a column named time, share_id or user", "time", "id", "user")
        used = {*map(reader.column, SHARE_ROLES), *profile_columns.values()}
        for column in sorted(name for name in table.columns if name not in used):
            if any(map(cell_text, reader.cells(column))):
                report.note("column of shares not used", f"{column} ({table.name})")
        profile = np.full((len(reader), len(columns)), np.nan, np.float32)
        for name, column in profile_columns.items():
            profile[:, columns.index(name)] = reader.numbers(column)
        ids, parents, users = reader.ids("id"), reader.ids("parent"), reader.ids("user")
        times, bios = reader.times("time"), reader.texts("bio")
        for n, news in enumerate(reader.ids("news")):
            cells = ids[n], times[n], parents[n], users[n], bios[n]
            shares[news].append(Share(*cells, profile[n], reader.place(n)))
    return shares, columns


def _profile_columns(table: Table) -> dict[str, str]:
    """From each feature's name to the column that holds it."""
    own = {n: c for n in PROFILE if (c := table.find(n, f"{n}_count", f"user_{n}", f"profile_{n}"))}
    for column in table.columns:
        name = name_key(column)
        if name.startswith("profile") and name not in _NOT_NUMBERS and column not in own.values():
            own[f"profile_{name.removeprefix('profile')}"] = column
    return own
