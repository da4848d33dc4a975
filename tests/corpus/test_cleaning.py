"""Cleaning and language guessing, on generated languages that translate word for word."""

import json
import random
import tracemalloc

import numpy as np
import pytest

from tandem_mt.corpus.cleaning import REASONS, count_reasons, judge_pairs
from tandem_mt.corpus.inputs import PairFiles
from tandem_mt.corpus.language_id import LanguageGuesser
from tandem_mt.corpus.lines import stream_pairs
from tandem_mt.corpus.stored import Pairs

WORDS = 300


def vocabulary(consonants, vowels):
    rng = random.Random(consonants)
    return [
        "".join(rng.choice(consonants) + rng.choice(vowels) for _ in range(rng.randint(1, 3))) for _ in range(WORDS)
    ]


FIRST, SECOND, THIRD = vocabulary("ktrsnm", "aei"), vocabulary("bdlsnw", "eou"), vocabulary("pgvzhl", "aiy")
HAN = [chr(0x4E00 + 7 * index) for index in range(WORDS)]


def sentences(words, count, seed=0, space=" "):
    """The same seed gives translations of the same sentences."""
    rng = random.Random(seed)
    weights = [1 / rank for rank in range(1, WORDS + 1)]
    return [space.join(rng.choices(words, weights, k=rng.randint(8, 16))) for _ in range(count)]


def corpus(count, target_words=SECOND, space=" "):
    return list(zip(sentences(FIRST, count), sentences(target_words, count, space=space), strict=True))


def dropped(pairs):
    """The reason for each dropped line, counted from 1."""
    reasons = judge_pairs(PairFiles.of([("corpus", pairs)]).pairs)
    return {line: REASONS[reason] for line, reason in enumerate(reasons, 1) if reason}


def test_pairs_are_tidied_and_dropped_with_a_reason():
    pairs = [(" u\u0308ber  all", "over all"), ("", "x"), ("über all", "over all"), ("a b", "a b"), ("Tor", "gate")]
    assert dropped(iter(pairs)) == {2: "empty side", 3: "duplicate", 4: "copy"}


@pytest.mark.parametrize("pairs", [[], [("", " ")], [("a b", "a b")]])
def test_nothing_may_be_left(pairs):
    assert len(dropped(pairs)) == len(pairs)


def test_noise_is_found_and_named_in_a_corpus_that_is_a_third_noise():
    pairs, foreign = corpus(3000), sentences(THIRD, 3000)
    expected = {}
    for index in random.Random(1).sample(range(3000), 1000):
        source, target = pairs[index]
        pairs[index], expected[index + 1] = [
            ((source, source), "copy"),
            ((target, source), "swapped sides"),
            ((source, foreign[index]), "wrong language"),
            ((target + " " + SECOND[0], target), "wrong language"),
            ((source, target[: len(target) // 6]), "length ratio"),
        ][index % 5]
    found = dropped(pairs)
    for kind in range(5):
        outcomes = [found.get(line) == reason for line, reason in expected.items() if (line - 1) % 5 == kind]
        assert np.mean(outcomes) > 0.9
    assert len(found.keys() - expected.keys()) <= 4


@pytest.mark.parametrize("count", [1, 29, 60, 1200])
def test_clean_pairs_are_kept(count):
    assert len(dropped(corpus(count))) <= count // 300


def test_lengths_are_judged_by_the_corpus_s_own_ratio():
    pairs = corpus(500, HAN, space="")
    pairs[9] = pairs[9][0], pairs[9][1] * 5
    assert dropped(pairs) == {10: "length ratio"}


def test_close_languages_keep_their_copies():
    dialect = [SECOND[index] if index % 10 == 9 else word for index, word in enumerate(FIRST)]
    pairs = corpus(1500, dialect)
    assert sum(source == target for source, target in pairs) > 400
    assert dropped(pairs) == {}


def test_interface_strings_are_kept():
    strings = [("OK", "OK"), ("%s GB", "%s GB"), ("10 / 20", "10 / 20"), ("Aus", "Switched off"), ("…", "...")]
    assert max(dropped(corpus(200) + strings), default=0) <= 200


def test_a_corpus_is_judged_without_being_held():
    sample, peaks = corpus(100), []
    for length in (20_000, 60_000):
        pairs = Pairs.of((f"{sample[i % 100][0]} {i}", sample[i % 100][1]) for i in range(length))
        tracemalloc.start()
        judge_pairs(pairs)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert (peaks[1] - peaks[0]) / 40_000 < 60  # Bytes a pair: its hash, and room to sort them.


def test_the_guesser_learns_through_wrong_lines_and_survives_storage():
    first, second = sentences(FIRST, 500), sentences(SECOND, 500)
    guesser = LanguageGuesser.learn([first[:450] + second[450:], second[:450] + first[450:]])
    unseen = sentences(FIRST, 100, seed=1) + sentences(SECOND, 2100, seed=1)
    odds = guesser.log_odds(unseen)
    assert np.sign(odds).tolist() == [-1] * 100 + [1] * 2100
    stored = json.dumps(guesser.to_json())
    assert len(stored) < 100_000
    assert LanguageGuesser.from_json(json.loads(stored)).log_odds(unseen).tolist() == odds.tolist()


def test_a_guess_depends_on_the_sentence_alone():
    guesser = LanguageGuesser.learn([sentences(FIRST, 50), sentences(SECOND, 50)])
    lines = ["", "12.", sentences(FIRST, 1)[0].replace(" ", "\n"), sentences(SECOND, 1)[0], ""]
    odds = guesser.log_odds(lines).tolist()
    assert odds == pytest.approx([guesser.log_odds([line])[0] for line in lines])
    assert odds[:2] == [0, 0]
    assert guesser.log_odds([]).shape == (0,)


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "language", "limit"),
    [
        ("multi30k", "de", 0.002),
        ("tatoeba-zh-en", "zh", 0.003),
        ("news-de-en", "de", 0.005),
        ("news-zh-en", "zh", 0.005),
        ("iwslt14", "de", 0.005),
    ],
)
def test_real_corpora_lose_little(real_data, name, language, limit):
    pairs = PairFiles.of(
        [(name, stream_pairs(*(real_data / name / f"train.{code}.gz" for code in (language, "en"))))]
    ).pairs
    reasons = count_reasons(judge_pairs(pairs))
    assert sum(reasons.values()) - reasons.get("duplicate", 0) < limit * len(pairs)
