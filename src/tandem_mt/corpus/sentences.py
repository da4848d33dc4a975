"""Paragraphs to sentences."""

import re
from collections.abc import Iterator

import sentencex

# Full stops, question marks and exclamation marks: Latin, Greek, Armenian, Arabic, Indic, Tibetan, Burmese, Ethiopic,
# Khmer and East Asian.
SENTENCE_ENDS = ".!?…\u037e։؟۔।॥།။።፧។。．！？｡"
_INNER_END = re.compile(f"[{SENTENCE_ENDS}\n].", re.DOTALL)
# The splitter's time grows with the square of the length on some text, so it sees a window at a time.
_WINDOW = 4000


def is_plainly_one_sentence(text: str) -> bool:
    return _INNER_END.search(text) is None


def split_sentences(text: str, language: str) -> list[str]:
    """The sentences in order, without the space around them. An unknown language gets general rules."""
    if is_plainly_one_sentence(text):
        sentences = [text]
    else:
        starts = [0, *_boundaries(text, re.split("[-_]", language)[0].lower())]
        sentences = [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]
    return [stripped for sentence in sentences if (stripped := sentence.strip())]


def _boundaries(text: str, language: str) -> Iterator[int]:
    """Where each sentence but the first starts. Cutting the text at offsets means that none of it can be lost."""
    start = 0
    while start < len(text):
        window_start, window_end = start, start + _WINDOW
        for sentence in sentencex.segment(language, text[start:window_end])[:-1]:
            start = text.index(sentence, start) + len(sentence)
            yield start
        if window_end >= len(text):
            return
        if start == window_start:
            start = window_end
