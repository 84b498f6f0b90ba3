"""A file that is imported again: a corrected version, or a new batch under an old name.

It corrects an earlier batch when the rows that they share, the same or lightly edited, are over
half of either. The corpus then says what the new version says. Any other file only adds rows.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator

from vnfake.ingest.options import Update
from vnfake.store import Article, Corpus, ImportReport
from vnfake.store.batches import UNKNOWN_BATCH, Batches, Copy
from vnfake.text.contacts import mask_contacts
from vnfake.text.normalize import normalize

_NUMBER = re.compile(r"\d+")
_NEGATION = re.compile(r"\b(?:không|chưa|chẳng|đừng|khong|chua|ko)\b")


def import_version(
    corpus: Corpus, articles: Iterable[Article], report: ImportReport, update: Update | None
) -> None:
    """Store the whole of a source. ``update`` overrules the guess at what the new version is."""
    batches = corpus.batches(report)
    before = batches.copies()
    batches.add(articles)
    if not before:
        return
    after = batches.copies()
    rows = [copy for copy in after if copy.batch == batches.newest]
    old_refs = {copy.number: copy.ref for copy in before}
    shared = {copy.number for copy in rows} & old_refs.keys()
    report.kept_from_before = len(after) - len(rows)
    if update == "append":
        if len(shared) == len(rows):
            report.kept_from_before += batches.undo_latest_withdrawal()
        return

    earlier: defaultdict[int, list[Copy]] = defaultdict(list)
    for copy in before:
        earlier[copy.batch].append(copy)
    new_rows = {place: row for row, places in _places(rows, shared) for place in places}
    corrected = False
    for batch in earlier.values():
        edits = _edits(batches, batch, shared, new_rows)
        same = sum(copy.number in shared for copy in batch)
        if update == "replace" or _corrects(batch, rows, same, len(edits)):
            corrected = True
            _withdraw(batches, [copy for copy in batch if copy.number not in shared], edits, report)
    if corrected:
        renamed = (r for r in rows if r.names_article and r.ref != old_refs.get(r.number))
        batches.rename({row.seq: row.ref for row in renamed})
        for row in batches.record_weaker_labels():
            report.note("label is no longer in the file, so taken back", batches.article_id(row))


def _corrects(batch: list[Copy], rows: list[Copy], same: int, edited: int) -> bool:
    if batch[0].batch == UNKNOWN_BATCH:  # it may be many batches, so it takes more evidence
        is_whole = same == len(batch)
        return is_whole or (same < len(rows) and 2 * (same + edited) > max(len(batch), len(rows)))
    return 2 * (same + edited) > min(len(batch), len(rows))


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
    batches: Batches, batch: list[Copy], shared: set[int], new_rows: dict[Hashable, Copy]
) -> dict[Copy, Copy]:
    """From each row of ``batch`` that is gone to the near-copy that stands in its place."""
    from vnfake.text.minhash import are_near_copies  # loads SciPy, which a first import never needs

    edits = {}
    for old, places in _places(batch, shared):
        for new in dict.fromkeys(filter(None, map(new_rows.get, places))):
            if are_near_copies(batches.content(old), batches.content(new)):
                edits[old] = new
                break
    return edits


def _withdraw(
    batches: Batches, gone: list[Copy], edits: dict[Copy, Copy], report: ImportReport
) -> None:
    batches.withdraw(gone)
    report.kept_from_before -= len(gone)
    for old in gone:
        id_, new = batches.article_id(old), edits.get(old)
        report.withdrawn.append(id_)
        if not batches.has_stranded_answers(old):
            continue
        is_same_claim = new and _same_claim(batches.content(old), batches.content(new))
        if new and is_same_claim and batches.move_answers(old, new):
            report.note("text was edited, and keeps the label that a person gave it", id_)
        else:
            report.note("withdrawn, and a person's label is kept for if it comes back", id_)


def _same_claim(old: str, new: str) -> bool:
    """Whether an edit brings no new number and changes no negation, as with a redaction."""
    old, new = (mask_contacts(normalize(text).lower())[0].replace("_", " ") for text in (old, new))
    no_new_number = set(_NUMBER.findall(new)) <= set(_NUMBER.findall(old))
    return no_new_number and Counter(_NEGATION.findall(old)) == Counter(_NEGATION.findall(new))
