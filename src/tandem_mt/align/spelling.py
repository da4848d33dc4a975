"""What spelling says about words: which are forms of one another, and which are alike across two languages."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations

import numpy as np
from scipy import sparse

from tandem_mt.align.words import UNSPACED_LETTER

MIN_STEM = 3
MAX_ENDING = 3
MAX_COMPOUND = 40
MIN_COGNATE_LIKENESS = 0.5
_SAME_PUNCTUATION = str.maketrans("。、„“”«»’", '.,"""""\'')


def inflections(words: Sequence[str]) -> sparse.csr_matrix:
    """A one for every two words that differ only in a short ending."""
    by_beginning = defaultdict(list)
    for i, word in enumerate(words):
        if len(word) >= MIN_STEM and word[0].isalpha():
            by_beginning[word[:MIN_STEM]].append(i)
    related = sparse.lil_matrix((len(words), len(words)))
    for group in by_beginning.values():
        for i, j in permutations(group, 2):
            longest = max(len(words[i]), len(words[j]))
            stem = max(longest - MAX_ENDING, math.ceil(0.6 * longest))
            if words[i][:stem] == words[j][:stem]:
                related[i, j] = 1
    return related.tocsr()


def known_parts(word: str, known: Mapping[str, int]) -> list[str]:
    """The known word that `word` is a form of, or the two that it is made of, or none. `known` holds their counts."""
    if word in known:
        return [word]
    if not word[0].isalpha() or len(word) > MAX_COMPOUND:
        return []
    if UNSPACED_LETTER.match(word):
        cuts = [[word[:cut], word[cut:]] for cut in range(1, len(word))]
        splits = [[part for part in parts if part in known] for parts in cuts]
        return max(splits, key=lambda parts: len("".join(parts)), default=[])
    if stem := _known_stem(word, known, MIN_STEM + 1):
        return [stem]
    splits = [
        [head, tail]
        for cut in range(MIN_STEM, len(word) - MIN_STEM)
        if (head := _known_stem(word[:cut], known, MIN_STEM)) and (tail := _known_stem(word[cut:], known, MIN_STEM + 1))
    ]
    return max(splits, key=lambda parts: (len("".join(parts)), known[parts[0]] * known[parts[1]]), default=[])


def _known_stem(word: str, known: Mapping[str, int], shortest: int) -> str | None:
    """The longest known word that `word` extends by at most two letters."""
    ends = range(len(word), max(len(word) - 2, shortest) - 1, -1)
    return next((word[:end] for end in ends if word[:end] in known), None)


def letter_grams(
    first: Sequence[str], second: Sequence[str], sizes: tuple[int, ...] = (2, 3)
) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
    """A row of unit length for each word, so that the product of two rows says how alike they are spelt."""
    columns: dict[str, int] = {}
    rows = [[columns.setdefault(gram, len(columns)) for gram in _grams(word, sizes)] for word in (*first, *second)]
    lengths = np.array([len(row) for row in rows])
    values = np.repeat(lengths**-0.5, lengths).astype(np.float32)
    grams = sparse.csr_matrix((values, np.concatenate(rows), np.concatenate([[0], np.cumsum(lengths)])))
    return grams[: len(first)], grams[len(first) :]


def learn_respelling(translations: Iterable[tuple[str, str]]) -> dict[int, str]:
    """A table for `str.translate` from the first language's letters to the second's, which may be another alphabet.

    Some of the translations are names and loan words, in which the same letters keep turning up in the same places.
    """
    pairs = [(a, b) for a, b in translations if min(len(a), len(b)) >= 4 and abs(len(a) - len(b)) <= 2]
    meetings = [
        (ord(x), ord(y), pair, pair * 1000 + i, np.exp(-abs(i - j)))
        for pair, (a, b) in enumerate(pairs)
        for i, x in enumerate(a)
        for j, y in enumerate(b)
        if abs(i - j) <= 2
    ]
    if not meetings:
        return {}
    xs, ys, pair_of, place_of, nearness = map(np.array, zip(*meetings, strict=True))
    (alphabet, xs), (other_alphabet, ys) = (np.unique(letters, return_inverse=True) for letters in (xs, ys))
    counts = np.ones((len(alphabet), len(other_alphabet)))
    for _ in range(8):
        affinity = nearness * (counts / np.sqrt(np.outer(counts.sum(axis=1), counts.sum(axis=0))))[xs, ys]
        likeness = np.bincount(pair_of, affinity) / np.bincount(pair_of, nearness)
        weights = affinity / np.bincount(place_of, affinity)[place_of] * (likeness / likeness.max())[pair_of] ** 2
        counts = sparse.coo_matrix((weights, (xs, ys)), counts.shape).toarray() + 0.01
    return {
        int(letter): chr(other_alphabet[row.argmax()])
        for letter, row in zip(alphabet, counts, strict=True)
        if row.max() > max(1, 0.4 * row.sum())
    }


def _grams(word: str, sizes: tuple[int, ...]) -> list[str]:
    """Accents and the width of punctuation make no difference."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", word) if not "\u0300" <= c <= "\u036f")
    padded = f" {plain.translate(_SAME_PUNCTUATION) or word} "
    return sorted({padded[i : i + size] for size in sizes for i in range(len(padded) - size + 1)})


def cognates(first: Sequence[str], second: Sequence[str]) -> sparse.csr_matrix:
    """The likeness of the words that are each other's closest in spelling, if they are alike at all."""
    grams, other_grams = letter_grams(first, second, sizes=(3,))
    transposed = other_grams.T.tocsr()
    blocks = []
    for start in range(0, len(first), 2000):
        block = grams[start : start + 2000] @ transposed
        block.data[block.data < MIN_COGNATE_LIKENESS] = 0
        block.eliminate_zeros()
        blocks.append(block)
    alike = sparse.vstack(blocks).tocoo()
    row_best, column_best = (alike.max(axis=axis).toarray().ravel() for axis in (1, 0))
    long_enough = np.array([len(word) > 4 and word[0].isalpha() for word in first])
    kept = (alike.data == row_best[alike.row]) & (alike.data == column_best[alike.col]) & long_enough[alike.row]
    return sparse.csr_matrix((alike.data[kept], (alike.row[kept], alike.col[kept])), alike.shape)
