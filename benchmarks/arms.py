"""Ways of training on from one model: equal updates in each arm, several seeds, and a paired test."""

import json
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from cases import Case, result_of, settings
from harness import journal
from sacrebleu.metrics import BLEU

from tandem_mt import Translator
from tandem_mt.corpus.lines import read_lines

RESAMPLES = 1000
_KEPT_FROM_THE_START = {
    "network": ["dropout"],
    "batches": ["tokens", "split_source", "split_target"],
    "optimizer": ["learning_rate", "weight_decay"],
}


class Arm(NamedTuple):
    arguments: str
    seeds: int = 1


def compare(given: Namespace, name: str, start: Case, steps: int, arms: Mapping[str, Arm]) -> None:
    """Prints a Markdown table, into the case's second language. The first arm is the control."""
    result_of(given, name, start)
    recipe = json.loads((given.runs / name / "run.json").read_bytes())["recipe"]
    kept = {f"{group}.{key}": recipe[group][key] for group, keys in _KEPT_FROM_THE_START.items() for key in keys}
    common = f"--init {given.runs / name} --steps {steps}{settings(kept)}"
    at_start = control = _resampled_bleu(given, start, [given.runs / name])
    print(f"\n| {name} | Seeds | BLEU | Over the start | Over the control | Seconds |\n|---|---|---|---|---|---|")
    print(f"| The start | | {at_start[0]:.2f} | | | |")
    for number, (title, arm) in enumerate(arms.items()):
        models = [given.runs / f"{name}-{_slug(title)}-{seed}" for seed in range(1, arm.seeds + 1)]
        for seed, model in enumerate(models, 1):
            result_of(given, model.name, start._replace(arguments=f"{common} --seed {seed} {arm.arguments}"))
        bleu = _resampled_bleu(given, start, models)
        control = control if number else bleu
        seconds = fmean(journal(model)[-1]["seconds"] for model in models)
        gains = _gain(bleu - at_start), _gain(bleu - control) if number else ""
        print(f"| {title} | {arm.seeds} | {bleu[0]:.2f} | {' | '.join(gains)} | {seconds:.0f} |", flush=True)


def _resampled_bleu(given: Namespace, case: Case, models: list[Path]) -> np.ndarray:
    """The models' mean BLEU on the test set, and then on resamples of it that are the same in every call."""
    sources, references = map(read_lines, case.test(given, case))
    metric = BLEU(
        lowercase="--lowercase" in case.scoring,
        tokenize="none" if "--tokenised" in case.scoring else "13a",
        effective_order=True,
    )
    count = len(sources)
    weights = np.vstack(
        [np.ones(count, int), np.random.default_rng(0).multinomial(count, [1 / count] * count, RESAMPLES)]
    )
    bleus = []
    for model in models:
        outputs = Translator(model).translate(sources)
        scored = (metric.sentence_score(output, [human]) for output, human in zip(outputs, references, strict=True))
        sums = (weights @ [[*s.counts, *s.totals, s.sys_len, s.ref_len] for s in scored]).tolist()
        bleus.append([BLEU.compute_bleu(row[:4], row[4:8], *row[8:]).score for row in sums])
    return np.mean(bleus, axis=0)


def _gain(differences: np.ndarray) -> str:
    """With the two-sided p of a paired bootstrap over sentences."""
    gain, resampled = differences[0], differences[1:]
    p = (1 + (np.abs(resampled - resampled.mean()) >= abs(gain)).sum()) / (1 + RESAMPLES)
    return f"{gain:+.2f} (p = {p:.2f})"


def _slug(title: str) -> str:
    return "-".join("".join(filter(str.isalnum, word)) for word in title.lower().split())
