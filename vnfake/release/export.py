"""Writing a release. It holds no time or path, so the same workspace gives the same bytes."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vnfake import __version__
from vnfake.graph.graph import METRIC, load_graph
from vnfake.ingest.releases import CHECKSUMS, FORMAT
from vnfake.release import graphs, tables
from vnfake.release.card import card
from vnfake.release.contents import SPLITS, Contents, gather
from vnfake.release.croissant import croissant
from vnfake.release.folder import file_names, replacing, require_free
from vnfake.store import Workspace
from vnfake.store.artefact import MANIFEST

# For each format, the writer of its articles and that of its graph.
WRITERS = {
    "parquet": (tables.write_parquet, graphs.write_parquet),
    "jsonl": (tables.write_jsonl, graphs.write_parquet),
    "csv": (tables.write_csv, graphs.write_parquet),
    "xlsx": (tables.write_xlsx, graphs.write_parquet),
    "txt": (tables.write_txt, graphs.write_parquet),
    "pyg": (tables.write_jsonl, graphs.write_pyg),
    "graphml": (tables.write_jsonl, graphs.write_graphml),
}


@dataclass(frozen=True)
class Release:
    """``restricted`` articles have no licence to be shared; ``withheld`` of them lack their text.

    ``restorable`` counts the withheld ones that have an address to be crawled from.
    """

    path: Path
    format: str
    articles: int
    splits: dict[str, int]
    moved: int
    restricted: int
    withheld: int
    restorable: int
    graph: dict[str, Any] | None


def export(
    workspace: Workspace,
    out: str | Path,
    format: str = "parquet",
    *,
    with_text: bool = False,
    name: str = "vnfake-corpus",
    version: str = "1.0.0",
) -> Release:
    """Write the corpus to the folder ``out``, with its graph if that is up to date."""
    out = Path(out)
    require_free(out)
    write_rows, write_graph = WRITERS[format]
    if write_graph is not graphs.write_parquet:
        load_graph(workspace)  # these formats are the graph, so its absence is an error
    contents = gather(workspace, name, version, with_text)
    urls = [row["url"] for row in contents.rows if row["text_withheld"] and row["url"]]

    with replacing(out) as draft:
        about = _manifest(contents, format, write_rows(draft, contents.rows))
        if contents.graph:
            write_graph(draft, contents.graph, contents.rows)
        if urls:
            (draft / "urls.txt").write_bytes("".join(f"{url}\n" for url in urls).encode())
        if format == "parquet":
            _write_json(draft / "croissant.json", croissant(draft, about))
        _write_json(draft / MANIFEST, about)
        readme = card(contents, about, [*file_names(draft), CHECKSUMS])
        (draft / "README.md").write_bytes(readme.encode())
    shown = ("format", "articles", "splits", "restricted", "withheld", "graph")
    return Release(out, moved=contents.moved, restorable=len(urls), **{n: about[n] for n in shown})


def _manifest(contents: Contents, format: str, written: list[str]) -> dict[str, Any]:
    rows, graph = contents.rows, contents.graph
    splits = Counter(row["split"] for row in rows)
    labels = Counter(
        row["label"]
        or ("assumed" if row["assumed_label"] else "disputed" if row["disputed"] else "unlabelled")
        for row in rows
    )
    return {
        "vnfake_release": FORMAT,
        "vnfake": __version__,
        "name": contents.name,
        "version": contents.version,
        "format": format,
        "tables": written,
        "articles": len(rows),
        "labels": {n: labels[n] for n in ("fake", "real", "assumed", "disputed", "unlabelled")},
        "splits": {split: splits[split] for split in SPLITS if splits[split]},
        "restricted": sum(not row["shareable"] for row in rows),
        "withheld": sum(row["text_withheld"] for row in rows),
        "imports": [
            {"name": one.name, "articles": size, "license": one.license, "citation": one.citation}
            for one, size in contents.imports.items()
            if size
        ],
        "graph": graph
        and {
            "k": graph.k,
            "metric": METRIC,
            "weights": graph.settings.weights,
            "exact": graph.settings.exact,
        },
    }


def _write_json(path: Path, value: Any) -> None:
    path.write_bytes(json.dumps(value, ensure_ascii=False, indent=2).encode() + b"\n")
