"""The one training loop. Methods give it losses; it owns everything else."""

from dataclasses import dataclass
from threading import Event

import torch

from tandem_mt.errors import Interrupted, UserError
from tandem_mt.methods.method import Method, Moment
from tandem_mt.training.budget import Clock
from tandem_mt.training.data import TrainingData
from tandem_mt.training.device import Device
from tandem_mt.training.interruption import deferred_interruption
from tandem_mt.training.journal import Journal
from tandem_mt.training.keeper import Keeper
from tandem_mt.training.mixture import Mixture
from tandem_mt.training.recipe import Recipe, Stage
from tandem_mt.training.run_folder import RunFolder
from tandem_mt.training.schedule import Schedule
from tandem_mt.training.state import Position, TrainingState

_MOST_SKIPPED_IN_A_ROW = 20
_SECONDS_TO_FINISH = 2.0  # Converting the model for CTranslate2, and leaving Python


@dataclass
class Loop:
    recipe: Recipe
    stages: dict[str, Stage]
    data: TrainingData
    state: TrainingState
    position: Position
    schedule: Schedule
    keeper: Keeper
    journal: Journal
    run: RunFolder
    device: Device
    clock: Clock
    seed: list[int]
    validations: int  # In the whole run
    fine_tuning: bool  # Every stage runs at the fine-tuning rate

    def train(self) -> None:
        resumed_at = self.position.stage if self.position.update else -1
        for index, (name, stage) in enumerate(self.stages.items()):
            if index > resumed_at:
                self.position = self.position.model_copy(
                    update={"stage": index, "update": 0, "validations": 0, "feeds": {}, "stage_started": self.clock()}
                )
            self.state.equip_for(stage)
            if index == resumed_at:
                self.state.restore(self.run.checkpoint)
            if not isinstance(stage.work, Method):
                stage.work.find_or_recall(self.data, self.schedule.deadline(self.position), self.run.stage_result(name))
            elif index >= resumed_at:
                with deferred_interruption() as interruption:
                    self._train_stage(name, stage, stage.work, interruption)

    def _train_stage(self, name: str, stage: Stage, method: Method, interruption: Event) -> None:
        position, targets = self.position, self.keeper.blueprint.description.targets
        mixture = Mixture(stage, self.data, targets, self.recipe.batches, [*self.seed, position.stage])
        mixture.move_to(position.feeds)
        validations = max(1, round(self.validations * self.schedule.part_of_run(position.stage)))
        while (progress := self._progress()) < 1:
            if stage.trains_generator and int(progress * validations) > position.validations:
                position.validations = int(progress * validations)
                self.keeper.validate(name, position.step)
            self._update(stage, method, mixture, Moment(position.update, progress))
            self.journal.end_update(name, position.step, self.schedule.seconds_left(position))
            if interruption.is_set() or self.keeper.checkpoint_is_due():
                position.feeds = mixture.positions
                self.keeper.checkpoint(name, position)
            if interruption.is_set():
                raise Interrupted(f"Stopped at step {position.step:,}. The model in {self.run.path} is usable.")
        self.journal.flush(name, position.step)
        if stage.trains_generator and position.update:
            self.keeper.validate(name, position.step, ends_stage=True)

    def _progress(self) -> float:
        self.schedule.closing_seconds = _SECONDS_TO_FINISH + 1.5 * self.keeper.validation_seconds
        return self.schedule.progress(self.position)

    def _update(self, stage: Stage, method: Method, mixture: Mixture, moment: Moment) -> None:
        learners, networks = self.state.learners.values(), self.state.networks
        for batch in mixture.next_batches(self.device.place):
            losses = list(method.losses(batch, networks, moment))
            self.journal.note(batch, losses)
            for learner in learners:
                if terms := [loss.weight * loss.value for loss in losses if loss.trains is learner.network]:
                    learner.accumulate(torch.stack(terms).sum())

        applied = []
        for learner in (learner for learner in learners if learner.has_gradient):
            is_generator = learner in self.state.generators
            rate = learner.settings.rate_at(*moment, decay=stage.decay)
            if is_generator and (stage.fine_tuning or self.fine_tuning):
                rate *= learner.settings.fine_tuning
            applied.append(learner.step(rate, moment.update))
        self._count(stage, all(applied))

    def _count(self, stage: Stage, applied: bool) -> None:
        position = self.position
        position.update += 1
        position.step += stage.trains_generator
        position.skipped += not applied
        position.skipped_in_a_row = 0 if applied else position.skipped_in_a_row + 1
        if position.skipped_in_a_row >= _MOST_SKIPPED_IN_A_ROW:
            raise UserError(
                f"Stopped at step {position.step:,}: {_MOST_SKIPPED_IN_A_ROW} updates in a row were not finite. "
                "Any best model so far is kept. Try a lower optimizer.learning_rate, with a new --out."
            )
