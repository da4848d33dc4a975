import pytest
from hypothesis import given
from hypothesis import strategies as st

from tandem_mt.corpus.sentences import split_sentences


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["The ferry left.", "Dr. Weber paid 3.50 euros.", "Nobody waved."]),
        ("de-DE", ["Am 3. Mai kam er.", "Sie ging."]),
        ("zh-Hans", ["船开了。", "雨停了。"]),
        ("madeup", ["Tok ve.", "Mina ru?"]),
        ("en", ["Only one here."]),
        ("en", []),
    ],
)
def test_sentences_are_found(language, sentences):
    assert split_sentences(" " + " ".join(sentences), language) == sentences


def test_a_paragraph_longer_than_the_window_is_split_like_a_short_one():
    assert split_sentences("雨停了。" * 5000, "zh") == ["雨停了。"] * 5000
    assert split_sentences("word " * 2000 + "ends. Next one.", "en") == ["word " * 2000 + "ends.", "Next one."]


@given(
    st.text(st.sampled_from('Aa 3.!?。好"“”()\n\r\0…') | st.characters(codec="utf-8")), st.sampled_from(["en", "zh"])
)
def test_only_whitespace_is_lost(text, language):
    assert "".join("".join(split_sentences(text, language)).split()) == "".join(text.split())
