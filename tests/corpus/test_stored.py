import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tandem_mt.corpus.stored import Pairs, Text

lines = st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\n")))


@given(lines)
def test_stored_text_reads_as_a_list_does(sentences):
    text = Text.of(sentences)
    assert list(text) == [text[i] for i in range(len(text))] == sentences
    assert text[1::2] == list(text.take(np.arange(1, len(text), 2))) == sentences[1::2]
    assert list(Pairs.of(zip(sentences, sentences[::-1], strict=True))) == list(
        zip(sentences, sentences[::-1], strict=True)
    )


@given(lines, st.randoms())
def test_distinct_sentences_owe_nothing_to_their_order(sentences, rng):
    distinct = list(Text.of(sentences).distinct())
    assert sorted(distinct) == sorted(set(sentences))
    assert list(Text.of(rng.sample(sentences * 2, 2 * len(sentences))).distinct()) == distinct
