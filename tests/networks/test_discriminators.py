import torch
from tiny import WORDS, random_rows
from torch.nn import functional

from tandem_mt.networks.generator import padded, unpadded
from tandem_mt.networks.sentence_discriminator import SentenceDiscriminator
from tandem_mt.networks.state_discriminator import StateDiscriminator


def sentence_discriminator():
    torch.manual_seed(0)
    return SentenceDiscriminator(torch.randn(WORDS[-1] + 1, 6), channels=8)


def test_the_factored_first_layer_is_the_convolution_over_the_full_grid():
    d_s = sentence_discriminator()
    x, y = torch.randn(2, 5, 6), torch.randn(2, 7, 6)
    bordered_x, bordered_y = (functional.pad(side, (0, 0, 1, 1)) for side in (x, y))
    grid = torch.cat([bordered_x[:, :, None].expand(-1, -1, 9, -1), bordered_y[:, None].expand(-1, 7, -1, -1)], 3)
    torch.testing.assert_close(d_s.convolve_pairs(x, y), d_s.pairs(grid.permute(0, 3, 1, 2)))


def test_d_s_ignores_padding_and_the_other_sentences():
    d_s, source, target = sentence_discriminator(), random_rows(12, 1, (0, 11)), random_rows(12, 2, (0, 11))
    together = d_s(source, target)
    alone = [d_s(padded([x]), padded([y])) for x, y in zip(unpadded(source), unpadded(target), strict=True)]
    assert together.std() > 1e-3
    torch.testing.assert_close(torch.cat(alone), together)


def test_d_h_ignores_padding_and_the_other_sentences():
    torch.manual_seed(0)
    d_h, states, lengths = StateDiscriminator(6, 16), torch.randn(4, 7, 6), torch.tensor([7, 1, 4, 2])
    together = d_h(states, lengths)
    alone = [d_h(states[row, None, :length], length[None]) for row, length in enumerate(lengths)]
    assert together.std() > 1e-4
    torch.testing.assert_close(torch.cat(alone), together)
