"""D_h (Twin-GAN 4.3 and 5.2): are these decoder states generator 1's?"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tandem_mt.networks.lstm import PaddedRecurrence


class StateDiscriminator(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.recurrence = PaddedRecurrence(nn.GRU, width, 2 * hidden, two_way=True)
        self.perceptron = nn.Sequential(
            nn.Linear(2 * hidden, hidden),
            nn.ReLU(),
            nn.Linear(hidden, hidden),
            nn.ReLU(),
            nn.Linear(hidden, hidden),
            nn.ReLU(),
            nn.Linear(hidden, 1),
        )

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        """The logit for each row, from its first `lengths` (rows,) of `states` (rows, length, width)."""
        states = functional.layer_norm(states.float(), states.shape[2:])
        real = torch.arange(states.shape[1], device=states.device) < lengths[:, None]
        mean = (self.recurrence(states, lengths) * real[:, :, None]).sum(1) / lengths[:, None]
        return self.perceptron(mean).squeeze(1)
