from toy_pairs import SOURCE_WORDS, TRANSLATION, toy_pairs

from tandem_mt.align.families import FamilyCorpus
from tandem_mt.align.lexicon import clear_links
from tandem_mt.align.words import WordCorpus

STEMS = ["rot", "gelb", "blau", "klein", "jung", "weiß"]


def family_of(word, text):
    corpus = WordCorpus([text])
    families = FamilyCorpus(corpus)
    assert families.counts.sum() == corpus.counts.sum()
    return families.words[families.of_word[corpus.index[word]]]


def test_words_that_differ_by_a_common_ending_are_one_family():
    text = " ".join(f"{stem}en {stem}en {stem}em {stem}e" for stem in STEMS) + " gelbsucht jungfer"
    assert [family_of(word, text) for word in ("rotem", "gelbe", "jungfer")] == ["roten", "gelben", "jungfer"]


def test_only_a_rare_compound_joins_its_last_part():
    text = "jacke " * 30 + "lederjacke " * 12 + "regenjacke"
    assert [family_of(word, text) for word in ("regenjacke", "lederjacke")] == ["jacke", "lederjacke"]


def test_a_few_pairs_give_true_seeds():
    links = dict(clear_links(toy_pairs(150)))
    assert set(SOURCE_WORDS[:20]) <= links.keys()
    assert sum(TRANSLATION[word] == other for word, other in links.items()) > 0.95 * len(links)
    assert clear_links([]) == []
