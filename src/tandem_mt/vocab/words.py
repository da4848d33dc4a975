"""Whole words, as Twin-GAN has them. A word outside the list becomes `<unk>`."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Self

import regex
import rjieba

from tandem_mt.vocab.reserved import RESERVED, RESERVED_PIECES, SPACE, UNK

# Tokenised corpora write an apostrophe as an entity, which belongs to its word.
_TOKEN = regex.compile(r"( ?)(?:(\p{Han}+)|((?:&\w+;|[^\W\p{Han}])+|.))", regex.DOTALL)


def _words(sentence: str) -> Iterator[str]:
    """Each word carries the space before it, so that joining them gives the sentence back."""
    for space, chinese, other in _TOKEN.findall(" " + sentence) if sentence else ():
        first, *rest = rjieba.cut(chinese) if chinese else [other]
        yield SPACE * len(space) + first
        yield from rest


class Words:
    suffix = "json"
    sentencepiece_model = b""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.pieces: list[str] = [*RESERVED_PIECES, *json.loads(content)]
        self._ids = {piece: i for i, piece in enumerate(self.pieces)}

    @classmethod
    def learn(cls, sentences: Sequence[str], size: int) -> Self:
        counts = Counter(word for sentence in sentences for word in cls._pieces(sentence))
        frequent = [word for word, _ in counts.most_common() if word not in (*RESERVED_PIECES, SPACE)]
        return cls(json.dumps([SPACE, *frequent][: size - RESERVED], ensure_ascii=False).encode())

    @staticmethod
    def _pieces(sentence: str) -> Iterator[str]:
        for word in _words(sentence):
            is_spaced_placeholder = word[0] == SPACE and word[1:] in RESERVED_PIECES
            yield from word if is_spaced_placeholder else [word]

    def encode(self, sentences: list[str]) -> list[list[int]]:
        return [[self._ids.get(word, UNK) for word in self._pieces(sentence)] for sentence in sentences]

    def decode(self, ids: Sequence[int]) -> str:
        text = "".join(SPACE + self.pieces[i] if i == UNK else self.pieces[i] for i in ids)
        return text.replace(SPACE, " ").removeprefix(" ")

    def copying_pieces(self) -> list[int]:
        return [UNK, self._ids[SPACE]]

    def halves(self) -> dict[int, tuple[int, int]]:
        return {}
