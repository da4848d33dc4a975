"""Sentences as arrays of lower-cased words, the form that all counting works on."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

# `\w` leaves out combining marks and joiners, without which Devanagari or Persian words fall apart.
_MARKS = "\u200c\u200d" + "".join(c for c in map(chr, range(0x300, 0x10000)) if unicodedata.category(c)[0] == "M")
_KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
# Thai, Lao, Myanmar, Khmer, Hiragana and Han put no spaces between words, so each letter stands for one.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u309f\u3400-\u9fff\U00020000-\U000323af"
_SPACED_LETTER = rf"[^\W{_UNSPACED}{_KATAKANA}]"
WORD = re.compile(
    rf"{_SPACED_LETTER}+(?:[{_MARKS}]+{_SPACED_LETTER}*)*"
    rf"|&apos;{_SPACED_LETTER}*|&#?\w{{2,6}};"  # Tokenised corpora escape some punctuation.
    rf"|[{_KATAKANA}]+"
    rf"|\S[{_MARKS}]*"
)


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
