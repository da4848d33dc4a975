"""Sentences as arrays of lower-cased words, the form that all counting works on."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import rjieba

# `\w` leaves out combining marks and joiners, without which Devanagari or Persian words fall apart.
_MARKS = "\u200c\u200d" + "".join(c for c in map(chr, range(0x300, 0x10000)) if unicodedata.category(c)[0] == "M")
_HAN = "\u3005-\u3007\u3400-\u9fff\U00020000-\U000323af"
_HIRAGANA = "\u3041-\u309f"
_KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
_SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar and Khmer.
_UNSPACED = _HAN + _HIRAGANA + _KATAKANA + _SOUTHEAST_ASIAN
_LETTER = rf"[^\W{_UNSPACED}]"
_RUN = re.compile(
    rf"{_LETTER}+(?:[{_MARKS}]+{_LETTER}*)*"
    rf"|(?<={_LETTER})['’]{_LETTER}{{1,2}}\b"  # The end of `it's` or `we'll`.
    rf"|&apos;{_LETTER}*|&#?\w{{2,6}};"  # Tokenised corpora escape some punctuation.
    rf"|[{_HAN}]+|[{_HIRAGANA}]+|[{_KATAKANA}]+"
    rf"|[เ-ไເ-ໄ]?[{_SOUTHEAST_ASIAN}][{_MARKS}]*[ะาำະາຳ]?"  # With no dictionary, a letter and its vowels must do.
    rf"|\S[{_MARKS}]*"
)
_HAN_LETTER = re.compile(f"[{_HAN}]")
UNSPACED_LETTER = re.compile(f"[{_UNSPACED}]")


class _WordPattern:
    """Finds words as a compiled pattern would, but cuts Chinese by dictionary: its characters alone say too little."""

    def findall(self, text: str) -> list[str]:
        runs = _RUN.findall(text)
        if not _HAN_LETTER.search(text):
            return runs
        return [word for run in runs for word in (rjieba.cut(run, False) if _HAN_LETTER.match(run) else [run])]

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        end = 0
        for word in self.findall(text):
            start = text.index(word, end)
            end = start + len(word)
            yield from _RUN.finditer(text, start, end)


WORD = _WordPattern()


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
