"""The one training loop. Methods give it losses; it owns everything else."""

from dataclasses import dataclass
from threading import Event

from tandem_mt.errors import Interrupted, UserError
from tandem_mt.methods.method import Method, Moment
from tandem_mt.training.device import seed_torch
from tandem_mt.training.gradients import Gradients
from tandem_mt.training.interruption import deferred_interruption
from tandem_mt.training.keeper import Keeper
from tandem_mt.training.mixture import Mixture
from tandem_mt.training.preparation import Prepared
from tandem_mt.training.recipe import Stage
from tandem_mt.training.run_folder import RunFolder
from tandem_mt.training.schedule import Schedule
from tandem_mt.training.state import Position, TrainingState
from tandem_mt.training.team import Team

_MOST_SKIPPED_IN_A_ROW = 20


@dataclass
class Loop:
    """Every random choice is seeded by its place in the run, so a checkpoint needs no random state."""

    run: RunFolder
    prepared: Prepared
    state: TrainingState
    position: Position
    schedule: Schedule
    team: Team
    keeper: Keeper | None  # Only the team's leader has one.
    seed: list[int]

    def __post_init__(self) -> None:
        self._gradients = Gradients(self.state, self.team)

    def train(self) -> None:
        """A resumed run passes through its finished stages only to get their networks and their data."""
        resumed_at = self.position.stage if self.position.update else -1
        for index, (name, stage) in enumerate(self.schedule.stages.items()):
            if index > resumed_at:
                self.position.enter_stage(index, self.schedule.clock())
            seed_torch([*self.seed, index])
            self.state.equip_for(stage)
            if index == resumed_at:
                self.state.restore(self.run.checkpoint)
            if not isinstance(stage.work, Method):
                with self.team.leader_first():
                    deadline = self.schedule.deadline(self.position)
                    stage.work.find_or_recall(self.prepared.data, deadline, self.run.memo, f"stage-{name}")
            elif index >= resumed_at:
                with deferred_interruption() as interruption:
                    self._train_stage(name, stage, stage.work, interruption)

    def _train_stage(self, name: str, stage: Stage, method: Method, interruption: Event) -> None:
        position, schedule, keeper = self.position, self.schedule, self.keeper
        data, blueprint, recipe = self.prepared.data, self.prepared.blueprint, self.prepared.recipe
        seed = [*self.seed, position.stage]
        mixture = Mixture(stage, data, blueprint.description.targets, recipe.fitting_batches, seed)
        mixture.move_to(position.feeds)
        if keeper:
            if stage.trains_generator and not position.update:
                keeper.examine(name, method, position)
            keeper.journal.begin_stage()
        while (progress := self.team.leaders(schedule.progress(position, keeper.closing_seconds) if keeper else 0)) < 1:
            if keeper and (due := schedule.validations_due(stage, progress)) > position.validations:
                position.validations = due
                keeper.examine(name, method, position)
                keeper.validate(name, position.step)
            seed_torch([*seed, position.update, 1 + self.team.rank])
            self._count(stage, self._update(stage, method, mixture, Moment(position.update, progress)))
            if keeper:
                keeper.journal.end_update(name, position.step, schedule.seconds_left(position))
            self._checkpoint_if_needed(name, mixture, interruption)
        if position.update:
            if keeper:
                keeper.end_stage(name, method, position)
            self._checkpoint_if_needed(name, mixture, interruption)

    def _update(self, stage: Stage, method: Method, mixture: Mixture, moment: Moment) -> bool:
        """Whether every gradient was finite."""
        batches = list(mixture.next_batches(moment.update, self.state.device.place))
        losses = self._gradients.compute(method, batches, moment)
        if self.keeper:
            self.keeper.journal.note(batches, losses)
        applied = []
        for learner in (learner for learner in self.state.learners.values() if learner.gradients):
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

    def _checkpoint_if_needed(self, name: str, mixture: Mixture, interruption: Event) -> None:
        must_stop = self.team.any(interruption.is_set())
        if self.keeper and (must_stop or self.keeper.checkpoint_is_due()):
            self.position.feeds = mixture.positions
            self.keeper.checkpoint(name, self.position)
        if must_stop:
            self.team.wait()  # torchrun kills the others when one exits, and the leader must save first.
            raise Interrupted(f"Stopped at step {self.position.step:,}. The model in {self.run.path} is usable.")
