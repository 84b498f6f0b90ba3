"""Which imported columns a model may learn from.

A second label, id, source or date would let a model score well without reading anything. Those
are known by their names or values, and left out. Any other column is then tried against the
visible labels, and refused if it restates them.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from vnfake.errors import VnfakeError
from vnfake.ingest.columns import usual_names
from vnfake.ingest.label_values import MISSING, UNDECIDED, WORDS
from vnfake.ingest.tables import cell_text
from vnfake.models.nodes import Supervision
from vnfake.store import Article
from vnfake.text.accounts import is_host, names_account
from vnfake.text.dates import to_iso
from vnfake.text.names import spelling, spellings_in
from vnfake.training import shortcuts

MOST = 0.8  # a column is of a kind if more than this share of its values are
SAMPLE = 200  # values that are tried as labels, addresses and dates
ENOUGH = 20  # fewer values than this may all differ by chance
DISTINCT = 0.98  # the share of ids that differ; a few rows may repeat one
ID_DIGITS = 7  # counts of this length and more seldom all have the same length
YEARS = range(1990, 2040)  # a count read as a date seldom lands in these

_NAMES = {
    "labels": {*usual_names("label"), *spellings_in("truth, gold, annotation, factcheck")},
    "dates": {*usual_names("published"), *spellings_in("year, month, tháng, created, updated")},
    "sources": {*usual_names("source"), *usual_names("url"), *spellings_in("website, host")},
    "the sides of a split": {*usual_names("split"), "fold"},
    "ids": {*usual_names("id"), *spellings_in("uuid, guid, index, idx, unnamed")},
}
_COUNT_WORDS = set(spellings_in("count, num, total, số lượng, số lượt, số lần"))
_LONGEST_NAME = 4  # words in one of the names above
_YEAR_OR_MONTH = re.compile(r"(?:\d\d?[-/.])?(\d{4})(?:[-/]\d\d?)?")

log = logging.getLogger(__name__)


def imported_columns(articles: Sequence[Article]) -> dict[str, dict[int, Any]]:
    """Each imported column, in order of name, with its cells by the article's row number."""
    columns: dict[str, dict[int, Any]] = defaultdict(dict)
    for row, article in enumerate(articles):
        for name, cell in article.metadata.items():
            columns[name][row] = cell
    return dict(sorted(columns.items()))


def feature_columns(articles: Sequence[Article], supervision: Supervision) -> list[str]:
    """The columns that ``--metadata`` uses. Only the labels in ``supervision`` are looked at."""
    columns = imported_columns(articles)
    if not columns:
        raise VnfakeError("No article has imported columns. Leave out --metadata.")
    kinds = {name: forbidden_kind(name, list(cells.values())) for name, cells in columns.items()}
    left_out = ", ".join(f"{name!r} ({kind})" for name, kind in kinds.items() if kind)
    kept = [name for name, kind in kinds.items() if not kind]
    if not kept:
        raise VnfakeError(f"No imported column may be a feature: {left_out}. Leave out --metadata.")
    if left_out:
        log.warning("These columns are never features, and are left out: %s.", left_out)

    y = shortcuts.one_of_each_group(supervision.checked, supervision.groups)
    for name in kept:
        shortcut = shortcuts.by_column(name, columns[name], y)
        if shortcut and shortcut.restates:
            raise VnfakeError(
                f"The column {name!r} restates the label: alone it gives {shortcut.accuracy:.1%} "
                f"of {shortcut.n:,} visible labels. Delete it from the file and import that "
                "again, or leave out --metadata."
            )
    return kept


def forbidden_kind(name: str, cells: Sequence[Any]) -> str | None:
    """What a column holds, if that may never be a feature: "labels", "ids" and so on."""
    texts = [text for text in map(cell_text, cells) if not _is_blank(text)]
    by_values = _kind_by_values(texts)
    if by_values == "sources" and names_account(name):  # nguyen.van.an is spelt like a domain
        by_values = None
    return _kind_by_name(name) or by_values


def _is_blank(text: str) -> bool:
    return spelling(text) in MISSING or spelling(text) in UNDECIDED


def _kind_by_name(name: str) -> str | None:
    """A usual name counts anywhere in a longer one, such as ``label_2`` or ``crawlDate``."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    phrases = {
        spelling("".join(words[start : start + length]))
        for start in range(len(words))
        for length in range(1, _LONGEST_NAME + 1)
    }
    if phrases & _COUNT_WORDS:
        return None
    kind = next((kind for kind, names in _NAMES.items() if phrases & names), None)
    return None if kind == "ids" and names_account(name) else kind


def _kind_by_values(texts: list[str]) -> str | None:
    sample = texts[:: len(texts) // SAMPLE + 1]
    tests = {"labels": lambda text: spelling(text) in WORDS, "dates": _is_date, "sources": is_host}
    for kind, test in tests.items():
        if sum(map(test, sample)) > MOST * len(sample):
            return kind
    return "ids" if len(texts) >= ENOUGH and _are_ids(texts) else None


def _is_date(text: str) -> bool:
    partial = _YEAR_OR_MONTH.fullmatch(text)
    year = partial[1] if partial else (to_iso(text) or "0")[:4]
    return int(year) in YEARS


def _are_ids(texts: list[str]) -> bool:
    """Ids differ for each article. So may counts, but those are scattered and vary in length."""
    distinct = len(set(texts)) >= DISTINCT * len(texts)
    whole = [text for text in texts if re.fullmatch(r"-?\d{1,300}", text)]
    if len(whole) <= MOST * len(texts):
        measures = sum(bool(re.fullmatch(r"[-+\d.,e]+( \D*)?", text)) for text in texts)
        return distinct and measures <= MOST * len(texts)
    numbers = np.array(whole, float)
    steps, gaps = np.diff(numbers), np.diff(np.sort(numbers))
    if np.mean(steps == 1) > MOST:  # row numbers, which may start again in each file
        return True
    lengths = np.bincount([len(text) for text in whole])
    long_and_even = lengths[ID_DIGITS:].max(initial=0) > MOST * len(whole)
    return distinct and bool(long_and_even or np.mean(steps > 0) > MOST or np.median(gaps) <= 1)
