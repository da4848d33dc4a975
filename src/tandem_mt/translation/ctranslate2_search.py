"""Search by CTranslate2, for Transformers. It runs on the CPU: its GPU build needs CUDA libraries of its own."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import ctranslate2

from tandem_mt.hardware import usable_cores
from tandem_mt.translation.batching import SourceBatch
from tandem_mt.translation.search import Output


class CTranslate2Search:
    batch_pieces = 2_500

    def __init__(self, converted: Path, pieces: list[str]) -> None:
        self._pieces = pieces
        self._ids = {piece: i for i, piece in enumerate(pieces)}
        # Sharing one small product among cores gains little, so each core takes batches of its own.
        self._translator = ctranslate2.Translator(
            str(converted),
            inter_threads=usable_cores(),
            intra_threads=1,
            max_queued_batches=-1,
        )

    def __call__(
        self, batches: Iterable[SourceBatch], beam: int, nbest: int, length_penalty: float
    ) -> Iterator[list[Output]]:
        pending = []
        for batch in batches:
            pending += self._translator.translate_batch(
                [[self._pieces[i] for i in source] for source in batch.sources],
                beam_size=beam,
                num_hypotheses=nbest,
                length_penalty=length_penalty,
                max_input_length=0,
                max_decoding_length=batch.limit,
                return_scores=True,
                return_end_token=True,
                asynchronous=True,
            )
        for future in pending:
            result = future.result()
            found = zip(result.hypotheses, result.scores, strict=True)
            yield [Output([self._ids[piece] for piece in pieces], score) for pieces, score in found]
