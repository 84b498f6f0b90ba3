"""A first pass over a table, for what no single row can tell."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from vnfake.ingest.columns import Roles
from vnfake.ingest.label_values import LabelValues
from vnfake.ingest.tables import Row, Table, cell_text
from vnfake.ingest.tables.date_order import DateOrder
from vnfake.ingest.tables.table import is_filled
from vnfake.store import outlet
from vnfake.text.accounts import is_social

SAMPLE_ROWS = 200
BOILERPLATE_LENGTH, BOILERPLATE_REPEATS = 1000, 3  # characters; addresses

# A segmented text has at least so many joined words in its opening.
_FEWEST_JOINED, _WORDS_PER_JOINED, _OPENING_LENGTH = 2, 12, 2000
_JOINED = re.compile(r"[^\W\d_]{1,7}(?:_[^\W\d_]{1,7})+")
_LOGIN_WALL = re.compile(r"đăng nhập|log ?in|sign ?in", re.I)


@dataclass(slots=True)
class Survey:
    """What the pass found. ``boilerplate`` holds the bodies that are login or error pages, and
    ``sample`` the first rows that have text."""

    labels: LabelValues = field(default_factory=LabelValues)
    date_order: DateOrder = field(default_factory=DateOrder)
    boilerplate: set[str] = field(default_factory=set)
    sample: list[Row] = field(default_factory=list)


def first_filled(row: Row, columns: list[str]) -> str | None:
    """The first of these columns that has a value in this row."""
    return next((column for column in columns if is_filled(row.cells.get(column))), None)


def text_of(row: Row, columns: list[str]) -> str:
    """The text in the first of these columns that has any. A list gives a line for each part."""
    column = first_filled(row, columns)
    value = row.cells[column] if column else None
    if isinstance(value, list):  # paragraphs, or authors
        return "\n".join(filter(None, map(cell_text, value)))
    return cell_text(value)


def survey(table: Table, roles: Roles, skip_broken: bool) -> Survey:
    """Read the table once, or only its first rows if no column calls for more."""
    found = Survey()
    pages: defaultdict[str, set[str]] = defaultdict(set)
    for row in table.rows((lambda *_: None) if skip_broken else None):
        body = first_filled(row, roles["text"])
        if not body and not first_filled(row, roles["title"]):
            continue
        if len(found.sample) < SAMPLE_ROWS:
            found.sample.append(row)
        elif not (roles["label"] or roles["published"] or roles["url"]):
            break
        where = f"{table.unit} {row.line}"
        if found.labels.is_new(label := text_of(row, roles["label"])):
            found.labels.add(label, where, text_of(row, roles["title"] + roles["text"]))
        found.date_order.add(text_of(row, roles["published"]), where)
        is_short = body and len(str(row.cells[body])) < BOILERPLATE_LENGTH
        if is_short and (url := text_of(row, roles["url"])):
            pages[text_of(row, roles["text"])].add(url)
    found.boilerplate = {body for body, urls in pages.items() if _is_boilerplate(body, urls)}
    return found


def _is_boilerplate(body: str, urls: set[str]) -> bool:
    """A login or error page: one short body at several addresses of a site.

    Reprints are on different sites, and a rumour may well be posted many times on a social one.
    """
    return len(urls) >= BOILERPLATE_REPEATS and any(
        pages >= BOILERPLATE_REPEATS and host and (not is_social(host) or _LOGIN_WALL.search(body))
        for host, pages in Counter(map(outlet, urls)).items()
    )


def looks_segmented(texts: list[str]) -> bool:
    """Whether most texts have joined words such as ``học_sinh``, as a segmenter leaves them."""

    def has_joined(text: str) -> bool:
        words = text[:_OPENING_LENGTH].split()
        joined = sum("_" in word and bool(_JOINED.fullmatch(word)) for word in words)
        return joined >= max(_FEWEST_JOINED, len(words) / _WORDS_PER_JOINED) and not text.isascii()

    return sum(map(has_joined, texts)) > len(texts) / 2
