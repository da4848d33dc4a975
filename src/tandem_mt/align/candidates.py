"""The few lines of the other file that could translate each line, found through an index of words."""

import numpy as np
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from tandem_mt.align.word_alignment import Lines

POSTINGS = 3_000  # Index entries that one line may visit. The bound keeps the search linear in the number of lines.
RETRIEVED = 20  # Lines that the index returns for each line,
KEPT = 5  # and those of them that are left after comparing all their words.
MIN_TRANSLATION_SHARE = 0.05
LENGTH_PENALTY = 0.3
BLOCK = 20_000


def find_candidates(first: Lines, second: Lines, links: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Indices into `first` and `second` of the pairs worth aligning. `links` counts links between their words."""
    first_bags, second_bags = first.bags(), second.bags()
    first_own, second_translated = _vectors(first_bags, second_bags, links.T.tocsr())
    second_own, first_translated = _vectors(second_bags, first_bags, links)
    forward, backward = _search(first_translated, second_own), _search(second_translated, first_own)
    rows, columns = (forward + backward.T).nonzero()
    similarity = _dots(first_translated, second_own, rows, columns) + _dots(first_own, second_translated, rows, columns)
    similarity -= LENGTH_PENALTY * np.abs(_log_lengths(first)[rows] - _log_lengths(second)[columns])
    kept = np.minimum(ranks(rows, similarity), ranks(columns, similarity)) < KEPT
    return rows[kept], columns[kept]


def ranks(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each value's rank within its group, 0 for the largest."""
    order = np.argsort(groups - values / (2 * np.abs(values).max(initial=0) + 1.0).astype(np.float64))
    sizes = np.bincount(groups)
    result = np.empty(len(order), np.int32)
    result[order] = np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return result


def _vectors(
    own: sparse.csr_array, foreign: sparse.csr_array, links: sparse.csr_array
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Unit vectors over one language's words, rare ones weighing most: for its own lines, and for the foreign ones."""
    translations = sparse.diags_array(1 / (links.sum(axis=1) + 0.5)) @ links
    translations = translations.multiply(translations > MIN_TRANSLATION_SHARE)
    rarity = sparse.diags_array(np.log((own.shape[0] + 2) / (own.sum(axis=0) + 1)) ** 0.75)
    return _unit_rows(own @ rarity), _unit_rows((foreign @ translations).minimum(1).sqrt() @ rarity)


def _unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    norms = np.sqrt(matrix.power(2).sum(axis=1))
    return (sparse.diags_array(1 / (norms + 1e-9)) @ matrix).astype(np.float32).sorted_indices()


def _search(queries: sparse.csr_array, documents: sparse.csr_array) -> sparse.csr_matrix:
    """Queries × documents, holding the best matches on each query's most telling words."""
    index = documents.T.tocsr()
    cost = np.diff(index.indptr)[queries.indices]
    query = np.repeat(np.arange(queries.shape[0]), np.diff(queries.indptr))
    order = np.argsort(query - queries.data.astype(np.float64) ** 2 / (cost + 2))
    spent = np.concatenate([[0], np.cumsum(cost[order])])
    telling = order[spent[1:] - spent[queries.indptr[query]] <= POSTINGS]
    pruned = sparse.csr_matrix((queries.data[telling], (query[telling], queries.indices[telling])), queries.shape)
    return sp_matmul_topn(pruned, sparse.csr_matrix(index), top_n=RETRIEVED)


def _dots(left: sparse.csr_array, right: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    dots = np.zeros(len(rows))
    for start in range(0, len(rows), BLOCK):
        block = slice(start, start + BLOCK)
        dots[block] = left[rows[block]].multiply(right[columns[block]]).sum(axis=1)
    return dots


def _log_lengths(lines: Lines) -> np.ndarray:
    """Relative to the usual length in the language."""
    return np.log1p(lines.lengths) - np.log1p(lines.corpus.lengths).mean()
