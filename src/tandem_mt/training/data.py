"""The corpus as examples of each kind that a stage can ask for."""

import logging
import random
from functools import cached_property
from itertools import chain

import numpy as np
from scipy import sparse

from tandem_mt.align.blocks import Samples, word_sample
from tandem_mt.align.word_by_word import WordByWord
from tandem_mt.training.batches import Examples
from tandem_mt.training.corpus import Corpus
from tandem_mt.training.memo import Arrays, Memo
from tandem_mt.training.placeholders import text_with_placeholders
from tandem_mt.training.sentences import Sentences, encode_corpus
from tandem_mt.vocab.vocabulary import Vocabulary

log = logging.getLogger(__name__)

_WORD_BY_WORD_WINDOW = 15_000


class TrainingData:
    def __init__(
        self, corpus: Corpus, vocabulary: Vocabulary, max_length: int, placeholders: float, seed: int, memo: Memo
    ) -> None:
        self.corpus, self.vocabulary, self._max_length = corpus, vocabulary, max_length
        ids = memo.recall("encoded", lambda: self._encode(placeholders, random.Random(seed)))
        self.pairs, self.texts = ([Sentences.of(ids[f"{kind}{i}"]) for i in (0, 1)] for kind in ("pairs", "texts"))
        self._fitting_pairs = np.flatnonzero(self._fits(self.pairs[0]) & self._fits(self.pairs[1]))
        if too_long := len(self.pairs[0]) - len(self._fitting_pairs):
            log.info(f"Left out {too_long:,} pairs of more than {max_length} pieces (batches.max_length)")

        # What the data stages find:
        self.table: sparse.csr_matrix | None = None  # first words × second words, of `words`
        self.foothold = 0.0
        self.mined = np.zeros((0, 2), np.int64)  # The places of hidden pairs in `corpus.texts`

    @cached_property
    def words(self) -> Samples:
        return word_sample(self.corpus.sentences[0]), word_sample(self.corpus.sentences[1])

    def examples(self, kind: str, to: int) -> Examples:
        if kind == "pairs":
            return _paired(self.pairs, [self._fitting_pairs] * 2, to)
        if kind == "mined":
            fits = self._fits(self.texts[0])[self.mined[:, 0]] & self._fits(self.texts[1])[self.mined[:, 1]]
            return _paired(self.texts, list(self.mined[fits].T), to)
        usable = self._fits(self.texts[to])
        usable[self.mined[:, to]] = False
        places = np.flatnonzero(usable)

        def targets(chosen: np.ndarray) -> Sentences:
            return self.texts[to].take(places[chosen])

        if kind == "text":
            return Examples(len(places), targets, None, to)
        if self.table is None or not len(places):
            return Examples(0, targets, None, to)
        translator = WordByWord(self.words[to], self.words[1 - to], self.table.T.tocsr() if to else self.table)

        def word_by_word(chosen: np.ndarray, rng: np.random.Generator) -> Sentences:
            """A fresh rough translation of each real sentence."""
            translations = translator.translate(targets(chosen).decode(self.vocabulary), rng)
            return Sentences.encode(translations, self.vocabulary, 1 - to)

        return Examples(len(places), targets, word_by_word, to, is_rough=True, window=_WORD_BY_WORD_WINDOW)

    def _encode(self, placeholders: float, rng: random.Random) -> Arrays:
        corpus, ids = self.corpus, {}
        for i, text in enumerate(corpus.texts):
            paired = chain(corpus.pairs.sides[i], (pair[i] for pair in corpus.dictionary + corpus.placeholder_pairs))
            unpaired = chain(text, text_with_placeholders(text, placeholders, rng))
            ids[f"pairs{i}"], ids[f"texts{i}"] = (
                encode_corpus(part, self.vocabulary, i) for part in (paired, unpaired)
            )
        return ids

    def _fits(self, sentences: Sentences) -> np.ndarray:
        return sentences.lengths <= self._max_length + 1


def _paired(sides: list[Sentences], places: list[np.ndarray], to: int) -> Examples:
    return Examples(
        len(places[to]),
        lambda chosen: sides[to].take(places[to][chosen]),
        lambda chosen, rng: sides[1 - to].take(places[1 - to][chosen]),
        to,
    )
