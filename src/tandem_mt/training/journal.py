"""What a run says as it goes: `metrics.jsonl` for programs, and lines of progress for people."""

import json
import logging
import math
import os
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from tandem_mt.files import write_atomically
from tandem_mt.methods.method import Batch, Loss
from tandem_mt.training.budget import Clock, format_duration
from tandem_mt.training.run_folder import RunFolder, samples_name
from tandem_mt.training.tensorboard import Board
from tandem_mt.training.validation import Verdict
from tandem_mt.vocab.reserved import PAD

log = logging.getLogger(__name__)

_UPDATES_PER_RECORD = 50
_SECONDS_PER_LINE = 15


class Journal:
    def __init__(self, run: RunFolder, clock: Clock, keep_bytes: int, tensorboard: bool) -> None:
        """Records past `keep_bytes` are of work that was lost, and will be written again."""
        self._run, self._path, self._clock = run, run.journal, clock
        self._path.touch()
        os.truncate(self._path, min(keep_bytes, self.size))
        self._board = Board(run.path / "tensorboard") if tensorboard else None
        self._values: dict[str, list[Tensor]] = defaultdict(list)
        self._tokens: list[Tensor] = []
        self._recorded_at = self._said_at = clock()
        self._updates = 0

    @property
    def size(self) -> int:
        return self._path.stat().st_size

    def close(self) -> None:
        if self._board:
            self._board.close()

    def begin_stage(self) -> None:
        """So that no other work counts against its speed."""
        self._recorded_at = self._said_at = self._clock()

    def note(self, batches: Sequence[Batch], losses: list[Loss]) -> None:
        self._tokens += [(batch.target != PAD).sum() for batch in batches]
        for loss in losses:
            self._values[loss.name].append(loss.value.float())

    def end_update(self, stage: str, step: int, seconds_left: float) -> None:
        self._updates += 1
        is_time_to_speak = self._clock() - self._said_at > _SECONDS_PER_LINE
        if is_time_to_speak or self._updates >= _UPDATES_PER_RECORD:
            figures = self.flush(stage, step)
            if is_time_to_speak:
                speed = figures.pop("tokens_per_second")
                losses = "  ".join(f"{name} {value:.2f}" for name, value in figures.items())
                log.info(
                    f"{stage}  step {step:,}  {losses}  {speed:,.0f} tokens/s  {format_duration(seconds_left)} left"
                )
                self._said_at = self._clock()

    def flush(self, stage: str, step: int) -> dict[str, float]:
        """Records each loss's mean since the last record."""
        if not self._tokens:
            return {}
        figures = {name: float(torch.stack(values).mean()) for name, values in self._values.items()}
        tokens = int(torch.stack(self._tokens).sum())
        figures["tokens_per_second"] = tokens / (self._clock() - self._recorded_at)
        self._values.clear()
        self._tokens, self._updates = [], 0
        self.record(stage, step, **figures, tokens=tokens)
        return figures

    def validated(self, stage: str, step: int, verdict: Verdict, is_best: bool) -> None:
        (samples := self._run.path / samples_name(stage, step)).parent.mkdir(exist_ok=True)
        write_atomically(samples, json.dumps(verdict.samples, ensure_ascii=False))
        self.record(stage, step, validation=verdict.figures, score=verdict.score, fault=verdict.fault, best=is_best)
        for direction, figures in verdict.figures.items():
            kind = "" if "bleu" in figures else "round_trip_"
            scores = f"{kind.replace('_', ' ')}BLEU {figures[kind + 'bleu']:.1f}  chrF {figures[kind + 'chrf']:.1f}"
            remark = f"  ({verdict.fault})" if verdict.fault else "  (best so far)" if is_best else ""
            log.info(f"{stage}  step {step:,}  validation {direction}  {scores}{remark}")

    def examined(self, stage: str, step: int, figures: dict[str, float], concerns: list[str]) -> None:
        self.record(stage, step, examination=figures, concerns=concerns)
        for concern in concerns:
            log.warning(f"{stage}  step {step:,}  {concern}. The best model on validation is kept in any case.")

    def record(self, stage: str, step: int, **figures: Any) -> None:
        self._recorded_at = self._clock()
        record = {"stage": stage, "step": step, "seconds": self._recorded_at} | figures
        with self._path.open("a", encoding="utf-8") as stream:
            stream.write(json.dumps(_rounded(record)) + "\n")
        if self._board:
            self._board.add(stage, step, figures)


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(inner) for key, inner in value.items()}
    if isinstance(value, float):
        return round(value, 4) if math.isfinite(value) else None  # JSON has no NaN.
    return value
