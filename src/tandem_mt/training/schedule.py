"""Dividing a budget among stages, and telling how far each has come."""

import time

from tandem_mt.methods.method import Method
from tandem_mt.training.budget import Budget, Clock
from tandem_mt.training.recipe import Stage
from tandem_mt.training.state import Position


class Schedule:
    """With a budget in steps, nothing here but the estimate of the time left depends on the clock."""

    def __init__(self, stages: list[Stage], budget: Budget, spent_before: float, clock: Clock) -> None:
        """`spent_before` is the part of the budget that earlier, finished phases of the run used."""
        self._stages, self._budget, self._clock = stages, budget, clock
        self._steps = int(budget.amount - spent_before)
        self.closing_seconds = 0.0  # Kept free for the last validation and for finishing the folder
        self._started, self._timed = 0.0, 0

    def progress(self, position: Position) -> float:
        """Through the current stage: 1 or more at its end."""
        if self._budget.unit == "steps":
            return position.update / updates if (updates := self._updates(position.stage)) else 1.0
        if not position.update:  # However late it is, every stage makes one update.
            return 0.0
        return (self._clock() - position.stage_started) / max(1e-9, self._seconds(position))

    def deadline(self, position: Position) -> float | None:
        """The end of the current stage, as a reading of `time.monotonic`."""
        return None if self._budget.unit == "steps" else time.monotonic() + self._seconds(position)

    def seconds_left(self, position: Position) -> float:
        """To be asked after each update."""
        if self._budget.unit == "seconds":
            return self._budget.amount - self._clock()
        self._started, self._timed = self._started or self._clock(), self._timed + 1
        return (self._budget.amount - position.step) * (self._clock() - self._started) / self._timed

    def part_of_run(self, stage: int) -> float:
        return self._stages[stage].share / sum(other.share for other in self._stages if isinstance(other.work, Method))

    def _seconds(self, position: Position) -> float:
        """A stage shares what is left with the later ones, so that time saved or lost is spread over them."""
        left = self._budget.amount - self.closing_seconds - position.stage_started
        return left * self._stages[position.stage].share / sum(stage.share for stage in self._stages[position.stage :])

    def _updates(self, index: int) -> int:
        """Only generator updates count against the budget. Another stage gets updates in the same proportion."""
        shares = [stage.share * stage.trains_generator for stage in self._stages]
        steps_per_share = self._steps / sum(shares)
        if not shares[index]:
            return max(1, round(self._stages[index].share * steps_per_share))
        return round(sum(shares[: index + 1]) * steps_per_share) - round(sum(shares[:index]) * steps_per_share)
