import tracemalloc

import numpy as np
import pytest
from toy_pairs import SOURCE_WORDS, TRANSLATION, toy_pairs

from tandem_mt.align import word_alignment
from tandem_mt.align.word_alignment import Lines, WordAligner
from tandem_mt.align.words import WordCorpus


def sides(pairs):
    return [Lines.of(WordCorpus(side)) for side in zip(*pairs, strict=True)]


def test_the_table_holds_the_true_translations():
    first, second = sides(toy_pairs(1500))
    best = WordAligner.learn(first, second).table.argmax(axis=1)
    assert {word: second.corpus.words[j] for word, j in zip(first.corpus.words, best, strict=True)} == TRANSLATION


def test_translations_score_above_zero_and_other_pairs_below():
    first, second = sides(toy_pairs(1500))
    aligner = WordAligner.learn(first[:1000], second[:1000])
    assert aligner.align(first[1000:], second[1000:]).score.min() > 0
    assert np.mean(aligner.align(first[1000:], second[:500]).score < 0) > 0.95


def test_links_follow_the_words_and_the_diagonal_settles_repeats():
    a, b, c = SOURCE_WORDS[20:23]
    pair = f"{a} {b} {c} unheard {a}", " ".join(TRANSLATION[word] for word in (a, c, b, a))
    first, second = sides([pair, *toy_pairs(1000)])
    assert WordAligner.learn(first, second).align(first[:1], second[:1]).partners.tolist() == [0, 2, 1, -1, 3]


def test_words_seen_once_give_no_evidence():
    first, second = sides([("only here", "нигде больше"), *toy_pairs(300)])
    assert WordAligner.learn(first, second).align(first[:1], second[:1]).score == pytest.approx([0])


def test_the_size_of_the_blocks_changes_nothing(monkeypatch):
    first, second = sides([("", ""), *toy_pairs(200), ("", "слово")])
    whole = WordAligner.learn(first, second).align(first, second)
    monkeypatch.setattr(word_alignment, "BLOCK_CELLS", 500)
    in_blocks = WordAligner.learn(first, second).align(first, second)
    assert in_blocks.score == pytest.approx(whole.score, abs=1e-3)


def test_very_long_lines_take_little_memory():
    first, second = sides(toy_pairs(20, lengths=(5000, 6000)))
    tracemalloc.start()
    WordAligner.learn(first, second).align(first, second)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 100e6
