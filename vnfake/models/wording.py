"""Texts split into tokens once, and the n-grams and measures that the views take from them.

All that depends on a single token is worked out once for each distinct one.
"""

import re
from array import array
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import scipy.sparse as sp

from vnfake.text import ngrams, style
from vnfake.text.folding import fold
from vnfake.text.lexicon import Tokens

SYLLABLE_GRAM, CHARACTER_GRAM, SHAPE_GRAM = 2, 2, 4  # the longest n-gram of each kind
ROWS_AT_ONCE = 1000

_DIGIT = re.compile(r"\d")


class Wording:
    """The wording of many texts. Each method takes ``rows``: the numbers of some of them.

    Parameters
    ----------
    texts : sequence of str
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts, self._tokens = texts, _tokenized(texts)
        words = self._tokens.words
        self._lower = ngrams.word_symbols(map(str.lower, words))
        self._shapes = ngrams.word_symbols(map(style.shape, words))
        self._folds = Tokens.of(map(folded_token, words))
        self._folded = ngrams.word_symbols(self._folds.words)
        traits, measures = style.traits(words), []
        for rows in batches(np.arange(len(texts))):
            counts = self._tokens.rows(rows).counts()
            measures.append(style.measure([texts[row] for row in rows], counts, traits))
        self._style = np.vstack(measures)

    def syllables(self, rows: np.ndarray) -> sp.csr_matrix:
        """Return the n-grams of lower-case tokens, as ``ngrams.present`` gives them."""
        symbols = ngrams.token_symbols(self._tokens.rows(rows), self._lower)
        return ngrams.present(symbols, SYLLABLE_GRAM)

    def folded(self, rows: np.ndarray) -> sp.csr_matrix:
        """Return the n-grams of ``folded_token``s."""
        tokens = self._tokens.rows(rows).replaced(self._folds)
        return ngrams.present(ngrams.token_symbols(tokens, self._folded), SYLLABLE_GRAM)

    def characters(self, rows: np.ndarray) -> sp.csr_matrix:
        """Return the n-grams of characters."""
        symbols = ngrams.character_symbols([self._texts[row] for row in rows])
        return ngrams.present(symbols, CHARACTER_GRAM)

    def shapes(self, rows: np.ndarray) -> sp.csr_matrix:
        """Return the n-grams of token shapes, between marks for the text's start and end."""
        values, starts = ngrams.token_symbols(self._tokens.rows(rows), self._shapes)
        ends = np.column_stack([starts[:-1], starts[1:]]).ravel()
        marked = np.insert(values, ends, np.tile(ngrams.word_symbols("^$"), len(rows)))
        symbols = ngrams.Symbols(marked, starts + 2 * np.arange(len(starts)))
        return ngrams.present(symbols, SHAPE_GRAM)

    def style(self, rows: np.ndarray) -> np.ndarray:
        """Return ``style.measure``, of shape (n_rows, n_measures)."""
        return self._style[rows]


def _tokenized(texts: Sequence[str]) -> Tokens:
    """The texts' ``style.tokens``. None spans a space, so each distinct piece is read once."""
    pieces = Tokens.of(text.split(" ") for text in texts)
    each = Tokens.of(map(style.tokens, pieces.words))
    numbers, starts = array("i"), [0]  # an array that grows in place is never held twice
    for rows in batches(np.arange(len(texts))):
        part = pieces.rows(rows).replaced(each)
        starts += (len(numbers) + part.starts[1:]).tolist()
        numbers.frombytes(part.numbers.tobytes())
    return Tokens(each.words, np.frombuffer(numbers, np.int32), np.array(starts))


def batches(rows: np.ndarray) -> list[np.ndarray]:
    """Cut some rows into parts whose features take little memory.

    Parameters
    ----------
    rows : ndarray of shape (n_rows,)

    Returns
    -------
    list of ndarray
    """
    return [rows[start : start + ROWS_AT_ONCE] for start in range(0, len(rows), ROWS_AT_ONCE)]


@lru_cache(maxsize=2**17)
def folded_token(token: str) -> list[str]:
    """Write a token without diacritics or teencode, which may make it several. Digits become 0.

    Parameters
    ----------
    token : str

    Returns
    -------
    list of str
    """
    return _DIGIT.sub("0", fold(token)).split() or [token]
