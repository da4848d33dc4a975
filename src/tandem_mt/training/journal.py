"""What a run says as it goes: `metrics.jsonl` for programs, and lines of progress for people."""

import json
import logging
import math
import os
from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from tandem_mt.methods.method import Batch, Loss
from tandem_mt.training.budget import Clock, format_duration
from tandem_mt.training.validation import Verdict
from tandem_mt.vocab.reserved import PAD

log = logging.getLogger(__name__)

_UPDATES_PER_RECORD = 50
_SECONDS_PER_LINE = 15


class Journal:
    def __init__(self, path: Path, clock: Clock, keep_bytes: int) -> None:
        """Records past `keep_bytes` are of work that was lost, and will be written again."""
        self._path, self._clock = path, clock
        path.touch()
        os.truncate(path, min(keep_bytes, self.size))
        self._values: dict[str, list[Tensor]] = defaultdict(list)
        self._tokens: list[Tensor] = []
        self._recorded_at = self._said_at = clock()
        self._updates = 0

    @property
    def size(self) -> int:
        return self._path.stat().st_size

    def note(self, batch: Batch, losses: list[Loss]) -> None:
        self._tokens.append((batch.target != PAD).sum())
        for loss in losses:
            self._values[loss.name].append(loss.value.detach().float())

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
        figures["tokens_per_second"] = int(torch.stack(self._tokens).sum()) / (self._clock() - self._recorded_at)
        self._values.clear()
        self._tokens, self._updates = [], 0
        self.record(stage, step, **figures)
        return figures

    def validated(self, stage: str, step: int, verdict: Verdict, is_best: bool) -> None:
        self.record(stage, step, validation=verdict.figures, score=verdict.score, fault=verdict.fault, best=is_best)
        for direction, figures in verdict.figures.items():
            kind = "" if "bleu" in figures else "round_trip_"
            scores = f"{kind.replace('_', ' ')}BLEU {figures[kind + 'bleu']:.1f}  chrF {figures[kind + 'chrf']:.1f}"
            remark = f"  ({verdict.fault})" if verdict.fault else "  (best so far)" if is_best else ""
            log.info(f"{stage}  step {step:,}  validation {direction}  {scores}{remark}")

    def record(self, stage: str, step: int, **figures: Any) -> None:
        self._recorded_at = self._clock()
        record = {"stage": stage, "step": step, "seconds": self._recorded_at} | figures
        with self._path.open("a", encoding="utf-8") as stream:
            stream.write(json.dumps(_rounded(record)) + "\n")


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(inner) for key, inner in value.items()}
    if isinstance(value, float):
        return round(value, 4) if math.isfinite(value) else None  # JSON has no NaN.
    return value
