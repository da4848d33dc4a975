"""The page of `evaluate --html`: systems side by side, and their scores by sentence length."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from tandem_mt.align.words import split_words
from tandem_mt.corpus.evaluation_sets import EvaluationSet
from tandem_mt.jobs.pages import render
from tandem_mt.jobs.pages.charts import chart
from tandem_mt.metrics.evaluation import Evaluation
from tandem_mt.metrics.scores import Tallies

_BANDS = 5


class Band(NamedTuple):
    name: str
    size: int
    scores: list[dict[str, float]]  # For each system


class Sentence(NamedTuple):
    line: int
    source: str
    reference: str
    outputs: list[tuple[str, float]]  # With their chrF

    @property
    def interest(self) -> float:
        scores = [chrf for _, chrf in self.outputs]
        return max(scores) - min(scores) if scores[1:] else -scores[0]


def comparison_page(
    evaluation: Evaluation, test: EvaluationSet, outputs: list[list[str]], tallies: list[Tallies]
) -> str:
    """`outputs` ends with the copied source."""
    bands = _by_length(test.sources, tallies)
    charts = []
    for metric, title in (("bleu", "BLEU"), ("chrf", "chrF")):
        curves = {
            system.name: [(band.name, band.scores[i][metric]) for band in bands]
            for i, system in enumerate(evaluation.systems)
        }
        charts.append(chart(title, "Source words", curves))
    sentences = [
        Sentence(
            i + 1,
            source,
            test.references[0][i],
            [(lines[i], own["chrf"].score([i])) for lines, own in zip(outputs[:-1], tallies, strict=False)],
        )
        for i, source in enumerate(test.sources)
    ]
    return render(
        "comparison.html",
        title=f"Translations of {len(test.sources):,} sentences",
        evaluation=evaluation,
        bands=bands,
        charts=charts,
        sentences=sorted(sentences, key=lambda sentence: -sentence.interest),
    )


def _by_length(sources: list[str], tallies: list[Tallies]) -> list[Band]:
    """Bands of about equally many sentences."""
    lengths = np.array([sum(word[0].isalnum() for word in split_words(source)) for source in sources])
    edges = np.quantile(lengths, np.arange(1, _BANDS) / _BANDS)
    bands = []
    for _, group in groupby(np.argsort(lengths).tolist(), lambda place: np.searchsorted(edges, lengths[place])):
        places = list(group)
        name = "–".join(map(str, sorted({lengths[places[0]], lengths[places[-1]]})))
        scores = [{metric: tally.score(places) for metric, tally in own.items()} for own in tallies]
        bands.append(Band(name, len(places), scores))
    return bands
