"""One roll-out for every way of choosing the next input. It has no gradient: `Generator.read` scores its tokens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import Tensor, nn

from tandem_mt.networks.generator import Generator, State
from tandem_mt.vocab.reserved import EOS, PAD


class Step(NamedTuple):
    position: int
    rows: Tensor  # (live rows,): their places in the batch
    logits: Tensor  # (live rows, output pieces)
    pieces: Tensor  # (output pieces,): the id in each column


Policy = Callable[[Step], Tensor]


def greedy(step: Step) -> Tensor:
    if step.logits.is_cuda:
        return step.pieces[step.logits.argmax(1)]
    return step.pieces[step.logits.float().numpy().argmax(1)]  # NumPy's is vectorised; PyTorch's is not.


def sampling(temperature: float, floor: float = 0.0) -> Policy:
    """A draw whose chance is under `floor` gives way to the likeliest token."""

    def draw(step: Step) -> Tensor:
        chances = (step.logits.float() / temperature).softmax(1)
        # One random number a row; `torch.multinomial` draws one for every piece.
        cumulative = chances.cumsum(1)
        columns = torch.searchsorted(cumulative, torch.rand_like(cumulative[:, :1]) * cumulative[:, -1:])
        drawn = step.pieces[columns[:, 0]]
        return drawn.where(chances.gather(1, columns)[:, 0] >= floor, greedy(step)) if floor else drawn

    return draw


@contextmanager
def without_dropout(network: nn.Module) -> Iterator[None]:
    """Unlike `eval`, this leaves cuDNN's recurrent layers able to run backward."""
    dropouts = [module for module in network.modules() if module.training and not isinstance(module, nn.RNNBase)]
    for module in dropouts:
        module.training = False
    try:
        yield
    finally:
        for module in dropouts:
            module.training = True


@torch.no_grad()
def roll_out(generator: Generator, state: State, to: int, policy: Policy, limit: int) -> Tensor:
    """The tokens that `policy` feeds, (rows, at most `limit`), padded after each row's end token."""
    language, table = generator.languages[to], generator.output_table(to)
    rows = torch.arange(len(state.source["bias"]), device=generator.device)
    fed = rows.new_full((len(rows), min(limit, generator.positions)), PAD)
    tokens, ended = torch.full_like(rows, language.start), torch.zeros_like(rows, dtype=torch.bool)
    for position in range(fed.shape[1]):
        states, state = generator.decode(state, tokens[:, None])
        tokens = policy(Step(position, rows, states[:, 0] @ table.T, language.pieces)).masked_fill(ended, PAD)
        fed[rows, position] = tokens
        ended |= tokens == EOS
        live = len(rows) - int(ended.sum())
        if not live:
            break
        # Each new number of rows costs a copy of the cache and a compiled matrix kernel, so shrink in large steps.
        if (size := 1 << (live - 1).bit_length()) < len(rows):
            kept = ended.argsort(stable=True)[:size]
            rows, tokens, ended, state = rows[kept], tokens[kept], ended[kept], state.reorder(kept)
    return fed[:, : position + 1]
