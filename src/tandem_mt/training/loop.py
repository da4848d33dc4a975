"""The one training loop. Methods give it losses; it owns everything else."""

from dataclasses import dataclass
from threading import Event

import torch

from tandem_mt.errors import Interrupted, UserError
from tandem_mt.methods.method import Method, Moment
from tandem_mt.training.data import TrainingData
from tandem_mt.training.interruption import deferred_interruption
from tandem_mt.training.journal import Journal
from tandem_mt.training.keeper import Keeper
from tandem_mt.training.mixture import Mixture
from tandem_mt.training.recipe import Stage
from tandem_mt.training.run_folder import RunFolder
from tandem_mt.training.schedule import Schedule
from tandem_mt.training.state import Position, TrainingState

_MOST_SKIPPED_IN_A_ROW = 20


@dataclass
class Loop:
    run: RunFolder
    data: TrainingData
    state: TrainingState
    position: Position
    schedule: Schedule
    keeper: Keeper
    journal: Journal
    seed: list[int]

    def train(self) -> None:
        """A resumed run passes through its finished stages only to get their networks and their data."""
        resumed_at = self.position.stage if self.position.update else -1
        for index, (name, stage) in enumerate(self.schedule.stages.items()):
            if index > resumed_at:
                self.position.enter_stage(index, self.schedule.clock())
            self.state.equip_for(stage)
            if index == resumed_at:
                self.state.restore(self.run.checkpoint)
            if not isinstance(stage.work, Method):
                deadline = self.schedule.deadline(self.position)
                stage.work.find_or_recall(self.data, deadline, self.run.stage_result(name))
            elif index >= resumed_at:
                with deferred_interruption() as interruption:
                    self._train_stage(name, stage, stage.work, interruption)

    def _train_stage(self, name: str, stage: Stage, method: Method, interruption: Event) -> None:
        position, schedule, keeper = self.position, self.schedule, self.keeper
        targets, batches = keeper.blueprint.description.targets, self.run.record.recipe.fitting_batches
        mixture = Mixture(stage, self.data, targets, batches, [*self.seed, position.stage])
        mixture.move_to(position.feeds)
        while (progress := schedule.progress(position, keeper.closing_seconds)) < 1:
            if (due := schedule.validations_due(stage, progress)) > position.validations:
                position.validations = due
                keeper.validate(name, position.step)
            applied = self._update(stage, method, mixture, Moment(position.update, progress))
            self._count(stage, applied)
            self.journal.end_update(name, position.step, schedule.seconds_left(position))
            self._checkpoint_if_needed(name, mixture, interruption)
        self.journal.flush(name, position.step)
        if position.update:
            if stage.trains_generator:
                keeper.validate(name, position.step, ends_stage=True)
            self._checkpoint_if_needed(name, mixture, interruption)

    def _checkpoint_if_needed(self, name: str, mixture: Mixture, interruption: Event) -> None:
        if interruption.is_set() or self.keeper.checkpoint_is_due():
            self.position.feeds = mixture.positions
            self.keeper.checkpoint(name, self.position)
            if interruption.is_set():
                raise Interrupted(f"Stopped at step {self.position.step:,}. The model in {self.run.path} is usable.")

    def _update(self, stage: Stage, method: Method, mixture: Mixture, moment: Moment) -> bool:
        """Whether every gradient was finite."""
        learners, networks = self.state.learners.values(), self.state.networks
        for batch in mixture.next_batches(self.state.device.place):
            losses = list(method.losses(batch, networks, moment))
            self.journal.note(batch, losses)
            for learner in learners:
                if terms := [loss.weight * loss.value for loss in losses if loss.trains is learner.network]:
                    learner.accumulate(torch.stack(terms).sum())

        applied = []
        for learner in (learner for learner in learners if learner.has_gradient):
            rate = learner.settings.rate_at(*moment, decay=stage.decay)
            if stage.fine_tuning and learner in self.state.generators:
                rate *= learner.settings.fine_tuning
            applied.append(learner.step(rate, moment.update))
        return all(applied)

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
