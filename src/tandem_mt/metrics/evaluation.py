"""Several systems' scores on one test set."""

from dataclasses import asdict, dataclass
from typing import Any

from tandem_mt.metrics.bootstrap import interval, p_value, resampled, signature
from tandem_mt.metrics.scores import Tallies


@dataclass
class SystemScores:
    name: str
    bleu: float
    chrf: float
    bleu_interval: float  # Half the width of the 95% interval
    chrf_interval: float
    bleu_p: float | None  # Of the difference from the first system
    chrf_p: float | None
    seen_in_training: int | None = None  # Test sentences that a model was trained on
    comet: float | None = None


@dataclass(frozen=True)
class Evaluation:
    systems: list[SystemScores]  # The given systems, then the source copied unchanged
    sentences: int
    signatures: dict[str, str]

    @classmethod
    def of(cls, names: list[str], tallies: list[Tallies]) -> "Evaluation":
        scores = [(resampled(own["bleu"]), resampled(own["chrf"])) for own in tallies]
        systems = [
            SystemScores(
                name,
                bleu=float(bleu[0]),
                chrf=float(chrf[0]),
                bleu_interval=interval(bleu),
                chrf_interval=interval(chrf),
                bleu_p=p_value(bleu, scores[0][0]) if place else None,
                chrf_p=p_value(chrf, scores[0][1]) if place else None,
            )
            for place, (name, (bleu, chrf)) in enumerate(zip(names, scores, strict=True))
        ]
        signatures = {name: signature(tally) for name, tally in tallies[0].items()}
        return cls(systems, len(tallies[0]["bleu"].counts), signatures)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
