"""Ways of training on from one model: equal updates in each arm, several seeds, and a paired test."""

import json
from argparse import Namespace
from collections.abc import Mapping
from statistics import fmean
from typing import NamedTuple

import numpy as np
from cases import Case, settings, train
from harness import journal, write_lines

from tandem_mt import Translator
from tandem_mt.corpus.lines import read_lines
from tandem_mt.metrics.bootstrap import resampled
from tandem_mt.metrics.scores import Scorer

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
    at_start = control = _resampled_bleu(given, name, start)
    recipe = json.loads((given.runs / name / "run.json").read_bytes())["recipe"]
    kept = {f"{group}.{key}": recipe[group][key] for group, keys in _KEPT_FROM_THE_START.items() for key in keys}
    common = f"--init {given.runs / name} --steps {steps}{settings(kept)}"
    print(f"\n| {name} | Seeds | BLEU | Over the start | Over the control | Seconds |\n|---|---|---|---|---|---|")
    print(f"| The start | | {at_start[0]:.2f} | | | |")
    for number, (title, arm) in enumerate(arms.items()):
        runs = {
            f"{name}-{_slug(title)}-{seed}": start._replace(arguments=f"{common} --seed {seed} {arm.arguments}")
            for seed in range(1, arm.seeds + 1)
        }
        bleu = np.mean([_resampled_bleu(given, *run) for run in runs.items()], axis=0)
        control = control if number else bleu
        seconds = fmean(journal(given.runs / run)[-1]["seconds"] for run in runs)
        gains = _gain(bleu - at_start), _gain(bleu - control) if number else ""
        print(f"| {title} | {arm.seeds} | {bleu[0]:.2f} | {' | '.join(gains)} | {seconds:.0f} |", flush=True)


def _resampled_bleu(given: Namespace, name: str, case: Case) -> np.ndarray:
    """A run's BLEU on the test set, and then on resamples of it that are the same in every call."""
    sources, references = map(read_lines, case.test(given, case))
    if not (outputs := given.runs / f"{name}.out").exists():
        train(given, name, case)
        write_lines(outputs, Translator(given.runs / name).translate(sources))
    scorer = Scorer([references], lowercase="--lowercase" in case.scoring, tokenised="--tokenised" in case.scoring)
    return resampled(scorer.tally([read_lines(outputs)])[0]["bleu"])


def _gain(differences: np.ndarray) -> str:
    """With the two-sided p of a paired bootstrap over sentences."""
    gain, others = differences[0], differences[1:]
    p = (1 + (np.abs(others - others.mean()) >= abs(gain)).sum()) / len(differences)
    return f"{gain:+.2f} (p = {p:.2f})"


def _slug(title: str) -> str:
    return "-".join("".join(filter(str.isalnum, word)) for word in title.lower().split())
