"""What translates batches of ids: CTranslate2, or our own beam search."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

from tandem_mt.translation.batching import SourceBatch


class Output(NamedTuple):
    ids: list[int]  # With the end token, unless the limit came first
    score: float  # Log-probability over length ** length_penalty


class Search(Protocol):
    batch_pieces: int  # Source pieces times beam, in a batch that it runs well

    def __call__(
        self, batches: Iterable[SourceBatch], beam: int, nbest: int, length_penalty: float
    ) -> Iterator[list[Output]]:
        """Each sentence's best outputs, in the order of the batches."""
