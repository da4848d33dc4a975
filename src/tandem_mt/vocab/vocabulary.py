"""One table of ids for two languages. Everywhere, language 0 is the first given to `train` and 1 the second."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import groupby
from typing import Literal, Protocol, Self

from pydantic import Field

from tandem_mt.errors import UserError
from tandem_mt.settings import Settings
from tandem_mt.vocab.marian import MarianSubwords
from tandem_mt.vocab.reserved import CONTROL_PIECES, EOS, RESERVED, STARTS, escape, unescape
from tandem_mt.vocab.subwords import Subwords

_SAMPLE_CHARACTERS = 10_000_000  # Of each language. More text hardly changes the pieces.


class VocabularySettings(Settings):
    kind: Literal["joint", "split", "words", "marian"] = "joint"
    size: int = Field(8000, ge=700, description="The most pieces, both languages together")
    first_share: float = Field(0.5, ge=0.45, le=0.75, description="The first language's part of a divided table")
    algorithm: Literal["bpe", "unigram"] = "bpe"
    steered: bool = Field(True, description="Each language has its own start token and set of output pieces")


class Segmenter(Protocol):
    """Cuts text into pieces. Its first pieces are the reserved ones."""

    suffix: str
    content: bytes
    sentencepiece_model: bytes  # Empty if it is not one
    pieces: list[str]

    def __init__(self, content: bytes) -> None: ...
    def encode(self, sentences: list[str]) -> list[list[int]]: ...
    def decode(self, ids: Sequence[int]) -> str: ...
    def copying_pieces(self) -> list[int]: ...
    def halves(self) -> dict[int, tuple[int, int]]: ...


class Vocabulary:
    """One segmenter for both languages, or one for each, the second's ids shifted past the first's (CycleGN 5.2)."""

    def __init__(self, settings: VocabularySettings, segmenters: Sequence[Segmenter]) -> None:
        self.settings = settings
        self._segmenters = segmenters[0], segmenters[-1]
        self._shifts = 0, len(segmenters[0].pieces) - RESERVED if settings.kind in ("split", "words") else 0
        self.size = self._shifts[1] + len(segmenters[-1].pieces)

    @classmethod
    def learn(cls, settings: VocabularySettings, texts: Sequence[Sequence[str]]) -> Self:
        if settings.kind == "marian":
            raise UserError("A marian vocabulary cannot be learnt. It comes with the OPUS-MT model that --init names.")
        samples = [_sample(sentences) for sentences in texts]
        if settings.kind == "joint":
            return cls(settings, [Subwords.learn(samples[0] + samples[1], settings.size, settings.algorithm)])
        first_size = round((settings.size + RESERVED) * settings.first_share)
        sized = zip(samples, (first_size, settings.size + RESERVED - first_size), strict=True)
        if settings.kind == "split":
            return cls(settings, [Subwords.learn(sample, size, settings.algorithm) for sample, size in sized])
        from tandem_mt.vocab.words import Words

        return cls(settings, [Words.learn(sample, size) for sample, size in sized])

    @classmethod
    def from_files(cls, settings: VocabularySettings, read: Callable[[str], bytes]) -> Self:
        kind: type[Segmenter] = Subwords
        if settings.kind == "words":
            from tandem_mt.vocab.words import Words  # Imported late: it loads a Chinese dictionary.

            kind = Words
        elif settings.kind == "marian":
            kind = MarianSubwords
        return cls(settings, [kind(read(name)) for name in _file_names(settings, kind.suffix)])

    def to_files(self) -> dict[str, bytes]:
        names = _file_names(self.settings, self._segmenters[0].suffix)
        return {name: segmenter.content for name, segmenter in zip(names, self._segmenters, strict=False)}

    @cached_property
    def pieces(self) -> list[str]:
        """A distinct name for each id."""
        first, second = self._segmenters
        return first.pieces + [f"{piece} 2" for piece in second.pieces[RESERVED:] if self._shifts[1]]

    def sentencepiece_model(self, language: int) -> bytes:
        return self._segmenters[language].sentencepiece_model

    def start(self, language: int) -> int:
        return STARTS[language if self.settings.steered else 0]

    def encode(self, sentences: Iterable[str], language: int) -> list[list[int]]:
        """Each sentence's ids, without an end token."""
        encoded = self._segmenters[language].encode([escape(sentence) for sentence in sentences])
        return [self._shifted(ids, language) for ids in encoded] if self._shifts[language] else encoded

    def decode(self, ids: Sequence[int]) -> str:
        shift = self._shifts[1]
        if not shift:
            return unescape(self._segmenters[0].decode(ids))
        # An unsteered network can write pieces of both languages in one sentence. Reserved ones join their neighbours.
        owner = next((int(i >= RESERVED + shift) for i in ids if i >= RESERVED), 0)
        owners = [(owner := owner if i < RESERVED else int(i >= RESERVED + shift)) for i in ids]
        return " ".join(
            unescape(self._segmenters[language].decode([i - shift if i >= RESERVED + shift else i for _, i in run]))
            for language, run in groupby(zip(owners, ids, strict=True), key=lambda owned: owned[0])
        )

    @cached_property
    def halves(self) -> dict[int, tuple[int, int]]:
        """For each piece that can be written as two, those two."""
        return {
            whole + shift: (left + shift, right + shift)
            for shift, segmenter in dict(zip(self._shifts, self._segmenters, strict=True)).items()
            for whole, (left, right) in segmenter.halves().items()
        }

    def output_pieces(self, language: int, seen: Iterable[int]) -> list[int]:
        """All that a network may write: the pieces `seen` in the language, their parts, and those for copying."""
        if not self.settings.steered:
            return [EOS, *range(len(CONTROL_PIECES), self.size)]
        copying = self._shifted(self._segmenters[language].copying_pieces(), language)
        allowed: set[int] = set()
        new = {EOS, *range(len(CONTROL_PIECES), RESERVED), *copying, *seen}
        while new:
            allowed |= new
            new = {half for piece in new for half in self.halves.get(piece, ())} - allowed
        return sorted(allowed)

    def _shifted(self, ids: list[int], language: int) -> list[int]:
        shift = self._shifts[language]
        return [i + shift if i >= RESERVED else i for i in ids]


def _file_names(settings: VocabularySettings, suffix: str) -> list[str]:
    return ["sentencepiece.model"] if settings.kind == "joint" else [f"vocabulary.{i}.{suffix}" for i in (0, 1)]


def _sample(sentences: Sequence[str]) -> list[str]:
    stride = 1 + sum(map(len, sentences)) // _SAMPLE_CHARACTERS
    return [escape(sentence) for sentence in sentences[::stride]]
