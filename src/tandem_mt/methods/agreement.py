"""How far samples agree with their references. Both are (rows, length) ids, padded on the right."""

import torch
from torch import Tensor
from torch.nn import functional

from tandem_mt.vocab.reserved import PAD


def token_labels(samples: Tensor, references: Tensor) -> Tensor:
    """1 where the human wrote the same token after the same one, a half where only the token is there, or 0."""
    alone, in_place = _matches(samples, references, 1), _matches(samples, references, 2)
    in_place[:, 0] = samples[:, 0] == references[:, 0]
    return (alone.float() + in_place) / 2


def expected_overlap(chances: Tensor, samples: Tensor, count: int) -> Tensor:
    """Each sample's F-measure, in tokens, from each token's chance of being the human's.

    Precision alone would pay for leaving out what is hard. The `count` samples of a source are neighbouring rows, and
    their mean length stands in for the reference's.
    """
    matched, lengths = (chances * (samples != PAD)).sum(1), (samples != PAD).sum(1).float()
    usual = lengths.view(-1, count).mean(1).repeat_interleave(count)
    return usual * 2 * matched / (lengths + usual)


def gleu(samples: Tensor, references: Tensor) -> Tensor:
    """Each row's lesser of precision and recall, over n-grams of one to four tokens (Wu et al. 2016)."""
    orders = torch.arange(4, device=samples.device)
    matched = torch.stack([_matches(samples, references, n).sum(1) for n in range(1, 5)]).sum(0)
    longer = torch.maximum((samples != PAD).sum(1), (references != PAD).sum(1))
    return matched / (longer[:, None] - orders).clamp_min(0).sum(1)


def repeated_share(rows: Tensor) -> Tensor:
    """Of all tokens, those that end a pair of tokens which their row has had before."""
    return (_same_ngrams(rows, rows, 2).tril().sum(2) > 1).sum() / (rows != PAD).sum()


def _matches(samples: Tensor, references: Tensor, n: int) -> Tensor:
    """The tokens that end an n-gram of the reference. Each of those can be matched once."""
    occurrence = _same_ngrams(samples, samples, n).tril().sum(2)
    return (occurrence > 0) & (occurrence <= _same_ngrams(samples, references, n).sum(2))


def _same_ngrams(rows: Tensor, others: Tensor, n: int) -> Tensor:
    """(rows, length, other length): whether the n-grams that end at two places are equal."""
    same = equal = (rows[:, :, None] == others[:, None, :]) & (rows != PAD)[:, :, None]
    for _ in range(n - 1):
        same = equal & functional.pad(same[:, :-1, :-1], (1, 0, 1, 0))
    return same
