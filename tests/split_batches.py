"""Gradients of a tiny network. Under torchrun, each process saves its own in the folder given."""

import sys

import torch
from tiny import random_batch, tiny_generator

from tandem_mt.methods.cycle import Cycle
from tandem_mt.methods.method import Moment
from tandem_mt.methods.twin_gan import TwinGan
from tandem_mt.training.device import Device
from tandem_mt.training.gradients import Gradients
from tandem_mt.training.recipe import Stage, checked, read_recipe
from tandem_mt.training.state import TrainingState
from tandem_mt.training.team import Team

# With nothing left to chance, since each process has its own random numbers.
METHODS = {
    "twin": TwinGan(
        first_share=0, inputs="teacher", temperature=1e-6, sampled_share=1, hard_negatives=False, policy_weight=0
    ),
    "cycle": Cycle(identity=0.1),
}


def gradients_of(method, rows, team):
    recipe = checked(read_recipe("mle", {}))
    state = TrainingState([tiny_generator()], None, recipe, Device(torch.device("cpu"), torch.float32))
    state.networks.generators[0].eval()
    state.equip_for(Stage.model_construct(work=method))
    batch = random_batch(rows)
    batch = batch._replace(source=None) if method.takes_text else batch
    Gradients(state, team).compute(method, [batch._replace(to=0), batch], Moment(0, 0.0))
    return {
        f"{owner}:{name}": gradient
        for owner, learner in state.learners.items()
        for name, gradient in learner.gradients.items()
    }


if __name__ == "__main__":
    with Team.joined() as team:
        for name, method in METHODS.items():
            for rows in (7, 1):
                torch.save(gradients_of(method, rows, team), f"{sys.argv[1]}/{name}-{rows}-{team.rank}")
