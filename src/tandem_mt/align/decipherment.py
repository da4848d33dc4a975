"""Treating each language as a cipher of the other (after Dou and Knight, 2013).

Matching by context says which words are alike. This says how often each stands for which, so that the word pairs of
one corpus, put through the table, best explain those of the other. Several words may then share a translation, as
German's many articles must, and a word that is already explained attracts no more.
"""

import numpy as np
from scipy import sparse

from tandem_mt.align.contexts import Contexts

CANDIDATES = 8
FUNCTION_WORDS = 100
"""Any of the commonest words may stand for any other, since contexts match them worst."""
ROUNDS = 6
TEMPERATURE = 0.05
SWAPPED_SHARE = 0.3
"""How often two words are taken to come in the other order in the other language."""
UNEXPLAINED_SHARE = 0.1
PRIOR_POWER = 0.3
PRIOR_FADES_AT = 100


def decipher(first: Contexts, second: Contexts, scores: np.ndarray) -> sparse.coo_matrix:
    """The share of all text in which a word of `first` and a word of `second` stand for each other."""
    rows, columns = _candidates(scores)
    prior = np.exp(scores[rows, columns].astype(np.float64) / TEMPERATURE)
    joint = prior * np.minimum(first.frequencies[rows], second.frequencies[columns])
    # A rare word has too few neighbours to go by, so the matching keeps its say there.
    counts = np.minimum(first.counts[rows], second.counts[columns])
    pull = prior ** (PRIOR_POWER * PRIOR_FADES_AT / (PRIOR_FADES_AT + counts))
    for _ in range(ROUNDS):
        forward = _expected_links(first, second, joint, rows, columns)
        backward = _expected_links(second, first, joint, columns, rows)
        joint = np.sqrt(forward * backward) * pull + 1e-15
    return sparse.coo_matrix((joint, (rows, columns)), scores.shape)


def _candidates(scores: np.ndarray) -> tuple[np.ndarray, ...]:
    chosen = np.zeros(scores.shape, bool)
    for side, marks in (scores, chosen), (scores.T, chosen.T):
        count = min(CANDIDATES, side.shape[1])
        for row, mark in zip(side, marks, strict=True):
            mark[np.argpartition(row, -count)[-count:]] = True
    chosen[:FUNCTION_WORDS, :FUNCTION_WORDS] = True
    return np.nonzero(chosen)


def _expected_links(
    cipher: Contexts, plain: Contexts, joint: np.ndarray, cipher_words: np.ndarray, plain_words: np.ndarray
) -> np.ndarray:
    """The E step for P(f, g) = Σ P(d, e) t(f | d) t(g | e): each link's share in explaining the cipher's word pairs."""
    chances = (joint / np.bincount(plain_words, joint)[plain_words]).astype(np.float32)
    channel = sparse.csr_matrix((chances, (cipher_words, plain_words)), (cipher.size, plain.size))
    pairs = ((1 - SWAPPED_SHARE) * plain.after + SWAPPED_SHARE * plain.after.T) / max(plain.after.sum(), 1)
    seen = cipher.after.tocoo()

    def half_enciphered(pairs: sparse.csr_matrix) -> np.ndarray:
        """P(f, e) as e × f, with a share of pairs that meet by chance."""
        smoothed = np.outer(plain.frequencies, UNEXPLAINED_SHARE * plain.frequencies)
        met = pairs.tocoo()
        smoothed[met.row, met.col] += met.data
        return np.ascontiguousarray((channel @ smoothed).T)

    left_known = half_enciphered(pairs)
    expected = (channel @ left_known)[seen.col, seen.row]
    surprise = sparse.csr_matrix((seen.data / (expected + 1e-12), (seen.row, seen.col)), seen.shape)
    as_right = _dots(surprise.T.tocsr(), left_known, cipher_words, plain_words)
    del left_known  # These dense tables set the peak of memory.
    as_left = _dots(surprise, half_enciphered(pairs.T), cipher_words, plain_words)
    links = chances * (as_left + as_right).astype(np.float64)
    return links / max(links.sum(), 1e-12)


def _dots(thin: sparse.csr_matrix, dense: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """`(thin @ dense.T)[rows, columns]`, without the many cells that are not wanted."""
    dots, order = np.zeros(len(rows), np.float32), np.argsort(rows, kind="stable")
    for row, wanted in enumerate(np.split(order, np.cumsum(np.bincount(rows))[:-1])):
        entries = slice(*thin.indptr[row : row + 2])
        dots[wanted] = dense[np.ix_(columns[wanted], thin.indices[entries])] @ thin.data[entries]
    return dots
