import pytest

from tandem_mt.corpus.casing import Casing

GERMAN = ["Wo ist die Straße?", "Das ist die Katze.", "Wo ist der Hund der NATO?", "Er sagt wo, sagt er, wo er ist."]
ENGLISH = ["We think I saw the iPhone in Berlin.", "The cat sat on a mat.", "THE CAT SAT ON A MAT."]


@pytest.mark.parametrize(
    ("corpus", "text", "restored"),
    [
        (GERMAN, "WO IST DIE STRASSE DER NATO?", "Wo ist die Straße der NATO?"),
        (GERMAN, "wo ist der bahnsteig?", "Wo ist der Bahnsteig?"),
        (ENGLISH, '"THE CAT I SAW IN BERLIN HAD AN IPHONE"', '"The cat I saw in Berlin had an iPhone"'),
        (["where is berlin ?", "it &apos;s here ."], "WHERE IS BERLIN ?", "where is berlin ?"),
        (["船开了。"], "雨停了。", "雨停了。"),
        ([], "HELLO", "hello"),
    ],
)
def test_case_follows_the_corpus_also_after_saving(corpus, text, restored):
    casing = Casing.learn(corpus)
    assert casing.restore(text) == restored
    assert Casing.from_json(casing.to_json()) == casing


def test_only_exceptions_are_stored():
    assert sorted(Casing.learn(ENGLISH).exceptions.values()) == ["Berlin", "I", "iPhone"]
