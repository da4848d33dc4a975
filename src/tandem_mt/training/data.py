"""The corpus as examples of each kind that a stage can ask for."""

import logging
import random
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from tandem_mt.align.word_by_word import WordByWord
from tandem_mt.align.words import WordCorpus
from tandem_mt.corpus.lines import Pair
from tandem_mt.training.batches import Examples
from tandem_mt.training.corpus import Corpus
from tandem_mt.training.placeholders import text_with_placeholders
from tandem_mt.training.sentences import Sentences
from tandem_mt.vocab.vocabulary import Vocabulary

log = logging.getLogger(__name__)

_WORD_BY_WORD_WINDOW = 15_000


class TrainingData:
    def __init__(self, corpus: Corpus, vocabulary: Vocabulary, max_length: int, placeholders: float, seed: int) -> None:
        self.corpus, self.vocabulary, self._max_length = corpus, vocabulary, max_length
        self.pairs = self._encode_pairs(corpus.pairs + corpus.dictionary + corpus.placeholder_pairs)
        rng = random.Random(seed)
        self._sentences = [text + text_with_placeholders(text, placeholders, rng) for text in corpus.texts]
        self.texts = [Sentences.encode(self._sentences[i], vocabulary, i) for i in (0, 1)]

        # What the data stages find:
        self.table: sparse.csr_matrix | None = None  # first words × second words, of `words`
        self.foothold = 0.0
        self.mined = np.zeros((0, 2), np.int64)  # The places of hidden pairs in `corpus.texts`

    @cached_property
    def words(self) -> tuple[WordCorpus, WordCorpus]:
        """Each language's unpaired sentences, followed by its side of the pairs."""
        first, second = (self.corpus.texts[i] + [pair[i] for pair in self.corpus.pairs] for i in (0, 1))
        return WordCorpus(first), WordCorpus(second)

    def examples(self, kind: str, to: int) -> Examples:
        if kind == "pairs":
            return _paired(self.pairs[1 - to], self.pairs[to], to)
        if kind == "mined":
            first, second = self._short_enough(*(self.texts[i].take(self.mined[:, i]) for i in (0, 1)))
            return _paired(first, second, to) if to else _paired(second, first, to)
        unpaired = np.setdiff1d(np.flatnonzero(self.texts[to].lengths <= self._max_length + 1), self.mined[:, to])
        if kind == "text":
            return Examples(self.texts[to].take(unpaired), None, to)
        return self._word_by_word(unpaired, to)

    def _word_by_word(self, places: np.ndarray, to: int) -> Examples:
        """Real sentences as targets, with a fresh word-by-word translation of each as its source."""
        if self.table is None or not len(places):
            return Examples(self.texts[to].take(places[:0]), None, to)
        translator = WordByWord(self.words[to], self.words[1 - to], self.table.T.tocsr() if to else self.table)

        def sources(chosen: np.ndarray, rng: np.random.Generator) -> Sentences:
            translations = translator.translate([self._sentences[to][i] for i in places[chosen]], rng)
            return Sentences.encode(translations, self.vocabulary, 1 - to)

        return Examples(self.texts[to].take(places), sources, to, _WORD_BY_WORD_WINDOW)

    def _encode_pairs(self, pairs: Sequence[Pair]) -> tuple[Sentences, Sentences]:
        kept = self._short_enough(*(Sentences.encode([pair[i] for pair in pairs], self.vocabulary, i) for i in (0, 1)))
        if too_long := len(pairs) - len(kept[0]):
            log.info(f"Left out {too_long:,} pairs of more than {self._max_length} pieces (batches.max_length)")
        return kept

    def _short_enough(self, first: Sentences, second: Sentences) -> tuple[Sentences, Sentences]:
        fitting = np.flatnonzero(np.maximum(first.lengths, second.lengths) <= self._max_length + 1)
        return first.take(fitting), second.take(fitting)


def _paired(sources: Sentences, targets: Sentences, to: int) -> Examples:
    return Examples(targets, lambda chosen, rng: sources.take(chosen), to)
