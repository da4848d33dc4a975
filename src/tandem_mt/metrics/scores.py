"""BLEU and chrF, by sacreBLEU."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import regex
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.metrics.base import Metric

_KANA_OR_UNSPACED = regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]")
_HAN = regex.compile(r"\p{Han}")
_BLOCK = 500  # Sentences. A reference's n-grams take a thousand times its size.


@dataclass(frozen=True)
class Tally:
    """What one metric counts in one system's output. The counts of any choice of sentences add up to their score."""

    metric: Metric
    counts: np.ndarray  # (sentences, kinds of count)

    def score(self, places: Sequence[int] | slice = slice(None)) -> float:
        return self.score_of(self.counts[places].sum(0))

    def score_of(self, sums: np.ndarray) -> float:
        return self.metric._compute_score_from_stats(sums.astype(int).tolist()).score


Tallies = dict[str, Tally]  # By the metric's name


class Scorer:
    """Scores outputs against fixed references: one list of lines for each translator."""

    def __init__(
        self, references: Sequence[Sequence[str]], *, lowercase: bool = False, tokenised: bool = False
    ) -> None:
        """`tokenised` is `multi-bleu.perl`, as Twin-GAN scores: no tokeniser and no smoothing."""
        self._references = references
        tokeniser, smoothing = ("none", "none") if tokenised else (_tokeniser_for(references[0]), "exp")
        self._metrics: dict[str, Callable[..., Metric]] = {
            "bleu": partial(BLEU, lowercase=lowercase, tokenize=tokeniser, smooth_method=smoothing, force=True),
            "chrf": partial(CHRF, lowercase=lowercase),
        }

    def score(self, outputs: Sequence[str]) -> dict[str, float]:
        return {name: tally.score() for name, tally in self.tally([outputs])[0].items()}

    def tally(self, systems: Sequence[Sequence[str]]) -> list[Tallies]:
        tallies: list[Tallies] = [{} for _ in systems]
        for name, new_metric in self._metrics.items():
            counts: list[list[list[int]]] = [[] for _ in systems]
            for start in range(0, len(self._references[0]), _BLOCK):
                metric = new_metric(references=[lines[start : start + _BLOCK] for lines in self._references])
                for rows, outputs in zip(counts, systems, strict=True):
                    rows += metric._extract_corpus_statistics(outputs[start : start + _BLOCK], None)
            for own, rows in zip(tallies, counts, strict=True):
                own[name] = Tally(metric, np.array(rows, float))
        return tallies


def _tokeniser_for(references: Sequence[str]) -> str:
    """The script decides, since a language may go by many codes."""
    text = "".join(references[:1000])
    if len(_KANA_OR_UNSPACED.findall(text)) > len(text) / 5:
        return "char"
    return "zh" if len(_HAN.findall(text)) > len(text) / 5 else "13a"
