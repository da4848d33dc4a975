"""From an update's batches to gradients, whether a batch is whole, shared among processes, or cut to fit in memory."""

import logging
from collections.abc import Sequence

import torch
from torch import Tensor

from tandem_mt.errors import UserError
from tandem_mt.methods.method import Batch, Loss, Method, Moment
from tandem_mt.training.state import TrainingState
from tandem_mt.training.team import Team
from tandem_mt.vocab.reserved import PAD

log = logging.getLogger(__name__)


class Gradients:
    def __init__(self, state: TrainingState, team: Team) -> None:
        self._state, self._team = state, team
        self._parts = 1  # Of this process's rows

    def compute(self, method: Method, batches: Sequence[Batch], moment: Moment) -> list[Loss]:
        """Leaves each learner with the gradient of the whole batches, and gives the losses of this process's rows."""
        while True:
            try:
                losses = [loss for batch in batches for loss in self._accumulate(method, batch, moment)]
                break
            except torch.OutOfMemoryError:
                self._cut_smaller(batches)
        for learner in self._state.learners.values():
            if gradients := learner.gradients:
                self._team.add_up(list(gradients.values()))
        return losses

    def _accumulate(self, method: Method, batch: Batch, moment: Moment) -> list[Loss]:
        own = batch.rows(slice(self._team.rank, None, self._team.size))
        parts = [own.rows(slice(i, None, self._parts)) for i in range(min(self._parts, len(own.target)))]
        noted = []
        # A process with no rows still has to know which networks learn, so it takes one that counts for nothing.
        for number, part in enumerate(parts or [batch.rows(slice(1))]):
            losses = list(method.losses(part, self._state.networks, moment))
            for learner in self._state.learners.values():
                if own_losses := [loss for loss in losses if loss.trains is learner.network]:
                    terms = [loss.weight * loss.value * _share(part, batch, loss) * bool(parts) for loss in own_losses]
                    learner.accumulate(torch.stack(terms).sum(), new_batch=number == 0)
            noted += [loss._replace(value=loss.value.detach()) for loss in losses]
        return noted

    def _cut_smaller(self, batches: Sequence[Batch]) -> None:
        if self._parts * self._team.size >= max(len(batch.target) for batch in batches):
            raise UserError("One sentence does not fit in the GPU's memory. Lower network.width or batches.max_length.")
        self._parts *= 2
        for learner in self._state.learners.values():
            learner.forget_gradients()
        log.warning(f"Out of memory. From here on, each batch is computed in {self._parts} parts.")


def _share(part: Batch, whole: Batch, loss: Loss) -> Tensor | float:
    """The weight that makes the parts' means add up to the whole's."""
    if loss.per == "sentence":
        return len(part.target) / len(whole.target)
    return (part.target != PAD).sum() / (whole.target != PAD).sum()
