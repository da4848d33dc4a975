"""Search by our own PyTorch code, for either network."""

from collections.abc import Iterable, Iterator

import torch

from tandem_mt.networks.beam_search import beam_search
from tandem_mt.networks.generator import Generator, padded
from tandem_mt.translation.batching import SourceBatch
from tandem_mt.translation.search import Output


class TorchSearch:
    batch_pieces = 5_000

    def __init__(self, generator: Generator, to: int) -> None:
        self._generator = generator.to("cuda" if torch.cuda.is_available() else "cpu")
        self._to = to

    def __call__(
        self, batches: Iterable[SourceBatch], beam: int, nbest: int, length_penalty: float
    ) -> Iterator[list[Output]]:
        for batch in batches:
            source = padded(batch.sources, self._generator.device)
            for found in beam_search(
                self._generator, source, self._to, beam=beam, limit=batch.limit, length_penalty=length_penalty
            ):
                yield [Output(*hypothesis) for hypothesis in found[:nbest]]
