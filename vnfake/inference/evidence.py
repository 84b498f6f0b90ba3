"""Why an article got its neighbours and its score."""

import numpy as np
import scipy.sparse as sp

from vnfake.inference.verdict import Phrase, WordPair
from vnfake.text import style
from vnfake.text.lexicon import Lexicon
from vnfake.wmd.transport import ground_costs, optimal_plan

PAIRS_OF_EACH_KIND = 4
FLOWS_CONSIDERED = 64
UNRELATED = np.sqrt(2)  # the distance between unit vectors at a right angle
PHRASES_EACH_WAY = 4
PHRASE_LENGTH = 3


def word_pairs(lexicon: Lexicon, article: sp.csr_matrix, other: sp.csr_matrix) -> list[WordPair]:
    """The flows of the optimal plan that save the most: shared words, then different ones."""
    costs = ground_costs(lexicon.unit_vectors, article.indices, other.indices)
    flow, _ = optimal_plan(article.data, other.data, costs)
    rows, columns = np.nonzero(flow)
    saving = flow[rows, columns] * (UNRELATED - costs[rows, columns])
    best = np.argsort(-saving, kind="stable")[:FLOWS_CONSIDERED]
    pairs = [
        WordPair(
            word=lexicon.words[article.indices[i]].replace("_", " "),
            match=lexicon.words[other.indices[j]].replace("_", " "),
            mass=round(float(flow[i, j]), 4),
            distance=round(float(costs[i, j]), 4),
        )
        for i, j in zip(rows[best], columns[best], strict=True)
    ]
    same = [pair for pair in pairs if pair.word == pair.match]
    different = [pair for pair in pairs if pair.word != pair.match]
    return same[:PAIRS_OF_EACH_KIND] + different[:PAIRS_OF_EACH_KIND]


def phrases(text: str, influences: np.ndarray) -> list[Phrase]:
    """The runs of syllables that pushed the score most each way, given each token's log-odds."""
    spans = style.spans(text)
    tokens = [text[start:end] for start, end in spans]
    runs = [
        (float(influences[start:end].sum()), start, end)
        for start in range(len(tokens))
        for end in range(start + 1, min(start + PHRASE_LENGTH, len(tokens)) + 1)
        if all(token.isalnum() for token in tokens[start:end])
    ]
    found: list[Phrase] = []
    used: set[int] = set()
    for sign in (1, -1):
        chosen: dict[str, Phrase] = {}
        for weight, start, end in sorted(runs, key=lambda run: -sign * run[0]):
            if sign * weight <= 0 or len(chosen) == PHRASES_EACH_WAY:
                break
            if used.isdisjoint(range(start, end)):
                used.update(range(start, end))
                shown = text[spans[start][0] : spans[end - 1][1]]
                chosen.setdefault(shown.lower(), Phrase(shown, round(weight, 3)))
        found += chosen.values()
    return found
