"""Words cut down to crude stems, so that the forms of a word and the compounds that hold it are counted together."""

import math

import numpy as np
from scipy import sparse

from tandem_mt.align.spelling import MAX_COMPOUND
from tandem_mt.align.word_alignment import ranges
from tandem_mt.align.words import WordCorpus

STEM_LETTERS = 5
MIN_PART = 3  # Letters in either part of a compound.


class StemCorpus(WordCorpus):
    """The same sentences, with stems for words."""

    def __init__(self, corpus: WordCorpus) -> None:
        counts = dict(zip(corpus.words, corpus.counts.tolist(), strict=True))
        self.sentences = corpus.sentences
        self.index = {}
        stems = [[self.index.setdefault(stem, len(self.index)) for stem in _stems(w, counts)] for w in corpus.words]
        sizes = np.array([len(ids) for ids in stems], np.int64)
        flat = np.array([i for ids in stems for i in ids], np.int32)
        offsets = np.concatenate([[0], np.cumsum(sizes)])
        self.words = list(self.index)
        self.ids = flat[ranges(offsets[corpus.ids], sizes[corpus.ids])]
        self.counts = np.bincount(self.ids, minlength=len(self.words))
        self.starts = np.concatenate([[0], np.cumsum(sizes[corpus.ids])])[corpus.starts]
        self.lengths = np.diff(self.starts)
        shares = np.repeat(1 / sizes, sizes).astype(np.float32)
        self.of_words = sparse.csr_array((shares, flat, offsets), shape=(len(corpus.words), len(self.words)))


def _stems(word: str, counts: dict[str, int]) -> list[str]:
    if not word.isalpha():
        return [word]
    return [part[:STEM_LETTERS] for part in _split_compound(word, counts)]


def _split_compound(word: str, counts: dict[str, int]) -> list[str]:
    """Two words that are more frequent, by geometric mean, than the word they make up (Koehn and Knight, 2003)."""
    best, best_count = [word], float(counts[word])
    for cut in range(MIN_PART, min(len(word), MAX_COMPOUND) - MIN_PART + 1):
        if tail_count := counts.get(word[cut:]):
            # Up to two letters may join the parts, as in Arbeit-s-platz.
            head = max((word[:end] for end in range(max(cut - 2, MIN_PART), cut + 1)), key=lambda w: counts.get(w, 0))
            count = math.sqrt(counts.get(head, 0) * tail_count)
            if count > best_count:
                best, best_count = [head, word[cut:]], count
    return best
