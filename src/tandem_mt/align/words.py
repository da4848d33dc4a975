"""Sentences as arrays of lower-cased words, the form that all counting works on."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

_HAN = "\u3400-\u9fff"
WORD = re.compile(rf"[{_HAN}]|[^\W{_HAN}]+|[^\w\s]")


def split_words(sentence: str) -> list[str]:
    return WORD.findall(sentence.lower())


class WordCorpus:
    """Sentence `i` is `ids[starts[i] : starts[i + 1]]`. Ids count from the most frequent word."""

    def __init__(self, sentences: Sequence[str]) -> None:
        split = [split_words(sentence) for sentence in sentences]
        counts = Counter(chain.from_iterable(split))
        self.sentences = sentences
        self.words = sorted(counts, key=lambda word: (-counts[word], word))  # Line order must not matter.
        self.index = {word: i for i, word in enumerate(self.words)}
        self.counts = np.array([counts[word] for word in self.words], dtype=np.int64)
        self.lengths = np.array([len(words) for words in split], dtype=np.int64)
        self.starts = np.concatenate([[0], np.cumsum(self.lengths)])
        self.ids = np.fromiter(map(self.index.__getitem__, chain.from_iterable(split)), np.int32, self.starts[-1])
