import random
import time

import numpy as np
import pytest
from scipy import sparse
from toy_pairs import SOURCE_WORDS, TRANSLATION, toy_pairs

from tandem_mt.align.lexicon import induce_lexicon
from tandem_mt.align.mining import mine
from tandem_mt.align.words import WordCorpus
from tandem_mt.corpus.lines import stream_pairs
from tandem_mt.corpus.unpairing import permuted
from tandem_mt.errors import UserError
from tandem_mt.jobs.align import find_pairs

PAIRS = toy_pairs(2000)
KNOWN_WORDS = SOURCE_WORDS[:60]


def mine_texts(sources, targets, **options):
    """Mines from a table of the commonest fifth of the words."""
    first, second = WordCorpus(sources), WordCorpus(targets)
    table = sparse.lil_matrix((len(first.words), len(second.words)), dtype=np.float32)
    for word in KNOWN_WORDS:
        if word in first.index and TRANSLATION[word] in second.index:
            table[first.index[word], second.index[TRANSLATION[word]]] = 1
    mined = mine(first, second, table.tocsr(), **options)
    return mined, [(sources[i], targets[j]) for i, j, _ in mined.pairs]


def with_partners(count):
    """1,000 lines a side, of which `count` have their translation in the other."""
    return [source for source, _ in PAIRS[:1000]], [target for _, target in PAIRS[1000 - count : 2000 - count]]


def test_permuted_pairs_are_recovered_and_teach_the_other_words():
    sources, targets = permuted(PAIRS, 1)
    mined, found = mine_texts(sources, targets)
    assert len(set(found) & set(PAIRS)) >= 0.99 * len(PAIRS)
    assert mined.has_hidden_pairs
    target_words = WordCorpus(targets).words
    best = [target_words[j] for j in mined.table.toarray().argmax(axis=1)]
    assert best == [TRANSLATION[word] for word in WordCorpus(sources).words]


def test_lines_without_a_partner_stay_unpaired():
    _, found = mine_texts(*with_partners(200))
    right = len(set(found) & set(PAIRS))
    assert right >= 170
    assert len(found) - right <= 10


def test_unrelated_files_have_no_hidden_pairs():
    mined, found = mine_texts(*with_partners(0))
    assert len(found) < 10
    assert not mined.has_hidden_pairs


def test_line_order_changes_nothing():
    sources, targets = with_partners(300)
    shuffled = [random.Random(seed).sample(lines, len(lines)) for seed, lines in enumerate([sources, targets])]
    assert mine_texts(*shuffled)[1] == mine_texts(sources, targets)[1]


def test_copies_are_paired_and_no_line_is_used_twice():
    sources, targets = permuted(PAIRS[:500], 1)
    mined, found = mine_texts([*sources, "", *[PAIRS[0][0]] * 4], [*targets, "", *[PAIRS[0][1]] * 2])
    assert found.count(PAIRS[0]) == 3
    assert len({i for i, _, _ in mined.pairs}) == len({j for _, j, _ in mined.pairs}) == len(found)


def test_copies_of_a_line_take_different_translations():
    source, target = PAIRS[0]
    sources, targets = permuted([*PAIRS[:1000], (source, f"{target} ну")], 1)
    assert {pair[1] for pair in mine_texts(sources, targets)[1] if pair[0] == source} == {target, f"{target} ну"}


@pytest.mark.parametrize(("sources", "targets"), [([], []), ([""], ["слово"]), (["word"], ["слово"])])
def test_next_to_no_text_gives_no_pairs(sources, targets):
    assert mine_texts(sources, targets)[1] == []


def test_no_round_starts_after_the_deadline():
    assert mine_texts(*permuted(PAIRS, 1), deadline=time.monotonic())[1] == []


def test_the_job_writes_texts_score_and_line_numbers(tmp_path):
    sources, targets = permuted([(source.replace(" ", "\t", 1), target) for source, target in PAIRS[:600]], 1)
    words = [f"{word}\t{TRANSLATION[word]}" for word in KNOWN_WORDS]
    for name, lines in {"a.txt": sources, "b.txt": targets, "words.tsv": words}.items():
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
    out = tmp_path / "pairs.tsv"
    count = find_pairs("de", "ru", tmp_path / "a.txt", tmp_path / "b.txt", out=out, dictionary=tmp_path / "words.tsv")
    rows = [line.split("\t") for line in out.read_text(encoding="utf-8").splitlines()]
    assert count == len(rows)
    assert len({(source, target) for source, target, *_ in rows} & set(PAIRS)) >= 590
    for source, target, score, i, j in rows:
        assert (source, target) == (sources[int(i) - 1].replace("\t", " "), targets[int(j) - 1])
        assert float(score) >= 0


def test_the_job_refuses_an_empty_file_and_to_overwrite_an_input(tmp_path):
    text, empty = tmp_path / "text", tmp_path / "empty"
    text.write_text("Hallo\n")
    empty.write_text("\n")
    with pytest.raises(UserError, match="holds no text"):
        find_pairs("de", "en", text, empty, out=tmp_path / "pairs.tsv")
    with pytest.raises(UserError, match="also an input"):
        find_pairs("de", "en", text, empty, out=text)


@pytest.mark.real_data
def test_permuted_multi30k(real_data):
    pairs = list(stream_pairs(*sorted(real_data.glob("multi30k/train.??.gz"))))[:10_000]
    first, second = map(WordCorpus, permuted(pairs, 1))
    mined = mine(first, second, induce_lexicon(first, second).table)
    found = {(first.sentences[i], second.sentences[j]) for i, j, _ in mined.pairs}
    assert len(found & set(pairs)) > 0.97 * len(pairs)
