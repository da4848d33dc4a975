"""`tandem report`: one page on how a run went."""

import logging
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from tandem_mt.corpus.language_id import even_sample
from tandem_mt.corpus.languages import language_name
from tandem_mt.errors import UserError
from tandem_mt.files import PathLike, write_atomically
from tandem_mt.jobs.advice import advise
from tandem_mt.jobs.pages import render
from tandem_mt.jobs.pages.charts import Chart, chart
from tandem_mt.metrics.comet import Comet
from tandem_mt.model.folder import ModelFolder
from tandem_mt.training.budget import format_duration
from tandem_mt.training.history import Checked, History, read_history
from tandem_mt.training.run_folder import REPORT

log = logging.getLogger(__name__)

_SENTENCES, _MOMENTS = 4, 4  # Shown for each direction
_NOT_LOSSES = {"stage", "step", "seconds", "tokens", "tokens_per_second", "inputs_replaced"}


class Sample(NamedTuple):
    direction: str
    source: str
    reference: str
    outputs: list[tuple[Checked, str]]


def report(model: PathLike, *, comet: str | None = None) -> Path:
    """Writes `report.html` in the model folder. `comet` names a COMET model, for a curve over the validations."""
    folder = ModelFolder(model)
    if not (history := read_history(folder)):
        raise UserError(f"{folder.path} has no run.json and metrics.jsonl to report on. Give the --out of a run.")
    charts = [*_validation_charts(history), *(_comet_charts(history, Comet(comet)) if comet else ())]
    names = [language_name(code) for code in folder.blueprint.description.languages]
    page = render(
        "report.html",
        title=(" and " if len(folder.blueprint.description.targets) > 1 else " to ").join(names),
        languages=names,
        summary=_summary(history),
        advice=advise(history),
        kept=history.kept,
        charts=[*charts, *_loss_charts(history)],
        samples=list(_samples(history)),
        data=history.record.data,
        dropped=history.dropped_examples(),
    )
    write_atomically(path := folder.path / REPORT, page)
    log.info(f"Wrote {path}")
    return path


def _summary(history: History) -> str:
    network = history.folder.blueprint.description.network
    last = history.updates[-1] if history.updates else {"step": 0, "seconds": 0}
    return (
        f"{'An LSTM' if network.kind == 'lstm' else 'A Transformer'} of width {network.width} with "
        f"{network.encoder_layers}+{network.decoder_layers} layers and {history.folder.blueprint.vocabulary.size:,} "
        f"pieces, trained for {last['step']:,} steps in {format_duration(last['seconds'])}."
    )


def _validation_charts(history: History) -> Iterator[Chart]:
    if not history.validations:
        return
    latest = history.validations[-1].figures
    metric, title = (
        ("bleu", "Validation BLEU") if history.record.data.validation_pairs else ("round_trip_bleu", "Round-trip BLEU")
    )
    curves = {direction: [(c.step, c.figures[direction][metric]) for c in history.validations] for direction in latest}
    copied = (
        {"the source, copied": max(scores["copied_bleu"] for scores in latest.values())} if metric == "bleu" else {}
    )
    ends = {checked.stage: checked.step for checked in history.validations if checked.stage != "start"}
    yield chart(title, "Step", curves, copied, marks=dict(zip(list(ends)[1:], ends.values(), strict=False)))


def _comet_charts(history: History, comet: Comet) -> Iterator[Chart]:
    curves = {}
    for direction, texts, outputs in _comparable_samples(history):
        if texts["references"]:
            scores = comet.score(texts["sources"], texts["references"], [lines for _, lines in outputs])
            curves[direction] = [(c.step, fmean(values)) for (c, _), values in zip(outputs, scores, strict=True)]
    if not curves:
        raise UserError("COMET needs references, and this run has kept none. Train with pairs, or with --valid.")
    yield chart(f"COMET, by {Path(comet.model).name}", "Step", curves)


def _loss_charts(history: History) -> Iterator[Chart]:
    for stage, group in groupby(history.updates, lambda line: line["stage"]):
        lines = list(group)
        names = [name for name in dict.fromkeys(name for line in lines for name in line) if name not in _NOT_LOSSES]
        curves = {name: [(line["seconds"], line[name]) for line in lines if name in line] for name in names}
        accuracies = {name.removesuffix("_accuracy"): curves.pop(name) for name in names if name.endswith("_accuracy")}
        yield chart(f"Stage {stage}: losses", "Seconds", curves)
        if accuracies:
            yield chart(f"Stage {stage}: the discriminators' accuracy", "Seconds", accuracies, {"chance": 0.5})


def _comparable_samples(
    history: History,
) -> Iterator[tuple[str, dict[str, list[str]], list[tuple[Checked, list[str]]]]]:
    """For each direction, the last validation's texts, and the outputs of every validation on the same."""
    kept = [(checked, samples) for checked in history.validations if (samples := history.samples(checked))]
    for direction, texts in kept[-1][1].items() if kept else ():
        own = [(checked, samples[direction]) for checked, samples in kept]
        yield (
            direction,
            texts,
            [(checked, seen["outputs"]) for checked, seen in own if seen["sources"] == texts["sources"]],
        )


def _samples(history: History) -> Iterator[Sample]:
    for direction, texts, outputs in _comparable_samples(history):
        moments = [*even_sample(history.validations, _MOMENTS - 1), history.validations[-1], history.kept]
        for i in even_sample(range(len(texts["sources"])), _SENTENCES):
            shown = [(checked, lines[i]) for checked, lines in outputs if checked in moments]
            yield Sample(direction, texts["sources"][i], "".join(texts["references"][i : i + 1]), shown)
