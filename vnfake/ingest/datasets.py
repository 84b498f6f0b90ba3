"""The public data sets that vnfake knows, as listed in ``corpus/datasets.toml``."""

import tomllib
from functools import cache
from typing import Any

from vnfake.ingest.tables import Table
from vnfake.resources import bundled
from vnfake.store import Terms


@cache
def known_datasets() -> dict[str, dict[str, Any]]:
    """The entry of each listed set, by its name."""
    return tomllib.loads((bundled("corpus") / "datasets.toml").read_text(encoding="utf-8"))


def dataset_terms(name: str) -> Terms:
    """The licence and citation of a listed set."""
    entry = known_datasets()[name]
    return Terms(license=entry["license"], citation=entry["citation"], shareable=entry["shareable"])


def recognise(table: Table) -> str | None:
    """The listed set that a table belongs to, by its file name or its tell-tale columns."""
    for name, entry in known_datasets().items():
        by_columns = "columns" in entry and all(map(table.find, entry["columns"]))
        if by_columns or table.name.split(".")[0] in entry.get("files", ()):
            return name
    return None


def fake_values(name: str) -> tuple[str, ...]:
    """The values of a listed set's label column that mean fake."""
    return tuple(known_datasets()[name].get("fake_values", ()))
