"""Encoded sentences in two flat arrays, which take little memory and batch without a Python loop."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Self

import numpy as np

from tandem_mt.corpus.stored import blocks, places_after, spooled
from tandem_mt.vocab.reserved import EOS, PAD
from tandem_mt.vocab.vocabulary import Vocabulary


def encode_corpus(sentences: Iterable[str], vocabulary: Vocabulary, language: int) -> np.ndarray:
    """The `ids` of `Sentences`, on the disk. SentencePiece shares each block among the cores."""
    return spooled((Sentences.encode(block, vocabulary, language).ids for block in blocks(sentences)), np.int32)


@dataclass(frozen=True)
class Sentences:
    """Sentence `i`, with its end token, is `ids[starts[i] : starts[i + 1]]`."""

    ids: np.ndarray
    starts: np.ndarray

    @classmethod
    def encode(cls, sentences: Iterable[str], vocabulary: Vocabulary, language: int) -> Self:
        encoded = vocabulary.encode(sentences, language)
        return cls.of(np.fromiter(chain.from_iterable([*ids, EOS] for ids in encoded), np.int32))

    @classmethod
    def of(cls, ids: np.ndarray) -> Self:
        return cls(ids, places_after(ids, EOS))

    def decode(self, vocabulary: Vocabulary) -> list[str]:
        ids = self.ids.tolist()
        return [vocabulary.decode(ids[start : end - 1]) for start, end in pairwise(self.starts.tolist())]

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    def take(self, chosen: np.ndarray) -> "Sentences":
        lengths = self.starts[chosen + 1] - self.starts[chosen]
        starts = np.concatenate([[0], np.cumsum(lengths)])
        return Sentences(
            self.ids[np.repeat(self.starts[chosen] - starts[:-1], lengths) + np.arange(starts[-1])], starts
        )

    def padded(self, chosen: np.ndarray, length: int) -> np.ndarray:
        taken = self.take(chosen)
        rows = np.full((len(chosen), length), PAD, np.int64)
        rows[np.arange(length) < taken.lengths[:, None]] = taken.ids
        return rows


class PieceSplitter:
    """Subword sampling: writes some pieces as their two halves, so that a network learns what pieces are made of."""

    def __init__(self, halves: Mapping[int, tuple[int, int]], vocabulary_size: int) -> None:
        self._halves = np.full((vocabulary_size, 2), -1, np.int32)
        self._halves[list(halves)] = np.reshape(list(halves.values()), (-1, 2))

    def __call__(self, sentences: Sentences, rate: float, rng: np.random.Generator) -> Sentences:
        ids, chances = sentences.ids, np.full(len(sentences.ids), rate)
        while (split := (rng.random(len(ids)) < chances) & (self._halves[ids, 0] >= 0)).any():
            parts = np.where(split[:, None], self._halves[ids], np.column_stack([ids, np.full_like(ids, -1)]))
            ids, chances = parts[parts >= 0], np.repeat(split * rate, 1 + split)  # Only new halves may split again.
        return Sentences.of(ids)
