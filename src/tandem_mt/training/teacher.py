"""Sequence-level distillation (Kim and Rush 2016): a student's pairs are a teacher's translations."""

import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from tandem_mt.corpus.inputs import Inputs, PairFiles
from tandem_mt.corpus.lines import Pair, tidy
from tandem_mt.corpus.stored import Pairs, Text, blocks
from tandem_mt.training.memo import Arrays, Memo
from tandem_mt.translation.translator import Translator

log = logging.getLogger(__name__)

_BLOCK = 500


@dataclass(frozen=True)
class Teacher:
    translator: Translator
    to: str

    def lessons(self, inputs: Inputs, deadline: float, memo: Memo) -> Inputs:
        """`inputs` with the teacher's translations of its first language as the only training text.

        It stops translating at `deadline`, a reading of `time.monotonic`.
        """

        def translated() -> Arrays:
            sources = Text.of(filter(None, chain(inputs.texts[0], inputs.paired.pairs.sides[0]))).distinct()
            first, second = Pairs.of(self._translate(sources, deadline)).sides
            log.info(f"The teacher translated {len(first):,} of {len(sources):,} sentences")
            return {"sources": first.content, "targets": second.content}

        kept = memo.recall("teacher", translated)
        paired = PairFiles(Pairs(Text(kept["sources"]), Text(kept["targets"])), ["the teacher's translations"], [0])
        return replace(inputs, paired=paired, texts=(Text.of([]), Text.of([])))

    def _translate(self, sources: Text, deadline: float) -> Iterator[Pair]:
        log.info("The teacher is translating")
        for block in blocks(sources, _BLOCK):
            translations = self.translator.translate_in_detail(block, to=self.to)
            yield from (
                (source, tidy(line.text)) for source, line in zip(block, translations, strict=True) if not line.flags
            )
            if time.monotonic() > deadline:
                return
