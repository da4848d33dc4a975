import numpy as np
import pytest

from tandem_mt.align.spelling import cognates, inflections, known_parts, learn_respelling


def test_inflections_differ_only_in_a_short_ending():
    related = inflections(["klein", "kleinen", "kleid", "kleinigkeiten", "1990", "1991"]).toarray()
    assert related[0, 1] == related[1, 0] == 1
    assert not related[3:].any()


@pytest.mark.parametrize(
    ("word", "parts"),
    [("hund", "hund"), ("hundes", "hund"), ("hundehütten", "hund hütte"), ("katze", ""), ("大学生", "大学 生")],
)
def test_known_parts(word, parts):
    assert known_parts(word, {"hund": 9, "hütte": 3, "大学": 2, "生": 2}) == parts.split()


def test_cognates_are_each_others_closest():
    alike = cognates(["präsident", "fenster"], ["window", "presidents", "prasident"]).toarray()
    assert alike == pytest.approx(np.array([[0, 0, 1], [0, 0, 0]]))


def test_another_alphabet_is_learnt_from_a_few_loan_words_among_many_others():
    rng = np.random.default_rng(0)
    greek = str.maketrans("abdeiklmno", "αβδεικλμνο")
    words = ["".join(letters) for letters in rng.choice(list("abdeiklmno"), (400, 6))]
    translations = [(word.translate(greek), word if i < 60 else words[i - 1]) for i, word in enumerate(words)]
    assert "λεμονι".translate(learn_respelling(translations)) == "lemoni"
