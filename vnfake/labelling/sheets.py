"""The answers in a spreadsheet.

A spreadsheet turns the id 007 into 7, which may be another article's. So each row also has a
``key``: a letter, then the article's content hash. Where a row has one, the key decides.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from vnfake.errors import VnfakeError
from vnfake.ingest.columns import roles, usual_names
from vnfake.ingest.label_values import MISSING, UNDECIDED, WORDS, value_key
from vnfake.ingest.options import ImportOptions
from vnfake.ingest.tables import cell_text, read_tables
from vnfake.labelling.recording import enter
from vnfake.store import LABELS, Label, Workspace
from vnfake.store.answers import Answer

KEY_PREFIX = "k"

_PERSON = ("by", "labelled_by", "labeled_by", "người gán nhãn")


@dataclass(frozen=True)
class SheetReport:
    """``changed`` names the recorded articles that had the other checked label before."""

    recorded: list[Answer]
    changed: list[str]
    repeated: int
    unanswered: int


def read_sheet(workspace: Workspace, path: Path, *, by: str | None = None) -> SheetReport:
    """Record a table's answers: all of them, or none if any row is at fault.

    It needs a label column, and an id or key column; every sheet that has them is read. A ``by``
    cell names the row's person.
    """
    cells = list(_rows(path))
    with workspace.corpus() as corpus, corpus.transaction():
        rows = list(_answers(cells, corpus.keys()))
        before = corpus.standings()
        entered = [enter(corpus, id_, label, name or by) for id_, label, name in filter(None, rows)]
    recorded = [answer for answer, new in entered if new]
    return SheetReport(
        recorded=recorded,
        changed=[a.id for a in recorded if before[a.id] in LABELS and before[a.id] != a.label],
        repeated=len(entered) - len(recorded),
        unanswered=rows.count(None),
    )


def _rows(path: Path) -> Iterator[list[str]]:
    """Each row's place, then its id, key, label and person as typed."""
    tables = read_tables(path, (*usual_names("id"), *usual_names("label"), "key"))
    usable = False
    for table in tables:
        found = roles(table, ImportOptions())
        id_, label = (next(iter(found[role]), None) for role in ("id", "label"))
        key = table.find("key")
        if label and (id_ or key):
            usable, columns = True, (id_, key, label, table.find(*_PERSON))
            for line, cells in table.rows():
                yield [table.place(line), *(cell_text(cells.get(c or "")) for c in columns)]
    if not usable:
        raise VnfakeError(
            f"{path} needs the columns id and label, and has: "
            f"{', '.join(tables[0].columns[:12]) or 'none'}. Start from `vnfake label --to FILE`."
        )


def _answers(
    rows: list[list[str]], keys: Mapping[str, str]
) -> Iterator[tuple[str, Label, str] | None]:
    """Each row's id, label and person, or None where it has no answer."""
    by_key = {KEY_PREFIX + key: id_ for id_, key in keys.items()}
    given: dict[str, tuple[Label, str]] = {}
    faults = []
    for place, typed, key, word, name in rows:
        id_ = by_key.get(key.lower()) if key else typed
        label = WORDS.get(value_key(word))
        fault = None
        if value_key(word) in MISSING | UNDECIDED:
            yield None
        elif label is None:
            fault = f"{word[:40]!r} is not a label; write fake or real (giả or thật)"
        elif id_ is None or id_ not in keys:
            fault = f"no article has the {'key' if key else 'id'} {(key or typed)[:40]!r}"
        elif given.setdefault(id_, (label, place))[0] != label:
            fault = f"{given[id_][1]} gives {id_} the other label"
        else:
            yield id_, label, name
        if fault:
            faults.append(f"  {place}: {fault}")
    if faults:
        more = [f"  and {len(faults) - 20:,} more"] * (len(faults) > 20)
        lead = "Nothing was recorded. Mend these rows, and read the file again:"
        raise VnfakeError("\n".join([lead, *faults[:20], *more]))
