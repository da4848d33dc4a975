"""Ways of training on from one model: equal updates in each arm, several seeds, and a paired test."""

import json
from argparse import Namespace
from collections.abc import Mapping
from statistics import fmean
from typing import NamedTuple

import numpy as np
from cases import Case, settings, train
from harness import journal, write_lines
from plots import draw_gains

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
    stage: str = ""  # Scored as this stage leaves it. Otherwise at its best on validation, which may be the start.

    def options(self, seed: int) -> str:
        at_the_end = {"keep_stages": "true", f"stages.{self.stage}.validations": 1} if self.stage else {}
        return f"--seed {seed} {self.arguments}{settings(at_the_end)}"


def compare(given: Namespace, name: str, start: Case, steps: int, arms: Mapping[str, Arm]) -> None:
    """Prints a Markdown table, into the case's second language, and draws it. The first arm is the control."""
    at_start = control = _resampled_bleu(given, name, start)
    recipe = json.loads((given.runs / name / "run.json").read_bytes())["recipe"]
    kept = {f"{group}.{key}": recipe[group][key] for group, keys in _KEPT_FROM_THE_START.items() for key in keys}
    common = f"--init {given.runs / name} --steps {steps}{settings(kept)}"
    print(f"\n| {name} | Seeds | BLEU | Over the start | Over the control | Greedy | Over the control | Seconds |")
    print("|---" * 8 + f"|\n| The start | | {at_start[0, 0]:.2f} | | | {at_start[1, 0]:.2f} | | |")
    over_control = {}
    for number, (title, arm) in enumerate(arms.items()):
        runs = {
            f"{name}-{_slug(title)}-{seed}": start._replace(arguments=f"{common} {arm.options(seed)}")
            for seed in range(1, arm.seeds + 1)
        }
        bleu = np.mean([_resampled_bleu(given, *run, arm.stage) for run in runs.items()], axis=0)
        if number:
            over_control[title] = bleu[0] - control[0]
        else:
            control = bleu
        seconds = fmean(journal(given.runs / run)[-1]["seconds"] for run in runs)
        gains = [_gain(differences) if number else "" for differences in bleu - control]
        cells = f"{bleu[0, 0]:.2f}", _gain(bleu[0] - at_start[0]), gains[0], f"{bleu[1, 0]:.2f}", gains[1]
        print(f"| {title} | {arm.seeds} | {' | '.join(cells)} | {seconds:.0f} |", flush=True)
    draw_gains(given.runs / f"{name}.svg", over_control)


def _resampled_bleu(given: Namespace, name: str, case: Case, stage: str = "") -> np.ndarray:
    """With default decoding, and greedy: a run's BLEU on the test set, and then on each resample of it."""
    sources, references = map(read_lines, case.test(given, case))
    files = {None: given.runs / f"{name}.out", 1: given.runs / f"{name}.greedy.out"}
    if not files[None].exists():
        train(given, name, case)
    model = given.runs / name / "stages" / stage if stage else given.runs / name
    for beam, file in files.items():
        if not file.exists():
            write_lines(file, Translator(model).translate(sources, beam=beam))
    scorer = Scorer([references], lowercase="--lowercase" in case.scoring, tokenised="--tokenised" in case.scoring)
    return np.array([resampled(own["bleu"]) for own in scorer.tally([read_lines(file) for file in files.values()])])


def _gain(differences: np.ndarray) -> str:
    """With the two-sided p of a paired bootstrap over sentences."""
    gain, others = differences[0].round(9), differences[1:]  # Equal runs' means may differ by rounding.
    p = (1 + (np.abs(others - others.mean()) >= abs(gain)).sum()) / len(differences)
    return f"{gain:+.2f} (p = {p:.3f})"


def _slug(title: str) -> str:
    return "-".join("".join(filter(str.isalnum, word)) for word in title.lower().split())
