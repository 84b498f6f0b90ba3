"""What a release holds, whatever its format: one record for each article, and the graph."""

import json
import logging
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from vnfake.errors import VnfakeError
from vnfake.graph.graph import Graph, load_graph
from vnfake.graph.state import graph_state
from vnfake.ingest.near_copies import near_copy_groups
from vnfake.release.privacy import Redactor, columns_named, with_distinct_ids
from vnfake.release.splits import SPLITS, assign_splits
from vnfake.release.words import published_graph
from vnfake.store import Article, Terms, Workspace
from vnfake.store.article import NAME_SEPARATOR, Standing, content_key
from vnfake.store.origins import Origin
from vnfake.store.pseudonyms import Pseudonyms
from vnfake.text.contacts import mask_contacts

FIELDS: dict[str, tuple[type, str]] = {
    "id": (str, "The article's identifier, unique in this release."),
    "title": (str, "Its title, if it has one."),
    "text": (str, "Its body; null where withheld."),
    "url": (str, "Where it was published; null where unknown or where it names a social account."),
    "source": (str, "The site or platform."),
    "published": (str, "When it was published, in ISO 8601."),
    "label": (str, "fake or real, from a check. Never an assumption or a prediction."),
    "assumed_label": (str, "A label taken from the outlet alone, unchecked. Not for testing."),
    "disputed": (bool, "Its sources label it both fake and real, so it has no label."),
    "debunk": (bool, "It is a fact-check. It refutes a story, and so has no label itself."),
    "label_origin": (str, "The imports that gave the label, or the person's pseudonym."),
    "split": (str, f"One of {', '.join(SPLITS)}."),
    "group": (int, "A number that an article shares with its near-copies."),
    "author": (str, "The byline on a news site's page; else null."),
    "category": (str, "Its topic, as the source names it."),
    "segmented": (bool, "The text is word-segmented, with _ between a word's syllables."),
    "imports": (str, "The imports in which it was found. Their terms apply to it."),
    "shareable": (bool, "False if it was crawled, or is from a set with no licence to share it."),
    "text_withheld": (bool, "Its text and metadata are left out, because it is not shareable."),
    "content_hash": (str, "A hash of title and body that exact copies share."),
    "metadata": (str, "The imported columns that the publisher chose to keep, as a JSON object."),
}

_NAME_PART = re.compile(r"[^_.-]+")

Record = dict[str, Any]  # an article's ``FIELDS``
log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Disclosure:
    """What the user asked to publish, beyond the default. ``export`` explains each."""

    with_text: bool
    keep_columns: Sequence[str]
    keep_contacts: bool
    keep_names: bool


@dataclass(frozen=True, kw_only=True)
class Contents:
    """``records`` are in the order of the graph's nodes. ``imports`` counts each set's articles.

    ``moved`` counts articles taken off their data set's own side to stay with a near-copy.
    """

    records: list[Record]
    imports: dict[Terms, int]
    graph: Graph | None
    moved: int
    masked: int
    kept_columns: list[str]
    left_out_columns: list[str]


