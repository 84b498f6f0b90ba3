"""Tables of news: a user's own, the Kaggle table and FakeNewsNet's four CSVs."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet.items import Item, Share
from vnfake.fakenewsnet.readers import cells
from vnfake.fakenewsnet.readers.assembly import RawData, RawItem, content_id
from vnfake.fakenewsnet.readers.columns import (
    EXPECTED,
    NEWS_ROLES,
    SHARE_ROLES,
    Columns,
    TableOptions,
)
from vnfake.fakenewsnet.readers.shares import SharesOf, read_shares
from vnfake.fakenewsnet.trees import MAX_SHARES, check_size
from vnfake.ingest import datasets
from vnfake.ingest.articles import SPLITS
from vnfake.ingest.label_values import MISSING, WORDS, meanings, value_key
from vnfake.ingest.options import ImportOptions
from vnfake.ingest.tables import Table, name_key, read_tables
from vnfake.store import ImportReport, Label, Terms

_LABEL_IN_NAME = re.compile(r"(?:^|_)(fake|real)\.", re.I)


def read(paths: Sequence[Path], options: TableOptions, report: ImportReport) -> RawData:
    """The news in the tables, with its shares. A known data set brings its own terms."""
    tables = [table for path in paths for table in read_tables(path, EXPECTED, options.encoding)]
    of_shares = [table for table in tables if _holds_shares(table)]
    if len(of_shares) == len(tables):
        raise VnfakeError(f"{tables[0].name} holds shares only. Name the table of news with it.")
    raw_items: list[RawItem] = []
    for table in (table for table in tables if table not in of_shares):
        raw_items += _news(table, options, report)
        if known := datasets.recognise(table):
            report.provenance = report.provenance.under(datasets.dataset_terms(known))
    shares, columns = read_shares(of_shares, options, report)
    _attach(shares, raw_items, report)
    given = report.provenance
    terms = Terms(license=given.license, citation=given.citation, shareable=given.shareable)
    return RawData(raw_items, columns, terms)


def _attach(shares: SharesOf, raw_items: list[RawItem], report: ImportReport) -> None:
    """Move each share to the item that it names."""
    named, owners = len(shares), dict[str, RawItem]()
    for raw in raw_items:
        if owner := owners.get(raw.item.id):
            if len({owner.item.story, raw.item.story} - {""}) > 1:
                raise VnfakeError(
                    f"{owner.place} and {raw.place} are different news with the id "
                    f"{raw.item.id!r}, so its shares could be of either. Give each its own id."
                )
        elif raw.item.id in shares:
            raw.shares.extend(shares.pop(raw.item.id))
            owners[raw.item.id] = raw
    if raw_items and 0 < named == len(shares):
        raise VnfakeError(
            f"No share's news id, such as {next(iter(shares))!r}, is the id of a news item, such "
            f"as {raw_items[0].item.id!r}. Check that the tables belong together."
        )
    for share in (share for lost in shares.values() for share in lost):
        report.skip("share of unknown news, so left out", share.place)


def _holds_shares(table: Table) -> bool:
    name = (table.sheet or table.name).lower()
    if not table.find(*SHARE_ROLES["news"]):
        return name.split(".")[0] == "shares"
    of_news = table.find(
        *NEWS_ROLES["title"], *NEWS_ROLES["label"], *NEWS_ROLES["text"], "tweet_ids"
    )
    return "share" in name or not of_news or bool(table.find("share_id"))


def _news(table: Table, options: TableOptions, report: ImportReport) -> Iterator[RawItem]:
    given = Columns(table, NEWS_ROLES)
    given.require("a column named title, text or id", "title", "text", "id")
    ids, published = given.ids("id"), given.times("published", options.month_first)
    parts = {role: given.texts(role) for role in ("title", "text", "url", "source")}
    labels, splits, tweets = _labels(given, options), given.texts("split"), given.texts("tweets")
    for n in range(len(given.rows)):
        place, words = given.place(n), {role: column[n] for role, column in parts.items()}
        if name_key(splits[n]) not in SPLITS.keys() | MISSING:
            raise VnfakeError(f"{place}: the split {splits[n]!r} is not train, val or test.")
        item = Item(
            ids[n] or content_id(words["title"], words["text"], words["url"]),
            words["title"], words["text"], words["url"], words["source"],
            published=None if np.isnan(published[n]) else published[n],
            label=labels[n],
            split=SPLITS.get(name_key(splits[n])),
        )  # fmt: skip
        yield RawItem(item, place, _tweets(tweets[n], place, report))


def _labels(given: Columns, options: TableOptions) -> list[Label | None]:
    if options.ignore_labels:
        return [None] * len(given.rows)
    if "label" not in given.found:
        named = _LABEL_IN_NAME.search(given.table.name)
        return [WORDS[named[1].lower()] if named else None] * len(given.rows)
    values, titles = given.texts("label"), given.texts("title")
    keys = list(map(value_key, values))
    first = {key: n for n, key in reversed(list(enumerate(keys)))}
    samples = {
        k: f"{values[n][:30]!r} ({given.place(n)}): {titles[n][:80]}" for k, n in first.items()
    }
    told = ImportOptions(fake_values=options.fake_values, real_values=options.real_values)
    meaning = meanings(given.table.name, given.found["label"], samples, told)
    return [meaning[key] for key in keys]


def _tweets(cell: str, place: str, report: ImportReport) -> list[Share]:
    ids = [id_ for id_ in re.split(r"[\s,;]+", cell, maxsplit=MAX_SHARES + 1) if id_]
    check_size(len(ids), place)
    good = [id_ for id_ in ids if id_.isdecimal() and len(id_) <= 19]
    if len(good) < len(ids):
        report.skip("tweet ids that are not whole numbers, so left out", place)
    shares = [Share(id_, cells.tweet_time(int(id_)), place=place) for id_ in good]
    if any(np.isnan(share.time) for share in shares):
        report.note("tweets from before November 2010, whose ids hold no time", place)
    return shares
