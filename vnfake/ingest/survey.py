"""A first pass over a table, for what no single row can tell."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from vnfake.ingest.columns import Roles
from vnfake.ingest.label_values import value_key
from vnfake.ingest.tables import Row, Table, cell_text
from vnfake.ingest.tables.table import filled
from vnfake.store import outlet
from vnfake.text import dates
from vnfake.text.accounts import is_social

MAX_LABEL_VALUES = 1000
SAMPLE_ROWS = 200
STOCK_LENGTH, STOCK_REPEATS = 1000, 3

_JOINED = re.compile(r"[^\W\d_]{1,7}(?:_[^\W\d_]{1,7})+")
_WALL = re.compile(r"đăng nhập|log ?in|sign ?in", re.I)


@dataclass(slots=True)
class Survey:
    """``labels`` and ``date_orders`` describe one row for each value or order that occurs."""

    labels: dict[str, str] = field(default_factory=dict)
    date_orders: dict[str, str] = field(default_factory=dict)
    stock_bodies: set[str] = field(default_factory=set)
    sample: list[Row] = field(default_factory=list)


def first(row: Row, columns: list[str]) -> str | None:
    """The first of these columns that has a value in this row."""
    return next((column for column in columns if filled(row.cells.get(column))), None)


def text_of(row: Row, columns: list[str]) -> str:
    column = first(row, columns)
    value = row.cells[column] if column else None
    if isinstance(value, list):  # paragraphs, or authors
        return "\n".join(filter(None, map(cell_text, value)))
    return cell_text(value)


def survey(table: Table, roles: Roles, skip_broken: bool) -> Survey:
    found = Survey()
    pages: defaultdict[str, set[str]] = defaultdict(set)
    for row in table.rows((lambda *_: None) if skip_broken else None):
        body = first(row, roles["text"])
        if not body and not first(row, roles["title"]):
            continue
        if len(found.sample) < SAMPLE_ROWS:
            found.sample.append(row)
        elif not (roles["label"] or roles["published"] or roles["url"]):
            break
        where = f"{table.unit} {row.line}"
        label = text_of(row, roles["label"])
        if (key := value_key(label)) not in found.labels and len(found.labels) < MAX_LABEL_VALUES:
            start = (text_of(row, roles["title"]) or text_of(row, roles["text"]))[:80]
            found.labels[key] = f"{label[:30]!r} ({where}): {' '.join(start.split())}"
        if order := dates.order(date := text_of(row, roles["published"])):
            found.date_orders.setdefault(order, f"{date!r} ({where})")
        is_short = body and len(str(row.cells[body])) < STOCK_LENGTH
        if is_short and (url := text_of(row, roles["url"])):
            pages[text_of(row, roles["text"])].add(url)
    found.stock_bodies = {body for body, urls in pages.items() if _is_stock(body, urls)}
    return found


def _is_stock(body: str, urls: set[str]) -> bool:
    """A login or error page: one short body at several addresses of a site.

    Reprints are on different sites, and a rumour may well be posted many times on a social one.
    """
    return len(urls) >= STOCK_REPEATS and any(
        pages >= STOCK_REPEATS and host and (not is_social(host) or _WALL.search(body))
        for host, pages in Counter(map(outlet, urls)).items()
    )


def looks_segmented(texts: list[str]) -> bool:
    """Whether most texts have joined words such as ``học_sinh``, as a segmenter leaves them."""

    def has_joined(text: str) -> bool:
        words = text[:2000].split()
        joined = sum("_" in word and bool(_JOINED.fullmatch(word)) for word in words)
        return joined >= max(2, len(words) / 12) and not text.isascii()

    return sum(map(has_joined, texts)) > len(texts) / 2
