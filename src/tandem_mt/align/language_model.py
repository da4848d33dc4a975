"""A trigram language model that scores whole arrays of words at once."""

import numpy as np

from tandem_mt.align.words import WordCorpus

MAX_WORDS = 3000
DISCOUNT = 0.85


class TrigramModel:
    """Interpolated Kneser-Ney over the most frequent words. All rarer words, and unknown ones, count as one."""

    def __init__(self, corpus: WordCorpus) -> None:
        self.rare = min(MAX_WORDS, int((corpus.counts > 1).sum()))
        self.boundary = self.rare + 1
        self._size = size = self.rare + 2
        text = np.insert(np.minimum(corpus.ids, self.rare), np.repeat(corpus.starts, 2), self.boundary).astype(np.int64)
        self.unigrams = np.log((np.bincount(text, minlength=size) + 1) / len(text)).astype(np.float32)
        trigrams, counts = np.unique((text[:-2] * size + text[1:-1]) * size + text[2:], return_counts=True)

        bigrams = np.bincount(trigrams % size**2, minlength=size**2).astype(np.float32).reshape(size, size)
        totals = bigrams.sum(axis=1, keepdims=True) + 1
        kept = np.maximum(bigrams - DISCOUNT, 0) / totals
        novelty = (bigrams > 0).sum(axis=0, dtype=np.float32) + 1
        self._bigrams = (kept + (1 - kept.sum(axis=1, keepdims=True)) * (novelty / novelty.sum())).ravel()

        histories, history_of = np.unique(trigrams // size, return_inverse=True)
        kept = (counts - DISCOUNT) / np.bincount(history_of, counts)[history_of]
        self._left_over = np.ones(size**2, np.float32)
        self._left_over[histories] -= np.bincount(history_of, kept)

        # A hash table with no probing: where two trigrams want one slot, the rarer falls back on its bigram.
        self._slot_bits = (4 * len(trigrams)).bit_length() + 1
        order = np.argsort(-counts, kind="stable")
        slots, winners = np.unique(self._slots(trigrams[order]), return_index=True)
        self._trigrams = np.zeros(1 << self._slot_bits, np.int64)
        self._kept = np.zeros(1 << self._slot_bits, np.float32)
        self._trigrams[slots], self._kept[slots] = trigrams[order[winners]], kept[order[winners]]

    def score(self, phrases: np.ndarray) -> np.ndarray:
        """The log-probability of each phrase (... × words) given its first two words."""
        pairs = phrases[..., :-1] * self._size + phrases[..., 1:]
        trigrams = pairs[..., :-1] * self._size + phrases[..., 2:]
        slots = self._slots(trigrams)
        seen = np.where(self._trigrams[slots] == trigrams, self._kept[slots], 0)
        chances = seen + self._left_over[pairs[..., :-1]] * self._bigrams[pairs[..., 1:]]
        # After a boundary comes the next sentence, which must have no say in this one.
        counted = (phrases[..., 1:-1] != self.boundary) | (phrases[..., :-2] == self.boundary)
        return (np.log(chances) * counted).sum(axis=-1)

    def _slots(self, trigrams: np.ndarray) -> np.ndarray:
        return ((trigrams.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)) >> (64 - self._slot_bits)).view(np.int64)
