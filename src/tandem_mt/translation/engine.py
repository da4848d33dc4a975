"""What the pipeline needs from whatever translates single sentences."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from tandem_mt.corpus.casing import Casing


class Hypothesis(NamedTuple):
    text: str
    score: float  # The mean log-probability of its pieces.
    finished: bool  # False when it hit the length limit.


class SentenceEngine(Protocol):
    """One direction of a model."""

    @property
    def source_language(self) -> str: ...

    @property
    def target_language(self) -> str: ...

    @property
    def known_characters(self) -> frozenset[str]:
        """The characters of the training text."""

    @property
    def plain_entities(self) -> frozenset[str]:
        """Entities such as `&apos;` that are ordinary text to this model: see `spans.common_entities`."""

    @property
    def max_pieces(self) -> int:
        """The longest input that it translates well. It must accept twice as many, for short text is not counted."""

    @property
    def length_ratio(self) -> float:
        """Target characters for each source character in the training text."""

    @property
    def casing(self) -> Casing:
        """The source language's habits. Read only when a sentence is in capitals."""

    def count_pieces(self, sentence: str) -> int:
        """At most one more than its UTF-8 bytes."""

    def translate(self, sentences: Sequence[str], nbest: int) -> list[list[Hypothesis]]:
        """One to `nbest` hypotheses for each sentence, best first. The engine forms its own batches."""
