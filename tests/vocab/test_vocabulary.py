import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from tiny import TRAIN_PAIRS

from tandem_mt.training.sentences import PieceSplitter, Sentences
from tandem_mt.vocab.placeholders import PLACEHOLDERS
from tandem_mt.vocab.reserved import CONTROL_PIECES, RESERVED, RESERVED_PIECES, UNK
from tandem_mt.vocab.vocabulary import Vocabulary, VocabularySettings

TEXTS = list(zip(*TRAIN_PAIRS, strict=True))


def learn(texts=TEXTS, **settings):
    vocabulary = Vocabulary.learn(VocabularySettings(**settings), texts)
    return Vocabulary.from_files(vocabulary.settings, vocabulary.to_files().__getitem__)


SUBWORDS = {"joint": learn(), "split": learn(kind="split", algorithm="unigram")}


@pytest.mark.parametrize("kind", SUBWORDS)
@given(text=st.text(st.characters(codec="utf-8") | st.sampled_from(" ▁\uffff01Hund")), language=st.sampled_from([0, 1]))
@example(text="Write </s> or <unk> or <mask> or ▁ or a@@ b", language=1)
@example(text="12 m², 10⁶, 完了，好！ می\u200cخواهم", language=0)
def test_any_text_survives_and_never_becomes_a_control_token(kind, text, language):
    (ids,) = SUBWORDS[kind].encode([text], language)
    assert all(i >= len(CONTROL_PIECES) for i in ids)
    assert SUBWORDS[kind].decode(ids) == text


@pytest.mark.parametrize("kind", ["joint", "split", "words"])
def test_reserved_pieces_have_the_same_ids_in_every_vocabulary(kind):
    vocabulary = learn(kind=kind)
    assert vocabulary.pieces[:RESERVED] == RESERVED_PIECES
    assert len(set(vocabulary.pieces)) == vocabulary.size
    (ids,) = vocabulary.encode([f"dog {PLACEHOLDERS[1]} cat"], 1)
    assert RESERVED_PIECES.index(PLACEHOLDERS[1]) in ids
    assert vocabulary.decode(ids) == f"dog {PLACEHOLDERS[1]} cat"


def test_a_split_vocabulary_shares_only_reserved_pieces():
    vocabulary = SUBWORDS["split"]
    (first,), (second,) = vocabulary.encode(["Hund dog."], 0), vocabulary.encode(["Hund dog."], 1)
    assert max(first) < min(second)
    assert vocabulary.decode(first + second) == "Hund dog. Hund dog."


def test_the_size_is_a_ceiling_even_with_more_characters_than_pieces():
    han = [chr(0x4E00 + i) for i in range(3000)]
    chinese = ["".join(han[i : i + 50]) for i in range(0, 3000, 50)]
    vocabulary = learn([chinese, TEXTS[1][:60]], size=1000)
    assert vocabulary.size <= 1000
    assert [vocabulary.decode(ids) for ids in vocabulary.encode(chinese, 0)] == chinese


def test_words_are_whole_and_chinese_is_segmented():
    vocabulary = learn([["我们喜欢北京。"], ["it &apos;s Beijing, isn't it?"]], kind="words")
    (chinese,), (english,) = vocabulary.encode(["我们喜欢北京。"], 0), vocabulary.encode(["it &apos;s Beijing, it?"], 1)
    assert [vocabulary.decode([i]) for i in chinese] == ["我们", "喜欢", "北京", "。"]
    assert [vocabulary.decode([i]) for i in english] == ["it", "&apos;s", "Beijing", ",", "it", "?"]
    assert vocabulary.decode(english) == "it &apos;s Beijing, it?"
    assert vocabulary.encode(["Paris"], 1) == [[UNK]]


def test_split_pieces_spell_the_same_text_and_may_all_be_written():
    vocabulary = SUBWORDS["joint"]
    whole = Sentences.encode(TEXTS[1][:50], vocabulary, 1)
    split = PieceSplitter(vocabulary.halves, vocabulary.size)(whole, 0.5, np.random.default_rng(0))
    assert len(split.ids) > 1.3 * len(whole.ids)
    assert [vocabulary.decode(ids.tolist()) for ids in np.split(split.ids, split.starts[1:-1])] == list(TEXTS[1][:50])
    outputs = vocabulary.output_pieces(1, whole.ids.tolist())
    assert set(split.ids) <= set(outputs)
    assert vocabulary.pieces.index("▁Katze") not in outputs
    assert vocabulary.pieces.index("<0x0A>") not in outputs
