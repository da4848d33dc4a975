"""Stages that count instead of training. Their results are kept, so that a resumed run has the same ones."""

import logging
from abc import ABC, abstractmethod

import numpy as np
from pydantic import Field
from scipy import sparse

from tandem_mt.align.blocks import mine_in_blocks
from tandem_mt.align.lexicon import MIN_FOOTHOLD, clear_links, induce_lexicon
from tandem_mt.corpus.language_id import even_sample
from tandem_mt.errors import UserError
from tandem_mt.settings import Settings
from tandem_mt.training.data import TrainingData
from tandem_mt.training.memo import Arrays, Memo

log = logging.getLogger(__name__)

_PAIRS_FOR_SEEDS = 20_000


class DataStage(Settings, ABC):
    @abstractmethod
    def find(self, data: TrainingData, deadline: float | None) -> None:
        """Add to `data`. `deadline` is a reading of `time.monotonic`."""

    def find_or_recall(self, data: TrainingData, deadline: float | None, memo: Memo, name: str) -> None:
        def found() -> Arrays:
            self.find(data, deadline)
            assert data.table is not None
            table = {"data": data.table.data, "indices": data.table.indices, "indptr": data.table.indptr}
            return table | {
                "shape": np.array(data.table.shape),
                "mined": data.mined,
                "foothold": np.array([data.foothold]),
            }

        kept = memo.recall(name, found)
        memo.save()
        table = kept["data"], kept["indices"], kept["indptr"]
        data.table = sparse.csr_matrix(table, shape=tuple(kept["shape"]), copy=True)
        data.mined, data.foothold = kept["mined"], float(kept["foothold"][0])


class InduceLexicon(DataStage):
    def find(self, data: TrainingData, deadline: float | None) -> None:
        log.info("Inducing a lexicon")
        seeds = data.corpus.dictionary + clear_links(even_sample(data.corpus.pairs, _PAIRS_FOR_SEEDS))
        lexicon = induce_lexicon(*data.words, seeds)
        data.table, data.foothold = lexicon.table, lexicon.foothold


class MinePairs(DataStage):
    insist: bool = Field(False, description="Go on even if the two texts give no foothold")

    def find(self, data: TrainingData, deadline: float | None) -> None:
        if data.table is None:
            raise UserError("Mining needs a lexicon. Put a stage with the method `lexicon` before it.")
        mined = mine_in_blocks(data.corpus.sentences, data.words, data.table, deadline)
        data.table = mined.table
        if mined.has_hidden_pairs:
            places = np.array([pair[:2] for pair in mined.pairs], np.int64)
            data.mined = places[(places < [len(text) for text in data.corpus.texts]).all(1)]
        log.info(
            f"Using {len(data.mined):,} hidden pairs" if len(data.mined) else "No more pairs than chance would give"
        )
        has_help = mined.has_hidden_pairs or data.corpus.pairs or data.corpus.dictionary
        if data.foothold < MIN_FOOTHOLD and not has_help and not self.insist:
            raise UserError(
                "The two texts give no foothold: they hide no translations of each other, and their words could not "
                f"be matched (agreement {data.foothold:.2f}, where {MIN_FOOTHOLD} is needed). What would help: a word "
                "list (--dictionary), a few pairs (--parallel), or more text on the same subjects in both languages. "
                "To go on regardless, add --set stages.mining.insist=true."
            )


DATA_STAGES: dict[str, type[DataStage]] = {"lexicon": InduceLexicon, "mining": MinePairs}
