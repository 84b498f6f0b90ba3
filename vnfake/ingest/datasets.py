"""The public data sets that vnfake knows, as listed in ``corpus/datasets.toml``."""

import tomllib
from functools import cache
from typing import Any

from vnfake.resources import bundled
from vnfake.store import Provenance


@cache
def known_datasets() -> dict[str, dict[str, Any]]:
    return tomllib.loads((bundled("corpus") / "datasets.toml").read_text(encoding="utf-8"))


def dataset_provenance(name: str) -> Provenance:
    entry = known_datasets()[name]
    return Provenance(
        key=name,
        name=name,
        license=entry["license"],
        citation=entry["citation"],
        shareable=entry["shareable"],
    )
