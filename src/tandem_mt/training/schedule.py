"""Dividing a budget among stages, and telling how far each has come."""

import time

from tandem_mt.methods.method import Method
from tandem_mt.training.budget import Budget, Clock
from tandem_mt.training.recipe import Stage
from tandem_mt.training.state import Position


class Schedule:
    """With a budget in steps, nothing here but the estimate of the time left depends on the clock."""

    def __init__(
        self, stages: dict[str, Stage], budget: Budget, first_step: int, validations: int, clock: Clock
    ) -> None:
        """`first_step` is where an earlier, finished phase of the run ended."""
        self.stages, self.clock = stages, clock
        self._budget, self._first_step, self._validations = budget, first_step, validations
        self._timing_since, self._updates_timed = 0.0, 0

    def progress(self, position: Position, closing_seconds: float) -> float:
        """Through the current stage: 1 or more at its end. `closing_seconds` are kept free at the run's end."""
        if self._budget.unit == "steps":
            return position.update / updates if (updates := self._updates(position.stage)) else 1.0
        if not position.update:  # However late it is, every stage makes one update.
            return 0.0
        seconds = self._seconds(position, closing_seconds)
        return (self.clock() - position.stage_started) / max(1e-9, seconds)

    def deadline(self, position: Position) -> float | None:
        """The end of a stage that starts now, as a reading of `time.monotonic`."""
        return None if self._budget.unit == "steps" else time.monotonic() + self._seconds(position, 0)

    def validations_due(self, stage: Stage, progress: float) -> int:
        """By this point of the stage, not counting the one at its end."""
        part = stage.share / sum(other.share for other in self.stages.values() if isinstance(other.work, Method))
        return int(progress * (stage.validations or round(self._validations * part))) if stage.trains_generator else 0

    def seconds_left(self, position: Position) -> float:
        """To be asked after each update."""
        if self._budget.unit == "seconds":
            return self._budget.amount - self.clock()
        self._timing_since, self._updates_timed = self._timing_since or self.clock(), self._updates_timed + 1
        return (self._budget.amount - position.step) * (self.clock() - self._timing_since) / self._updates_timed

    def _seconds(self, position: Position, kept_free: float) -> float:
        """A stage shares what is left with the later ones, so that time saved or lost is spread over them."""
        shares = [stage.share for stage in self.stages.values()][position.stage :]
        return (self._budget.amount - kept_free - position.stage_started) * shares[0] / sum(shares)

    def _updates(self, index: int) -> int:
        """Only generator updates count against the budget. Another stage gets updates in the same proportion."""
        stages = list(self.stages.values())
        shares = [stage.share * stage.trains_generator for stage in stages]
        steps_per_share = (self._budget.amount - self._first_step) / sum(shares)
        if not shares[index]:
            return max(1, round(stages[index].share * steps_per_share))
        return round(sum(shares[: index + 1]) * steps_per_share) - round(sum(shares[:index]) * steps_per_share)
