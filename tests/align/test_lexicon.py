import numpy as np
import pytest

from tandem_mt.align.lexicon import MIN_FOOTHOLD, induce_lexicon
from tandem_mt.align.word_by_word import WordByWord
from tandem_mt.align.words import WordCorpus
from tandem_mt.corpus.lines import read_lines
from tandem_mt.corpus.unpairing import non_intersecting
from tandem_mt.errors import UserError
from tandem_mt.jobs.lexicon import lexicon

SIZE = 200
_rng = np.random.default_rng(0)
PLAIN = ["".join(letters) for letters in _rng.choice(list("abcdefghijklmnop"), (SIZE, 7))]
CIPHER = ["".join(letters) for letters in _rng.choice(list("αβγδεζηθικλμνξπρ"), (SIZE, 7))]


def sentences(words, *, grammar, seed):
    """Walks along a Markov chain with Zipf's frequencies. Two languages with one `grammar` are translations."""
    chances = np.random.default_rng(grammar).gamma(0.15, size=(SIZE, SIZE)) / np.arange(2, SIZE + 2)
    bounds = (chances / chances.sum(axis=1, keepdims=True)).cumsum(axis=1)
    rng = np.random.default_rng(seed)
    steps = [np.zeros(4000, int)]
    for _ in range(9):
        steps.append((bounds[steps[-1]] < rng.random((4000, 1))).sum(axis=1))
    return [" ".join(words[i] for i in walk) + "." for walk in np.transpose(steps)]


def best(first, second, table):
    return {word: second.words[j] for word, j in zip(first.words, table.toarray().argmax(axis=1), strict=True)}


@pytest.fixture(scope="module")
def corpora():
    cipher = [*sentences(CIPHER, grammar=1, seed=2), "1848 Montgomery"]
    return WordCorpus(cipher), WordCorpus([*sentences(PLAIN, grammar=1, seed=3), "Montgomerys", "1848"])


@pytest.fixture(scope="module")
def found(corpora):
    return induce_lexicon(*corpora)


def test_a_cipher_is_broken_with_no_shared_sentence_or_letter(corpora, found):
    translations = best(*corpora, found.table)
    assert np.mean([translations.get(word) == plain for word, plain in zip(CIPHER, PLAIN, strict=True)]) > 0.9
    assert found.foothold > MIN_FOOTHOLD
    assert found.table.dtype == np.float32
    assert 0 < found.table.data.min() <= found.table.data.max() <= 1


def test_rare_words_go_by_spelling(corpora, found):
    translations = best(*corpora, found.table)
    assert (translations["1848"], translations["montgomery"]) == ("1848", "montgomerys")


def test_line_order_makes_no_difference(corpora, found):
    again = induce_lexicon(*(WordCorpus(corpus.sentences[::-1]) for corpus in corpora))
    assert (again.table != found.table).nnz == 0


def test_unrelated_text_gives_no_foothold(corpora):
    assert induce_lexicon(corpora[0], WordCorpus(sentences(PLAIN, grammar=4, seed=3))).foothold < MIN_FOOTHOLD


@pytest.mark.parametrize("first", [[], [""], ["a"], ["a a a a"], ["ein Hund", "ein Ball ."] * 3])
@pytest.mark.parametrize("second", [[], ["a dog"], ["the the the dog ."] * 3])
def test_tiny_corpora_give_no_foothold_and_still_translate(first, second):
    source, target = WordCorpus(first), WordCorpus(second)
    tiny = induce_lexicon(source, target, [("Hund", "dog")])
    assert tiny.table.shape == (len(source.words), len(target.words))
    assert tiny.foothold < MIN_FOOTHOLD
    assert "7" in WordByWord(source, target, tiny.table).translate(["7"])[0]


def test_the_job_writes_a_word_list_in_which_the_dictionary_wins(corpora, tmp_path):
    first, second, known, out = (tmp_path / name for name in ("text.el", "text.en", "known.tsv", "words.tsv"))
    for path, corpus in zip((first, second), corpora, strict=True):
        path.write_text("\n".join(corpus.sentences), encoding="utf-8")
    known.write_text(f"{CIPHER[50]}\t{PLAIN[60]}\n", encoding="utf-8")
    lexicon("el", "en", first, second, out=out, dictionary=known)
    rows = [line.split("\t") for line in read_lines(out)]
    assert rows[0][:2] == [CIPHER[0], PLAIN[0]]
    assert [CIPHER[50], PLAIN[60], "1.000"] in rows


def test_the_job_refuses_an_empty_file_and_writes_nothing(tmp_path):
    empty = tmp_path / "empty.de"
    empty.write_text("\n")
    with pytest.raises(UserError, match="holds no text"):
        lexicon("de", "en", empty, empty, out=tmp_path / "words.tsv")
    assert list(tmp_path.iterdir()) == [empty]


@pytest.mark.real_data
def test_captions_translate_word_by_word(real_data):
    import sacrebleu

    def read(part):
        return [read_lines(real_data / "multi30k" / f"{part}.{language}.gz") for language in ("de", "en")]

    german, english = map(WordCorpus, non_intersecting(list(zip(*read("train"), strict=True)), 1))
    captions = induce_lexicon(german, english)
    sources, references = read("val")
    translations = WordByWord(german, english, captions.table).translate(sources)
    assert captions.foothold > MIN_FOOTHOLD
    assert sacrebleu.corpus_bleu(translations, [references], lowercase=True).score > 23.5
