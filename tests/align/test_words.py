import pytest
from hypothesis import given
from hypothesis import strategies as st

from tandem_mt.align.words import WORD, WordCorpus, split_words


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ("Zwei Hunde, 3 Bälle.", "zwei hunde , 3 bälle ."),
        ("It's l'homme", "it 's l ' homme"),
        ("it &apos;s &quot; so &#91;", "it &apos;s &quot; so &#91;"),
        ("मैं हिन्दी बोलता हूँ।", "मैं हिन्दी बोलता हूँ ।"),
        ("我们喜欢Python音乐。", "我们 喜欢 python 音乐 。"),
        ("私はコーヒーが好きです", "私 は コーヒー が 好 きです"),
        ("ไม่รู้", "ไม่ รู้"),
    ],
)
def test_words_of_many_scripts(sentence, words):
    assert split_words(sentence) == words.split()


@given(st.text("aZ3 '&;s.我们喜欢々はコไม่ हि\u0301") | st.text())
def test_spans_are_those_of_the_words_and_cover_the_text(text):
    words = WORD.findall(text)
    assert "".join(words) == "".join(text.split())
    assert [text[slice(*match.span())] for match in WORD.finditer(text)] == words


def test_ids_count_from_the_most_frequent_word():
    corpus = WordCorpus(["b a c", "", "C"])
    assert corpus.words == ["c", "a", "b"]
    assert corpus.ids.tolist() == [2, 1, 0, 0]
    assert corpus.starts.tolist() == [0, 3, 3, 4]
