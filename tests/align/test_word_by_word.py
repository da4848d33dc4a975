import numpy as np
import pytest
from scipy import sparse

from tandem_mt.align.language_model import TrigramModel
from tandem_mt.align.spacing import Spacing
from tandem_mt.align.word_by_word import WordByWord
from tandem_mt.align.words import WordCorpus, split_words

FRENCH = WordCorpus(["Le chat noir dort.", "La maison noire dort.", "Le chat voit la maison.", "Le matou dort."] * 50)
ENGLISH = WordCorpus(["The black cat sleeps.", "The black house sleeps.", "The cat sees the house."] * 50)
LINKS = "le:the la:the chat:cat matou:cat maison:house noir:black noire:black dort:sleeps voit:sees .:."


@pytest.fixture(scope="module")
def table():
    weights = np.zeros((len(FRENCH.words), len(ENGLISH.words)), np.float32)
    for french, english in (link.split(":") for link in LINKS.split()):
        weights[FRENCH.index[french], ENGLISH.index[english]] = 0.7
    return sparse.csr_matrix(weights)


@pytest.mark.parametrize(
    ("french", "english"),
    [
        ("Le chat noir dort.", "The black cat sleeps."),
        ("Le chat voit maison.", "The cat sees the house."),
        ("Le chat voit la la maison.", "The cat sees the house."),
        ("Le chat voit la maisons.", "The cat sees the house."),
        ("Le 42 voit la maison.", "The 42 sees the house."),
        ("", ""),
    ],
)
def test_words_are_moved_inserted_dropped_and_copied(table, french, english):
    assert WordByWord(FRENCH, ENGLISH, table).translate([french]) == [english]


def test_neighbours_choose_among_translations_and_sentences_stay_apart(table):
    translator = WordByWord(ENGLISH, FRENCH, table.T)
    translations = translator.translate(["The cat sees the house.", ""] * 300)
    assert translations == ["Le chat voit la maison.", ""] * 300


def test_samples_vary_and_repeat_with_their_seed(table):
    translator = WordByWord(ENGLISH, FRENCH, table.T)
    first, second = (translator.translate(["The cat sleeps."] * 200, np.random.default_rng(0)) for _ in range(2))
    assert first == second
    assert max(first, key=first.count) == "Le matou dort."
    assert any("chat" in sample for sample in first)


def test_chances_of_the_next_word_add_up_to_one():
    model = TrigramModel(ENGLISH)
    history = [ENGLISH.index["the"], ENGLISH.index["black"]]
    phrases = np.array([[*history, word] for word in range(model.boundary + 1)])
    assert np.exp(model.score(phrases)).sum() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    "text", ['he said "it\'s a t-shirt" (twice).', "it &apos;s here , too .", "我们喜欢音乐，你呢？"]
)
def test_spacing_follows_the_corpus(text):
    assert Spacing([text]).join(split_words(text)) == text
