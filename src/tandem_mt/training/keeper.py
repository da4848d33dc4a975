"""What a run puts on the disk as it goes: the best weights so far, and checkpoints to resume from."""

from pathlib import Path

from tandem_mt.methods.examination import concerns
from tandem_mt.methods.method import Method
from tandem_mt.model.folder import WEIGHTS, Standing, read_standing
from tandem_mt.model.weights import save_weights
from tandem_mt.training.budget import Clock
from tandem_mt.training.device import seed_torch
from tandem_mt.training.journal import Journal
from tandem_mt.training.preparation import Prepared
from tandem_mt.training.run_folder import RunFolder
from tandem_mt.training.state import Position, TrainingState
from tandem_mt.training.validation import Validation

_CHECKPOINT_SECONDS = 45
_CHECKPOINT_SHARE = 0.015  # Of the run's time, at most


class Keeper:
    def __init__(
        self,
        run: RunFolder,
        prepared: Prepared,
        state: TrainingState,
        validation: Validation,
        journal: Journal,
        clock: Clock,
    ) -> None:
        self.journal = journal
        self._run, self._prepared, self._state, self._validation, self._clock = run, prepared, state, validation, clock
        self.best = read_standing(run.path / WEIGHTS) if (run.path / WEIGHTS).exists() else None
        self._next_checkpoint = clock() + _CHECKPOINT_SECONDS
        self._parameters = state.generators[0].size
        self._validation_seconds = 1 + self._parameters / 1e7  # A guess, until one has been timed
        self._examination_seconds = 0.0

    @property
    def closing_seconds(self) -> float:
        """For the last validation, converting the model for CTranslate2, the report, and leaving Python."""
        margin = min(20.0, 0.005 * self._clock())  # A long run has more to draw and more memory to give back.
        return 2 * self._validation_seconds + self._examination_seconds + 2.3 + self._parameters / 1.5e7 + margin

    def validate(self, stage: str, step: int) -> Standing:
        self.journal.flush(stage, step)
        started = self._clock()
        with self._state.averaged() as networks:
            verdict = self._validation(networks.generators)
        standing = Standing(stage=stage, step=step, score=verdict.score, fault=verdict.fault)
        is_best = self._offer(standing)
        self.journal.validated(stage, step, verdict, is_best)
        self._validation_seconds = self._clock() - started
        return standing

    def examine(self, stage: str, method: Method, position: Position) -> None:
        self.journal.flush(stage, position.step)
        started = self._clock()
        seed_torch([0])  # The same luck each time, so that the figures differ only as the networks do.
        with self._state.averaged() as networks:
            figures = self._validation.examine(method, networks)
        if not figures:
            return
        position.first_examination = position.first_examination or figures
        self.journal.examined(stage, position.step, figures, list(concerns(figures, position.first_examination)))
        self._examination_seconds = self._clock() - started

    def end_stage(self, stage: str, method: Method, position: Position) -> None:
        self.journal.flush(stage, position.step)
        if method.trains_generator:
            self.examine(stage, method, position)
            standing = self.validate(stage, position.step)
            if self._prepared.recipe.keep_stages:
                self._prepared.blueprint.write(folder := self._run.stage_model(stage))
                self._save(folder, standing)

    def checkpoint_is_due(self) -> bool:
        return self._clock() >= self._next_checkpoint

    def checkpoint(self, stage: str, position: Position) -> None:
        self.journal.flush(stage, position.step)
        position.seconds, position.journal_bytes = self._clock(), self.journal.size
        # Validating here would make the best weights depend on when the run was stopped.
        self._offer(Standing(stage=stage, step=position.step))
        self._state.save(self._run.checkpoint, position)
        cost = self._clock() - position.seconds
        self._next_checkpoint = self._clock() + max(_CHECKPOINT_SECONDS, cost / _CHECKPOINT_SHARE)

    def _offer(self, standing: Standing) -> bool:
        if self.best and not standing.is_at_least(self.best):
            return False
        self._save(self._run.path, standing)
        self.best = standing
        return True

    def _save(self, folder: Path, standing: Standing) -> None:
        save_weights(folder, [learner.average for learner in self._state.generators], standing)
