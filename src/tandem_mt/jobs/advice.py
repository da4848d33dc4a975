"""Plain advice, drawn from a run's figures."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

from tandem_mt.training.history import Checked, History

_MANY_PASSES = 25
_FEW_PASSES = 8
_CLEAR_GAIN = 1.0  # In the mean of BLEU and chrF
_MUCH_DROPPED = 0.15
_USEFUL_LEAD = 10  # In chrF, over the copied source


def advise(history: History) -> list[str]:
    if not history.kept:
        return ["This run has not been validated yet. Run its command again to go on."]
    return [*_on_trust(history, history.kept), *_on_budget(history, history.kept), *_on_cleaning(history)]


def passes(history: History) -> float:
    """How often the generator has seen each sentence."""
    data, blueprint = history.record.data, history.folder.blueprint
    trained = [line for before, line in pairwise([{"step": 0}, *history.updates]) if line["step"] > before["step"]]
    corpus = sum(
        (data.pairs + data.dictionary + data.unpaired[to]) * blueprint.profile.languages[to].mean_pieces
        for to in blueprint.description.targets
    )
    return sum(line["tokens"] for line in trained) / corpus


def _on_trust(history: History, kept: Checked) -> Iterator[str]:
    data = history.record.data
    if kept.fault:
        yield f"Do not use this model: it {kept.fault}. Some true pairs or a word list (--dictionary) would help most."
    elif any(
        "chrf" in scores and scores["chrf"] < scores["copied_chrf"] + _USEFUL_LEAD for scores in kept.figures.values()
    ):
        yield "The model scores little better than copying the source, so it has hardly learnt to translate."
    for concern in history.concerns:
        yield f"At some point, {concern}."
    if data.validates_on_itself:
        yield "There was too little text to hold any out. The scores are on training text, and far too kind."
    if not data.validation_pairs:
        yield (
            "With no pairs to validate on, the scores are of round trips. They rank this run's checkpoints, but do not "
            "say how good the translations are: read the samples, or translate a hundred sentences to use as a test."
        )


def _on_budget(history: History, kept: Checked) -> Iterator[str]:
    seen, last = passes(history), history.validations[-1]
    if not history.record.finished:
        yield "This run has not finished. Run its command again to go on."
        return
    if kept.stage == "start" and not kept.step:
        yield "Training did not improve on the starting model, so that is the one kept. More or closer text would help."
        return
    earlier = [checked.score for checked in history.validations if last.step / 3 <= checked.step < last.step * 0.8]
    gain = kept.score - fmean(earlier) if earlier else 0.0
    if seen < _FEW_PASSES:
        yield f"More time would help: the network saw the text only {seen:.1f} times. Give a larger budget."
    elif seen < _MANY_PASSES and gain > _CLEAR_GAIN:
        yield f"More time would help: the score was still rising after {seen:.0f} passes over the text."
    else:
        yield f"More data would help more than more time: the network saw the text {seen:.0f} times."


def _on_cleaning(history: History) -> Iterator[str]:
    data = history.record.data
    dropped = sum(count for reason, count in data.dropped.items() if reason != "duplicate")
    if dropped > _MUCH_DROPPED * (dropped + data.pairs):
        yield f"Cleaning dropped {dropped / (dropped + data.pairs):.0%} of the pairs. Look in dropped.tsv for a cause."
