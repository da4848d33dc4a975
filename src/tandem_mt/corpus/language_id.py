"""Telling two languages apart, learnt from the user's own text, so that it works for any language."""

import base64
import string
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np

SAMPLE_SIZE = 10_000
_BUCKET_BITS = 15
_BLOCK_SIZE = 2_000
_CHARACTERS_READ = 300
_SMOOTHING = 0.5
_SWAPPED_SHARE = 0.75
# Digits and punctuation say more about a text's subject and tokeniser than about its language.
_NOT_LETTERS = (string.digits + string.punctuation).encode()

Item = TypeVar("Item")


def even_sample(items: Sequence[Item], size: int = SAMPLE_SIZE) -> Sequence[Item]:
    """At most `size` items from all parts of a corpus, which may be sorted or joined from several."""
    return items if len(items) <= size else [items[index * len(items) // size] for index in range(size)]


class Grams:
    """Every run of four UTF-8 bytes in some sentences, hashed: four Latin letters, or a Han character and a bit."""

    def __init__(self, sentences: Sequence[str]) -> None:
        # Every sentence opens with LF, which marks its first gram, and has a gram even if it is empty.
        joined = "".join(["\n " + sentence[:_CHARACTERS_READ].replace("\n", " ") + " " for sentence in sentences])
        text = (joined + "    ").lower().encode(errors="replace").translate(None, _NOT_LETTERS)
        runs = np.ndarray(len(text) - 4, dtype="<u4", buffer=text, strides=(1,))
        self.buckets = ((runs * np.uint32(2654435761)) >> (32 - _BUCKET_BITS)).astype(np.intp)  # Knuth's hash.
        self._starts = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
        self.lengths = np.diff(self._starts, append=len(runs))
        # A run across two sentences would make a score depend on its neighbour. They share a bucket worth nothing.
        self.buckets[self._starts[:, None] - np.arange(4)] = 0

    def counts(self, chosen: np.ndarray | None = None) -> np.ndarray:
        """How often each gram occurs in the sentences that the mask `chosen` picks."""
        buckets = self.buckets if chosen is None else self.buckets[np.repeat(chosen, self.lengths)]
        counts = np.bincount(buckets, minlength=1 << _BUCKET_BITS)
        counts[0] = 0
        return counts

    def total(self, weights: np.ndarray) -> np.ndarray:
        """The sum of its grams' weights, for each sentence."""
        return np.add.reduceat(weights.take(self.buckets), self._starts, dtype=np.float32)

    def mean(self, weights: np.ndarray) -> np.ndarray:
        return self.total(weights) / np.maximum(self.lengths - 4, 1)


@dataclass(frozen=True, eq=False)
class LanguageGuesser:
    """Naive Bayes over `Grams`."""

    weights: np.ndarray  # Each gram's log odds for the second language.

    @classmethod
    def learn(cls, texts: Sequence[Sequence[str]]) -> Self:
        """Learns twice, the second time without the lines that seem to be in the other language."""
        first, second = (Grams(even_sample(sentences)) for sentences in texts)
        rough = _log_ratio(first.counts(), second.counts())
        return cls(_log_ratio(first.counts(first.total(rough) <= 0), second.counts(second.total(rough) >= 0)))

    def log_odds(self, sentences: Sequence[str]) -> np.ndarray:
        """Positive for a sentence in the second language, negative in the first, and zero with no evidence."""
        blocks = (sentences[start : start + _BLOCK_SIZE] for start in range(0, len(sentences), _BLOCK_SIZE))
        return np.concatenate([np.zeros(0), *(Grams(block).total(self.weights) for block in blocks)])

    def seem_swapped(self, first: Sequence[str], second: Sequence[str]) -> bool:
        """Whether what is given as the first language mostly reads as the second, and the other way round."""
        if not first or not second:
            return False
        first_odds, second_odds = (self.log_odds(even_sample(text, 1_000)) for text in (first, second))
        return bool(min((first_odds > 0).mean(), (second_odds < 0).mean()) > _SWAPPED_SHARE)

    def to_json(self) -> dict[str, Any]:
        return {"weights": base64.b64encode(self.weights.astype("<f2").tobytes()).decode()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(np.frombuffer(base64.b64decode(stored["weights"]), "<f2").astype(np.float32))


def _log_ratio(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Counts are scaled to the smaller text, so that an unseen gram favours neither language."""
    size = min(first.sum(), second.sum())
    first, second = (counts * size / max(counts.sum(), 1) + _SMOOTHING for counts in (first, second))
    return np.log(second / first).astype(np.float16).astype(np.float32)  # Rounded as it is stored.
