"""BLEU and chrF, by sacreBLEU."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.metrics.base import Metric
from sacrebleu.significance import PairedTest

_KANA_OR_UNSPACED = regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]")
_HAN = regex.compile(r"\p{Han}")


@dataclass(frozen=True)
class Score:
    value: float
    interval: float  # Half the width of the 95% bootstrap interval
    p_value: float | None  # Of the difference from the first system, by paired bootstrap
    signature: str


class Scorer:
    """Scores outputs against fixed references: one list of lines for each translator."""

    def __init__(
        self, references: Sequence[Sequence[str]], *, lowercase: bool = False, tokenised: bool = False
    ) -> None:
        """`tokenised` is `multi-bleu.perl`, as Twin-GAN scores: no tokeniser and no smoothing."""
        self._references = references
        self._metrics: dict[str, Metric] = {
            "bleu": BLEU(
                references=references,
                lowercase=lowercase,
                tokenize="none" if tokenised else _tokeniser_for(references[0]),
                smooth_method="none" if tokenised else "exp",
                force=True,
            ),
            "chrf": CHRF(references=references, lowercase=lowercase),
        }

    def score(self, outputs: Sequence[str]) -> dict[str, float]:
        return {name: metric.corpus_score(outputs, None).score for name, metric in self._metrics.items()}

    def score_part(self, outputs: Sequence[str], places: Sequence[int]) -> dict[str, float]:
        """On the sentences at `places` alone."""
        chosen, *references = ([lines[place] for place in places] for lines in (outputs, *self._references))
        return {name: metric.corpus_score(chosen, references).score for name, metric in self._metrics.items()}

    def sentence_chrf(self, output: str, place: int) -> float:
        return self._metrics["chrf"].sentence_score(output, [lines[place] for lines in self._references]).score

    def compare(self, systems: Sequence[Sequence[str]]) -> list[dict[str, Score]]:
        """Each system's scores, by the metric's name."""
        named = [(str(i), outputs) for i, outputs in enumerate(systems)]
        signatures, results = PairedTest(named, self._metrics, references=None, test_type="bs")()
        scores: list[dict[str, Score]] = [{} for _ in systems]
        for name, (title, signature) in zip(self._metrics, signatures.items(), strict=True):
            for i, result in enumerate(results[title]):
                assert not isinstance(result, str) and result.ci is not None
                # The bootstrap counts only larger differences, so it would call no difference at all significant.
                p_value = 1.0 if i and systems[i] == systems[0] else result.p_value
                scores[i][name] = Score(result.score, float(result.ci), p_value, signature.format())
        return scores


def _tokeniser_for(references: Sequence[str]) -> str:
    """The script decides, since a language may go by many codes."""
    text = "".join(references[:1000])
    if len(_KANA_OR_UNSPACED.findall(text)) > len(text) / 5:
        return "char"
    return "zh" if len(_HAN.findall(text)) > len(text) / 5 else "13a"
