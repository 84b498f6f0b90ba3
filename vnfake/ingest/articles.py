"""From the rows of a table to articles."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from vnfake.errors import VnfakeError
from vnfake.ingest import columns, datasets
from vnfake.ingest.label_values import MISSING, WORDS, value_key
from vnfake.ingest.options import ImportOptions
from vnfake.ingest.survey import first_filled, looks_segmented, survey, text_of
from vnfake.ingest.tables import Row, Table, cell_id, cell_text
from vnfake.store import Article, ImportReport, Label, Terms, outlet
from vnfake.text import dates, numbers
from vnfake.text.accounts import is_host, names_account
from vnfake.text.names import spelling

SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
SPLITS |= dict.fromkeys(("validation", "valid", "val", "dev"), "validation")

# Not 007, and not an id that is too long for a float.
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?", re.ASCII)


class NoArticles(VnfakeError):
    """The table is about something else: it has no column for the text."""


class TableReader:
    """Decides what a table's columns, labels and dates mean, then yields its articles."""

    def __init__(self, table: Table, options: ImportOptions, report: ImportReport) -> None:
        self._table, self._report = table, report
        self._skip = report.skip if options.skip_broken else None
        self._terms: tuple[Terms, ...] = ()
        if dataset := datasets.recognise(table):
            self._terms = (datasets.dataset_terms(dataset),)
            report.provenance = report.provenance.under(self._terms[0])
            if not options.fake_values and not options.real_values:
                options = replace(options, fake_values=datasets.fake_values(dataset))

        self._roles = roles = columns.roles(table, options)
        self._unread = roles["label"] if options.ignore_labels else []
        roles["label"] = (
            [] if options.ignore_labels else columns.label_column(table, roles["label"])
        )
        self._survey = found = survey(table, roles, options.skip_broken)
        self._require_text()
        self._labels: dict[str, Label | None] = {}
        self.has_labels = bool(roles["label"])
        if self.has_labels:
            self._labels = found.labels.meanings(table.name, roles["label"][0], options)
        elif not options.ignore_labels:
            self._note_unread_labels(options)
        self._month_first = found.date_order.is_month_first(
            table.name, report, month_first=options.month_first
        )
        self._segmented = options.segmented
        texts = [text_of(row, roles["text"] + roles["title"]) for row in found.sample]
        if not options.segmented and looks_segmented(texts):
            self._segmented = True
            report.note("already word-segmented, and kept so", table.name)

    def __iter__(self) -> Iterator[Article]:
        for row in self._table.rows(self._skip):
            place = self._table.place(row.line)
            article = self._article(row, place)
            if not article.title and not article.text:
                self._report.skip("no text", place)
            elif article.text in self._survey.boilerplate:
                self._report.skip("one short body at many addresses, like a login page", place)
            else:
                yield article

    def _article(self, row: Row, place: str) -> Article:
        found = {role: first_filled(row, names) for role, names in self._roles.items()}
        used = {role: column for role, column in found.items() if column}
        parts = {role: text_of(row, [column]) for role, column in used.items()}
        for other in self._roles["text"]:
            if other != used.get("text") and text_of(row, [other]) not in ("", parts.get("text")):
                raise VnfakeError(
                    f"{place} has text in both {used['text']!r} and {other!r}. Say which is the "
                    "article's with --text-column."
                )

        # A value that cannot fill its role stays in the metadata.
        key = value_key(parts.get("label"))
        label = self._labels.get(key)
        if label is None and key not in MISSING:
            self._report.note("label is neither fake nor real, so left unlabelled", place)
            del used["label"]
        published = split = None
        if value_key(date := parts.get("published", "")) not in MISSING:
            published = dates.to_iso(date, month_first=self._month_first)
            if published is None:
                self._report.note("date is not readable, so left empty", place)
                del used["published"]
        if "split" in parts and not (split := SPLITS.get(spelling(parts["split"]))):
            del used["split"]

        source = parts.get("source", "")
        taken = {*used.values(), *self._roles["text"], *self._unread}
        extra = {
            cell_text(name): cell_text(value) if _is_account(name, value) else _json_value(value)
            for name, value in row.cells.items()
            if name not in taken
        }
        return Article(
            id=cell_id(parts.get("id")),
            title=parts.get("title", ""),
            text=parts.get("text", ""),
            url=parts.get("url") or None,
            source=(outlet(source) if is_host(source) else source) or _host(parts.get("url", "")),
            author=parts.get("author", "").replace("\n", "; ") or None,
            published=published,
            category=parts.get("category", "").replace("\n", "; ") or None,
            split=split,
            metadata={name: value for name, value in extra.items() if value not in (None, "")},
            segmented=self._segmented,
            label=label,
            terms=self._terms,
        )

    def _unused_columns(self) -> list[str]:
        taken = {column for names in self._roles.values() for column in names}
        return [column for column in self._table.columns if column not in taken]

    def _require_text(self) -> None:
        """Titles alone will do, unless a wordier column suggests that the body was missed."""

        def words(names: list[str]) -> int:
            return sum(text_of(row, names).count(" ") for row in self._survey.sample)

        titles = self._roles["title"]
        if self._roles["text"]:
            return
        if titles and all(words([other]) <= words(titles) for other in self._unused_columns()):
            return
        if not self._table.columns:
            raise NoArticles(f"{self._table.name} is empty. Check that it was saved whole.")
        raise NoArticles(
            f"{self._table.name} has no column that is known to hold the text. Name it with "
            f"--text-column. The columns are: {columns.listing(self._table)}."
        )

    def _note_unread_labels(self, options: ImportOptions) -> None:
        """Report any column that looks like labels, in a table that has no label column."""
        for column in self._unused_columns():
            values = {value_key(text_of(row, [column])[:40]) for row in self._survey.sample}
            values -= MISSING
            if values and (values <= WORDS.keys() or (options.fake_values and len(values) == 2)):
                self._report.note(
                    "labels that were not read? Import again with --label-column NAME",
                    column,
                )


def _host(url: str) -> str | None:
    return outlet(url) if is_host(url) else None


def _is_account(name: str, value: Any) -> bool:
    return names_account(name) and not isinstance(value, dict | list)


def _json_value(value: Any) -> Any:
    """A cell as JSON can hold it, the same whether the file typed its numbers or not."""
    if isinstance(value, dict):
        return {cell_text(name): _json_value(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_json_value(inner) for inner in value]
    if value is None or isinstance(value, int):
        return value
    if not isinstance(value, float):
        text = cell_text(value)
        if not _NUMBER.fullmatch(text) or numbers.is_ambiguous(text):
            return text
        value = float(text)
    if not math.isfinite(value):
        return None
    return int(value) if value.is_integer() else value
