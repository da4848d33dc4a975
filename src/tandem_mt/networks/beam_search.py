"""Batched, cached beam search. It stops and ranks as CTranslate2 does, so that the two engines agree."""

from typing import NamedTuple

import torch
from torch import Tensor

from tandem_mt.networks.generator import Generator
from tandem_mt.vocab.reserved import EOS


class Found(NamedTuple):
    ids: list[int]  # With the end token, unless the limit came first
    score: float  # Log-probability over length ** length_penalty


@torch.inference_mode()
def beam_search(
    generator: Generator, source: Tensor, to: int, *, beam: int, limit: int, length_penalty: float
) -> list[list[Found]]:
    """For each row of `source` (sentences, length), its finished hypotheses, best first."""
    language, table, device = generator.languages[to], generator.output_table(to), generator.device
    found: list[list[Found]] = [[] for _ in source]
    live = list(range(len(source)))
    state = generator.encode(source)
    prefixes = source.new_full((len(source), 1, 1), language.start)  # (live sentences, hypotheses, length)
    totals = torch.zeros(len(source), 1, device=device)  # (live sentences, hypotheses)

    for length in range(1, limit + 1):
        states, state = generator.decode(state, prefixes[:, :, -1].reshape(-1, 1))
        logits = (states[:, 0] @ table.T).float()
        log_probabilities = torch.log_softmax(logits, 1, out=logits)  # A new matrix costs more than its arithmetic.
        if length == 1:  # Text never translates to nothing.
            log_probabilities[:, language.columns[EOS]] = -torch.inf

        # Twice the beam, so that a full beam is left however many of them end.
        width = totals.shape[1]
        extended = log_probabilities.add_(totals.view(-1, 1)).view(len(live), -1)
        totals, best = extended.topk(min(2 * beam, extended.shape[1]))
        parents = best // len(table) + width * torch.arange(len(live), device=device)[:, None]
        prefixes = torch.cat([prefixes.flatten(0, 1)[parents], language.pieces[best % len(table), None]], 2)
        ends = (prefixes[:, :, -1] == EOS) | (length == limit)

        for row, rank in ends[:, :beam].nonzero().tolist():
            score = float(totals[row, rank]) / length**length_penalty
            found[live[row]].append(Found(prefixes[row, rank, 1:].tolist(), score))

        going_on = [row for row, sentence in enumerate(live) if len(found[sentence]) < beam]
        if not going_on:
            break
        rows = torch.tensor(going_on, device=device)[:, None]
        kept = rows, ends[rows[:, 0]].argsort(dim=1, stable=True)[:, :beam]
        same_sources = len(going_on) == len(live) and width == kept[1].shape[1]
        state = state.reorder(parents[kept].flatten(), same_sources=same_sources)
        prefixes, totals, live = prefixes[kept], totals[kept], [live[row] for row in going_on]

    return [sorted(hypotheses, key=lambda hypothesis: -hypothesis.score) for hypotheses in found]
