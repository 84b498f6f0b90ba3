"""A source that is imported again: each table is a corrected version, or a new batch.

A table corrects an earlier batch when the rows that they share, the same or lightly edited, are
over half of either. The corpus then says what the new version says. Any other only adds rows.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator

from vnfake.ingest.options import Update
from vnfake.store import Article, Corpus, ImportReport
from vnfake.store.batches import UNKNOWN_BATCH, Batches, Copy
from vnfake.text.contacts import mask_contacts
from vnfake.text.folding import fold

LEAST_KEPT = 1 / 4  # of a batch: a quiet day that repeats one old row corrects nothing
LEAST_KEPT_OF_UNKNOWN = 2 / 3  # where nothing else shows that it was one batch

_WORD = re.compile(r"[^\W_]+")
_REDACTION = re.compile(r"\[[^\]]{0,40}\]|<[^>]{0,40}>|\b\d*x{3,}\d*\b")
_NEGATIONS = frozenset(("khong", "chua", "chang", "sai", "gia", "bac"))  # folded: giả, bác bỏ


def import_version(
    corpus: Corpus, articles: Iterable[Article], report: ImportReport, update: Update | None
) -> None:
    """Store the whole of a source. ``update`` overrules the guess at what the new version is."""
    batches = corpus.batches(report)
    before = batches.copies()
    batches.add(articles)
    if not before:
        return
    rows = {row.number: row for row in batches.copies() if row.batch >= batches.first_new}
    tables, earlier = _by_batch(rows.values()), _by_batch(before)
    shared = {copy.number for copy in before if copy.number in rows}
    corrections = {}
    for number, batch in earlier.items():
        repeated = [copy for copy in batch if copy.number in shared]
        table = _likeliest_table(repeated, rows, tables, is_latest=number == max(earlier))
        if update == "append":
            batches.return_to_batch(repeated)
            if len(table) == len(repeated) == len(batch):
                for id_ in batches.undo_withdrawal(number):
                    report.note("brought back, as this file had withdrawn it", id_)
            continue
        edits = _edits(batches, batch, table, shared)
        if update == "replace" or _corrects(batch, table, len(edits)):
            gone = [copy for copy in batch if copy.number not in shared]
            by_batch = table[0].batch if table else batches.first_new
            _withdraw(batches, gone, by_batch, edits, report)
            corrections[by_batch] = table
            if not gone and len(table) == len(batch):  # so that --append can still undo its last
                batches.return_to_batch(batch)
        else:
            batches.return_to_batch(repeated)

    old_refs = {copy.number: copy.ref for copy in before}
    corrected = [
        row for table in (tables if update == "replace" else corrections).values() for row in table
    ]
    renamed = (
        row for row in corrected if row.names_article and row.ref != old_refs.get(row.number)
    )
    batches.rename({row.seq: row.ref for row in renamed})
    for row in batches.record_weaker_labels(corrected):
        report.note("label is no longer given, so taken back", batches.article_id(row))
    report.kept_from_before = len(batches.copies()) - len(rows)


def _by_batch(copies: Iterable[Copy]) -> dict[int, list[Copy]]:
    found = defaultdict(list)
    for copy in copies:
        found[copy.batch].append(copy)
    return found


def _likeliest_table(
    repeated: list[Copy], rows: dict[int, Copy], tables: dict[int, list[Copy]], *, is_latest: bool
) -> list[Copy]:
    """The new table that holds most of a batch's ``repeated`` rows. Or all may be edited."""
    if repeated:
        return tables[Counter(rows[copy.number].batch for copy in repeated).most_common(1)[0][0]]
    return next(iter(tables.values())) if is_latest and len(tables) == 1 else []


def _corrects(batch: list[Copy], table: list[Copy], edited: int) -> bool:
    refs = {row.number: row.ref for row in table}
    same = [copy for copy in batch if copy.number in refs]
    kept = len(same) + edited
    if batch[0].batch == UNKNOWN_BATCH:  # it may be many batches, so it takes more evidence
        if len(same) == len(table):
            return kept > LEAST_KEPT_OF_UNKNOWN * len(batch)
        return len(same) == len(batch) or 2 * kept > max(len(batch), len(table))
    keeps_ids = all(copy.ref and copy.ref == refs[copy.number] for copy in same)
    half = min(len(batch), len(table)) / 2
    return kept >= LEAST_KEPT * len(batch) and (kept > half or (kept == half and keeps_ids))


def _places(rows: list[Copy], shared: set[int]) -> Iterator[tuple[Copy, list[Hashable]]]:
    """Each row that is not shared, and what it may have in common with its other version.

    That is its id, or how far below the last shared row it stands.
    """
    above, distance = None, 0
    for row in rows:
        if row.number in shared:
            above, distance = row.number, 0
            continue
        distance += 1
        yield row, [row.ref, (above, distance)] if row.ref else [(above, distance)]


def _edits(
    batches: Batches, batch: list[Copy], table: list[Copy], shared: set[int]
) -> dict[Copy, Copy]:
    """From each row of ``batch`` that is gone to the near-copy that stands in its place."""
    from vnfake.text.minhash import are_near_copies  # loads SciPy, which a first import never needs

    new_rows = {place: row for row, places in _places(table, shared) for place in places}
    edits = {}
    for old, places in _places(batch, shared):
        for new in dict.fromkeys(filter(None, map(new_rows.get, places))):
            if are_near_copies(batches.content(old), batches.content(new)):
                edits[old] = new
                break
    return edits


def _withdraw(
    batches: Batches, gone: list[Copy], by_batch: int, edits: dict[Copy, Copy], report: ImportReport
) -> None:
    for old in batches.withdraw(gone, by_batch):
        id_, new = batches.article_id(old), edits.get(old)
        report.withdrawn.append(id_)
        if not batches.has_answers(old):
            continue
        if new and not batches.has_answers(new) and _is_same_claim(batches, old, new):
            batches.move_answers(old, new)
            report.note("text was redacted, and keeps the label that a person gave it", id_)
        else:
            report.note("withdrawn, and a person's label is kept for if it comes back", id_)


def _is_same_claim(batches: Batches, old: Copy, new: Copy) -> bool:
    """Whether an edit only hides words or mends diacritics, and leaves the file's label alone."""
    before, after = (_words(batches.content(copy)) for copy in (old, new))
    only_hides = not after - before and _NEGATIONS.isdisjoint(before - after)
    return only_hides and batches.file_label(new) in (None, batches.file_label(old))


def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(_REDACTION.sub(" ", fold(mask_contacts(text)[0]))))
