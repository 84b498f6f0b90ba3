"""Altered copies of labelled articles, from which a model learns to read text as it is forwarded.

People retype a story without diacritics, or pass on one line of it. Neither changes its label.
"""

from dataclasses import replace

import numpy as np

from vnfake.models.nodes import Nodes
from vnfake.text.language import without_diacritics
from vnfake.text.segment import unsegment, words

MOST_ORIGINALS = 1500
CROP_WORDS = (10, 100)  # the fewest and the most words in a crop
COPY_WEIGHT = 0.25  # of the weight of its original


def altered_copies(nodes: Nodes, rows: np.ndarray, seed: int) -> tuple[Nodes, np.ndarray]:
    """Make a copy of each article without its diacritics, and a crop of each long one.

    Parameters
    ----------
    nodes : Nodes
    rows : ndarray of shape (n_rows,)
        The nodes to copy. Of very many, a sample is copied.
    seed : int

    Returns
    -------
    copies : Nodes
        They keep their originals' columns, and have no neighbours and no encoder vectors.
    originals : ndarray of shape (n_copies,)
        The row that each was made from.
    """
    rng = np.random.default_rng(seed)
    texts, segmented, originals = [], [], []
    for row in rng.permutation(rows)[:MOST_ORIGINALS].tolist():
        text, in_words = nodes.texts[row], nodes.segmented[row]
        altered = [(without_diacritics(text), without_diacritics(in_words))]
        if "\n" in text:
            altered.append((" ".join(text.split()), in_words))
        if crop := _crop(in_words, rng):
            altered.append((unsegment(crop), crop))
        texts += [text for text, _ in altered]
        segmented += [in_words for _, in_words in altered]
        originals += [row] * len(altered)

    count, encoded, metadata = len(texts), nodes.encoded, nodes.metadata
    copies = replace(
        nodes,
        texts=texts,
        segmented=segmented,
        counts=nodes.lexicon.count(map(words, segmented)),
        indices=np.empty((count, 0), np.int64),
        distances=np.empty((count, 0)),
        encoded=None if encoded is None else np.full((count, encoded.shape[1]), np.nan, np.float32),
        metadata=None if metadata is None else [metadata[row] for row in originals],
    )
    return copies, np.array(originals)


def _crop(segmented: str, rng: np.random.Generator) -> str:
    """Some words from the start of a sentence on, or nothing if they would be most of the text."""
    tokens = segmented.split()
    length = int(np.exp(rng.uniform(*np.log(CROP_WORDS))))
    if len(tokens) < 2 * length:
        return ""
    start = rng.choice([n for n in range(len(tokens) - length) if not n or tokens[n - 1] in ".!?"])
    return " ".join(tokens[start : start + length])
