"""The attention LSTM, Twin-GAN's network (4.2). `nn.LSTM` is its Eqs. 4 to 9."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from tandem_mt.networks.dropout import Dropout
from tandem_mt.networks.generator import Generator, OutputLanguage, State, padding_bias
from tandem_mt.networks.settings import LstmSettings
from tandem_mt.vocab.reserved import PAD


class DotScore(nn.Module):
    """Eq. 12."""

    def keys(self, encoded: Tensor) -> Tensor:
        return encoded

    def forward(self, queries: Tensor, keys: Tensor) -> Tensor:
        return queries.float() @ keys.float().mT


class AdditiveScore(nn.Module):
    """Bahdanau's score, which section 5.2 names."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        inner = hidden // 2  # The (target, source, inner) tensor is this network's largest.
        self.keys = nn.Linear(hidden, inner, bias=False)
        self.query = nn.Linear(hidden, inner)
        self.weigh = nn.Linear(inner, 1, bias=False)

    def forward(self, queries: Tensor, keys: Tensor) -> Tensor:
        return self.weigh((self.query(queries)[:, :, None] + keys[:, None]).tanh()).squeeze(3).float()


def context(scores: Tensor, bias: Tensor, encoded: Tensor) -> Tensor:
    """Eqs. 10 and 11. `scores`: (rows, target length, source length); `encoded`: (rows, source length, hidden)."""
    return ((scores + bias).softmax(2) @ encoded.float()).to(encoded.dtype)


class PaddedRecurrence(nn.Module):
    """A recurrent layer, one-way or two-way, whose outputs at real tokens do not depend on padding.

    It reverses each sentence in place for the backward direction, since packed sequences are slow on a CPU.
    """

    def __init__(self, kind: type[nn.LSTM | nn.GRU], inputs: int, outputs: int, two_way: bool) -> None:
        super().__init__()
        self.onward = kind(inputs, outputs // 2 if two_way else outputs, batch_first=True)
        self.backward = kind(inputs, outputs // 2, batch_first=True) if two_way else None

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        outputs = self.onward(inputs)[0]
        if self.backward is None:
            return outputs
        rows, length = inputs.shape[:2]
        places = (lengths[:, None] - 1 - torch.arange(length, device=inputs.device)) % length
        mirror = (places + length * torch.arange(rows, device=inputs.device)[:, None]).flatten()

        def mirrored(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, mirror).view(rows, length, -1)

        return torch.cat([outputs, mirrored(self.backward(mirrored(inputs))[0])], 2)


class AttentionLstm(Generator):
    """The first decoder layer asks for the context and the others read it, so each runs a sentence in one call."""

    def __init__(self, settings: LstmSettings, languages: Sequence[OutputLanguage]) -> None:
        super().__init__(settings, languages)
        width, hidden = settings.width, settings.hidden
        self.scale = 1.0 if settings.initial_range else width**0.5
        self.dropout = Dropout(settings.dropout)
        self.encoder = nn.ModuleList(
            PaddedRecurrence(nn.LSTM, hidden if i else width, hidden, settings.bidirectional)
            for i in range(settings.encoder_layers)
        )
        self.bridge = nn.Linear(hidden, hidden)
        self.decoder = nn.ModuleList(
            nn.LSTM(hidden if i else width, hidden, batch_first=True) for i in range(settings.decoder_layers)
        )
        self.score = DotScore() if settings.attention == "dot" else AdditiveScore(hidden)
        self.combine = nn.Linear(2 * hidden, width, bias=False)
        if settings.initial_range:
            for weight in self.parameters():
                nn.init.uniform_(weight, -settings.initial_range, settings.initial_range)

    def encode(self, source: Tensor) -> State:
        real = source != PAD
        lengths = real.sum(1)
        states = self.embedding(source) * self.scale
        for layer in self.encoder:
            states = layer(self.dropout(states), lengths)
        first = self.bridge((states * real[:, :, None]).sum(1) / lengths[:, None]).tanh()
        past = {}
        for i in range(len(self.decoder)):
            past[f"hidden{i}"], past[f"cell{i}"] = first, torch.zeros_like(first)
        return State({"encoded": states, "keys": self.score.keys(states), "bias": padding_bias(source)[:, None]}, past)

    def decode(self, state: State, inputs: Tensor) -> tuple[Tensor, State]:
        source, past = state.source, {}
        fed = self.embedding(inputs) * self.scale
        for i, layer in enumerate(self.decoder):
            memory = state.past[f"hidden{i}"][None], state.past[f"cell{i}"][None]
            states, (hidden, cell) = layer(self.dropout(fed), memory)
            past[f"hidden{i}"], past[f"cell{i}"] = hidden[0], cell[0]
            if i == 0:
                attended = context(self.score(states, source["keys"]), source["bias"], source["encoded"])
            fed = states + attended  # Joining them instead would make the next layer half as large again.
        output = self.combine(self.dropout(torch.cat([states, attended], 2)))
        return output, State(source, past, state.position + inputs.shape[1])
