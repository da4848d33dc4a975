"""How alike words are spelt."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse


def spelling_similarity(first: Sequence[str], second: Sequence[str]) -> np.ndarray:
    """Dice's coefficient over letter pairs and triples, for every word of `first` with every word of `second`."""
    columns: dict[str, int] = {}
    rows = [[columns.setdefault(gram, len(columns)) for gram in _grams(word)] for word in (*first, *second)]
    sizes = np.array([len(row) for row in rows], np.float32)
    starts = np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
    grams = sparse.csr_matrix((np.ones(starts[-1], np.float32), np.concatenate(rows), starts))
    split = len(first)
    return 2 * (grams[:split] @ grams[split:].T).toarray() / (sizes[:split, None] + sizes[split:])


def _grams(word: str) -> set[str]:
    padded = f" {word} "
    return {padded[i : i + n] for n in (2, 3) for i in range(len(padded) - n + 1)}
