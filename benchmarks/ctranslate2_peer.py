"""A user's own script for CTranslate2 as installed (float32, one worker): EXPORT BEAM BATCH INPUT [--latency]."""

import statistics
import sys
import time
from pathlib import Path

import ctranslate2
import sentencepiece

export, beam, batch, source = sys.argv[1:5]
pieces = sentencepiece.SentencePieceProcessor(f"{export}/sentencepiece.model")
translator = ctranslate2.Translator(export)
lines = Path(source).read_text(encoding="utf-8").split("\n")[:-1]


def translate(lines: list[str]) -> list[str]:
    results = translator.translate_batch(
        pieces.encode(lines, out_type=str), beam_size=int(beam), max_batch_size=int(batch)
    )
    return [pieces.decode(result.hypotheses[0]) for result in results]


if "--latency" in sys.argv:
    times = []
    for line in lines:
        started = time.perf_counter()
        translate([line])
        times.append(time.perf_counter() - started)
    print(statistics.median(times))
else:
    print("\n".join(translate(lines)))
