"""The forms of a word, found from the vocabulary alone, so that they can be counted and matched as one.

Matching is nearly one to one. Without this, only one of `rote`, `roter` and `rotem` would get `red`.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy import sparse

from tandem_mt.align.spelling import MAX_COMPOUND, MIN_STEM
from tandem_mt.align.words import WordCorpus

MAX_ENDING = 4
ALTERNATIONS = 40
"""The commonest changes of ending, such as `en` to `t`, are taken for the language's inflections."""
MIN_SIGHTINGS = 5
MAX_FORMS = 60  # A beginning that more words share is no stem.
RARE = 10  # A compound seen less often joins the family of its last part.


class FamilyCorpus(WordCorpus):
    """The same sentences, with the commonest word of its family for each word."""

    def __init__(self, corpus: WordCorpus) -> None:
        heads = _heads(corpus)
        totals = np.bincount(heads, corpus.counts).astype(np.int64)
        order = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
        numbers = np.zeros(len(totals), np.int32)
        numbers[order] = np.arange(len(order))
        self.of_word = numbers[heads]
        self.sentences, self.lengths, self.starts = corpus.sentences, corpus.lengths, corpus.starts
        self.words = [corpus.words[head] for head in order]
        self.index = {word: i for i, word in enumerate(self.words)}
        self.counts, self.ids = totals[order], self.of_word[corpus.ids]
        # Words × families: the root of each word's share, as a table's entries are geometric means of two shares.
        roots = np.sqrt(corpus.counts / self.counts[self.of_word])
        self.members = sparse.csr_matrix((roots, (np.arange(len(heads)), self.of_word)))


def _heads(corpus: WordCorpus) -> np.ndarray:
    """For each word, the id of the commonest word that it is a form of. A commoner word has a lower id."""
    heads = np.arange(len(corpus.words))
    for commoner, rarer in _inflected_pairs(corpus.words):
        heads[rarer] = min(heads[rarer], commoner)
    for i, word in enumerate(corpus.words):
        if heads[i] == i and corpus.counts[i] < RARE and word.isalpha() and len(word) <= MAX_COMPOUND:
            tails = (corpus.index.get(word[cut:], i) for cut in range(MIN_STEM, len(word) - MIN_STEM))
            heads[i] = next((tail for tail in tails if tail < i), i)
        heads[i] = heads[heads[i]]
    return heads


def _inflected_pairs(words: Sequence[str]) -> list[tuple[int, int]]:
    by_stem = defaultdict(list)
    for i, word in enumerate(words):
        for cut in range(max(MIN_STEM, len(word) - MAX_ENDING), len(word) + 1) if word.isalpha() else ():
            by_stem[word[:cut]].append((i, word[cut:]))
    pairs = [
        (i, j, frozenset((ending, other)))
        for forms in by_stem.values()
        if len(forms) < MAX_FORMS
        for (i, ending), (j, other) in combinations(forms, 2)
        if ending[:1] != other[:1]
    ]
    commonest = Counter(alternation for *_, alternation in pairs).most_common(ALTERNATIONS)
    inflections = {alternation for alternation, count in commonest if count >= MIN_SIGHTINGS}
    return [(i, j) for i, j, alternation in pairs if alternation in inflections]