def gather(workspace: Workspace, asked: Disclosure) -> Contents:
    """Read the corpus and its graph, and take out all that is not to be published."""
    with workspace.corpus() as corpus, corpus.snapshot():
        stored, by_id = list(corpus.articles()), corpus.origins()
    origins = [by_id[article.id] for article in stored]
    kept_columns = columns_named(asked.keep_columns, stored)
    redactor = Redactor(kept_columns, keep_contacts=asked.keep_contacts)
    published = [origin.shareable or asked.with_text for origin in origins]
    shown = with_distinct_ids(
        [
            redactor.redact(article, origin, with_body=with_body)
            for article, origin, with_body in zip(stored, origins, published, strict=True)
        ]
    )
    texts = [a.content if with_body else "" for a, with_body in zip(shown, published, strict=True)]
    keys = [
        content_key(text) if text and text != article.content else origin.key
        for text, article, origin in zip(texts, stored, origins, strict=True)
    ]
    groups = _joined_by_key(near_copy_groups(workspace, stored), keys)
    splits = assign_splits(stored, groups)

    sizes = Counter(terms for origin in origins for terms in origin.terms)
    shown_name: Callable[[str], str] = str if asked.keep_contacts else _without_contacts
    names = _distinct_names(list(sizes), shown_name)
    pseudonyms = None if asked.keep_names else Pseudonyms(workspace)
    numbers: dict[int, int] = {}  # in order of appearance, since the groups' own follow the texts
    records = [
        _record(article, origin, with_body)
        | {
            "label_origin": _label_origin(origin, pseudonyms, shown_name),
            "split": split,
            "group": numbers.setdefault(group, len(numbers)),
            "imports": NAME_SEPARATOR.join(names[terms] for terms in origin.terms),
            "content_hash": key,
        }
        for article, origin, with_body, split, group, key in zip(
            shown, origins, published, splits, groups.tolist(), keys, strict=True
        )
    ]
    graph = _fresh_graph(workspace, stored)
    return Contents(
        records=records,
        imports={replace(terms, name=names[terms]): size for terms, size in sizes.items()},
        graph=graph and published_graph(graph, [article.content for article in stored], texts),
        moved=sum(
            bool(article.split and article.checked_label) and article.split != split
            for article, split in zip(stored, splits, strict=True)
        ),
        masked=redactor.contacts,
        kept_columns=sorted(kept_columns),
        left_out_columns=sorted(redactor.left_out),
    )


def _record(article: Article, origin: Origin, with_body: bool) -> Record:
    metadata = json.dumps(article.metadata, ensure_ascii=False, sort_keys=True)
    return dict.fromkeys(FIELDS) | {
        "id": article.id,
        "title": article.title or None,
        "text": article.text if with_body else None,
        "url": article.url,
        "source": article.source,
        "published": article.published,
        "label": article.checked_label,
        "assumed_label": article.label if article.assumed else None,
        "disputed": article.disputed,
        "debunk": article.debunk,
        "author": article.author,
        "category": article.category,
        "segmented": article.segmented,
        "shareable": origin.shareable,
        "text_withheld": not with_body,
        "metadata": metadata if article.metadata else None,
    }


def standing(row: Record) -> Standing:
    """The record's checked label, or why there is none."""
    if row["debunk"] or row["disputed"]:
        return "debunk" if row["debunk"] else "disputed"
    return row["label"] or ("assumed" if row["assumed_label"] else "unlabelled")


def _without_contacts(name: str) -> str:
    """An import's name, masked. It is a file's, in which ``_`` and ``.`` part the words."""
    return _NAME_PART.sub(lambda part: mask_contacts(part[0])[0], mask_contacts(name)[0])


def _label_origin(
    origin: Origin, pseudonyms: Pseudonyms | None, shown_name: Callable[[str], str]
) -> str | None:
    def shown(name: str) -> str:
        if name not in origin.people:
            return shown_name(name)
        return pseudonyms.of(name, "labeller") if pseudonyms else name

    return NAME_SEPARATOR.join(map(shown, origin.labelled_by)) or None


def _distinct_names(sets: list[Terms], shown_name: Callable[[str], str]) -> dict[Terms, str]:
    """A name for each set. Two of one name differ in their terms, so the later gets a number."""
    seen: Counter[str] = Counter()
    names = {}
    for terms in sets:
        name = shown_name(terms.name)
        seen[name] += 1
        names[terms] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return names


def _joined_by_key(groups: np.ndarray, keys: list[str]) -> np.ndarray:
    """Join the groups of texts that masking made equal, which no split may divide either."""
    first: dict[str, int] = {}
    twins = [first.setdefault(key, group) for key, group in zip(keys, groups, strict=True)]
    links = coo_matrix((np.ones(len(groups)), (groups, twins)), shape=(len(groups),) * 2)
    return connected_components(links, directed=False)[1][groups]


def _fresh_graph(workspace: Workspace, articles: list[Article]) -> Graph | None:
    state = graph_state(workspace)
    if state != "fresh":
        if state != "missing":
            log.warning(
                "The graph is %s, so it is left out. `vnfake build-graph` renews it.", state
            )
        return None
    graph = load_graph(workspace)
    if graph.ids != [article.id for article in articles]:
        raise VnfakeError("The corpus changed while it was being exported. Export it again.")
    return graph
