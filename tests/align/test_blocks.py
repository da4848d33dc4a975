import time

import pytest
from toy_pairs import TRANSLATION, toy_pairs

from tandem_mt.align import blocks
from tandem_mt.align.lexicon import induce_lexicon
from tandem_mt.corpus.stored import Text
from tandem_mt.corpus.unpairing import permuted

PAIRS = toy_pairs(2400)


@pytest.fixture(scope="module")
def in_four_blocks():
    texts = [Text.of(side) for side in permuted(PAIRS, 1)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_BYTES", len(texts[1].content) // 4 + 1)
        samples = tuple(map(blocks.word_sample, texts))
        yield texts, samples, induce_lexicon(*samples, list(TRANSLATION.items())).table


def test_pairs_are_found_across_blocks_and_no_line_is_used_twice(in_four_blocks):
    (first, second), samples, _ = in_four_blocks
    assert len(samples[1].sentences) == len(second) // 4
    found = blocks.mine_in_blocks(*in_four_blocks).pairs
    assert len({(first[i], second[j]) for i, j, _ in found} & set(PAIRS)) > 0.95 * len(PAIRS)
    assert len({i for i, _, _ in found}) == len({j for _, j, _ in found}) == len(found)


def test_no_block_starts_after_the_deadline(in_four_blocks):
    assert not blocks.mine_in_blocks(*in_four_blocks, deadline=time.monotonic()).pairs
