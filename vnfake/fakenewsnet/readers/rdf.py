"""The knowledge graph that ``export`` writes, read back."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from vnfake.errors import VnfakeError, require_extra
from vnfake.fakenewsnet.items import SIDES, Item, Share
from vnfake.fakenewsnet.readers.assembly import RawData, RawItem
from vnfake.ingest import files
from vnfake.ingest.folders import natural
from vnfake.ingest.label_values import WORDS
from vnfake.store import ImportReport, Terms

SYNTAXES = {".nt": "application/n-triples", ".ttl": "text/turtle"}

_TERM, _PROFILE = "urn:vnfake:term:", "urn:vnfake:profile:"
_DATASET = "urn:vnfake:dataset"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"

Node = dict[str, str]  # from a predicate, less _TERM, to its object


def read(path: Path, report: ImportReport) -> RawData:
    """Read the news, its shares and its terms. A graph that states no terms has unknown ones."""
    nodes: dict[str, Node] = defaultdict(dict)
    for subject, predicate, value in _triples(path):
        nodes[subject][predicate.removeprefix(_TERM)] = value
    used = {predicate for node in nodes.values() for predicate in node}
    profile = sorted((name for name in used if name.startswith(_PROFILE)), key=natural)
    raw_items, address = {}, ""
    try:
        for address, node in nodes.items():
            if node.get(_TYPE) == f"{_TERM}News":
                raw_items[address] = RawItem(_item(node, nodes, profile), f"<{address}>", [])
        for address, node in nodes.items():
            if node.get(_TYPE) != f"{_TERM}Share":
                continue
            if node.get("of") in raw_items:
                raw_items[node["of"]].shares.append(_share(node, nodes, profile, f"<{address}>"))
            else:
                report.skip("share of unknown news, so left out", f"<{address}>")
    except (ValueError, KeyError) as error:
        raise VnfakeError(f"In {path}, <{address}> has a bad or missing value: {error}.") from error
    if not raw_items:
        raise VnfakeError(f"{path} has no <{_TERM}News>. Name a file that `export` wrote.")
    columns = [unquote(name.removeprefix(_PROFILE)) for name in profile]
    return RawData(list(raw_items.values()), columns, _terms(nodes.get(_DATASET)))


def _terms(node: Node | None) -> Terms | None:
    if node is None:
        return None
    return Terms(
        license=node.get("license"),
        citation=node.get("citation"),
        shareable=node.get("shareable") == "true",
    )


def _triples(path: Path) -> Iterator[tuple[str, str, str]]:
    require_extra("rdf", "pyoxigraph")
    import pyoxigraph

    with files.open_bytes(path) as file:
        try:
            for triple in pyoxigraph.parse(file, SYNTAXES[files.plain_name(path).suffix.lower()]):
                yield triple.subject.value, triple.predicate.value, triple.object.value
        except (SyntaxError, AttributeError) as error:
            raise VnfakeError(f"{path} is not valid RDF ({error}). Export it again.") from error


def _item(node: Node, nodes: dict[str, Node], profile: list[str]) -> Item:
    if node.get("split", SIDES[0]) not in SIDES:
        raise ValueError(node["split"])
    title, text, url = (node.get(part, "") for part in ("title", "text", "url"))
    has_profile = any(name in node for name in profile)
    return Item(
        node["id"], title, text, url, _of(nodes, node.get("source"), "name"),
        published=_seconds(node["published"]) if "published" in node else None,
        label=WORDS[node["label"]] if "label" in node else None,
        split=node.get("split"),
        root_profile=tuple(_values(node, profile).tolist()) if has_profile else (),
    )  # fmt: skip


def _share(node: Node, nodes: dict[str, Node], profile: list[str], place: str) -> Share:
    time = _seconds(node["time"]) if "time" in node else np.nan
    parent = _of(nodes, node.get("parent"), "id") or node.get("parent", "")
    user = _of(nodes, node.get("by"), "name")
    return Share(
        node.get("id", ""), time, parent, user, node.get("bio", ""), _values(node, profile), place
    )


def _of(nodes: dict[str, Node], address: str | None, part: str) -> str:
    return nodes.get(address or "", {}).get(part, "")


def _values(node: Node, profile: list[str]) -> np.ndarray:
    return np.array([float(node.get(name, "nan")) for name in profile], np.float32)


def _seconds(moment: str) -> float:
    return datetime.fromisoformat(moment).timestamp()
