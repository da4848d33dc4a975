import string
import subprocess
import sys

import pytest
from fake_engines import FakeEngine
from hypothesis import given
from hypothesis import strategies as st

from tandem_mt.translation.pipeline import Translation, translate_lines
from tandem_mt.vocab.placeholders import PLACEHOLDERS

CHINESE = {"船开了。": "The boat left.", "雨停了。": "The rain stopped."}
awkward_text = st.text(
    st.sampled_from(f"aB .!\t\r\n\x85<>/{{}}%d7好。{PLACEHOLDERS[:2]}") | st.characters(codec="utf-8")
)


def translate(line, engine):
    return translate_lines([line], engine)[0]


@pytest.mark.parametrize(
    "line", ["", "   ", "***", "7.", " 1. 2. ", "<br/>", "https://example.org", "{n} %d", "Москва"]
)
def test_a_line_with_nothing_to_translate_is_passed_through(line):
    engine = FakeEngine(lambda _: "invented")
    assert translate(line, engine) == Translation(line, 0.0)
    assert engine.calls == []


def test_a_paragraph_is_split_and_keeps_its_spacing():
    engine = FakeEngine()
    translation = translate("\t The ferry left.  Dr. Weber paid 3.50 euros. Nobody waved.\tred ", engine)
    assert translation == Translation("\t The Fähre ging.  Dr. Weber paid 3.50 euros. Nobody waved.\trot ", -0.5)
    assert engine.calls == [["The ferry left.", f"Dr. Weber paid {PLACEHOLDERS[0]} euros.", "Nobody waved.", "red"]]


def test_spaces_between_sentences_follow_the_target_script():
    engine = FakeEngine(CHINESE.get, source_language="zh", known_characters=frozenset("".join(CHINESE)))
    assert translate("船开了。雨停了。", engine).text == "The boat left. The rain stopped."
    assert translate("<b>船开了。</b><i>雨停了。</i>", engine).text == "<b>The boat left.</b> <i>The rain stopped.</i>"
    engine = FakeEngine({english: chinese for chinese, english in CHINESE.items()}.get, length_ratio=0.3)
    assert translate("The boat left. The rain stopped.", engine).text == "船开了。雨停了。"


def test_a_quotation_in_another_script_keeps_the_space_after_it():
    assert translate("It says 好。 Red wine.", FakeEngine()).text == "It says 好。 rot Wein."


def test_an_endless_sentence_is_translated_in_pieces():
    engine = FakeEngine()
    line = " ".join(["the ferry left with red wine"] * 250)
    translation = translate(line, engine)
    assert translation.text == " ".join(["the Fähre ging with rot Wein"] * 250)
    assert translation.flags == ("split",)
    assert max(map(engine.count_pieces, engine.seen)) <= engine.max_pieces


def test_a_long_sentence_is_cut_after_a_clause():
    engine = FakeEngine(max_pieces=12)
    translate("when the ferry had left the harbour, we all drank red wine in the sun", engine)
    assert engine.seen == ["when the ferry had left the harbour,", "we all drank red wine in the sun"]


def test_capitals_are_translated_in_ordinary_case_and_come_back_as_capitals():
    engine = FakeEngine()
    assert translate("THE FERRY LEFT BERLIN, {user}", engine).text == "THE FÄHRE GING BERLIN, {user}"
    assert engine.seen == [f"The ferry left Berlin, {PLACEHOLDERS[0]}"]


def test_a_lower_case_model_gets_lower_case():
    engine = FakeEngine(known_characters=frozenset(string.ascii_lowercase))
    assert translate("The Ferry left Ørsta", engine).text == "the Fähre ging Ørsta"


def test_an_acronym_in_chinese_is_not_text_in_capitals():
    engine = FakeEngine(lambda _: "I work at IBM", known_characters=frozenset("我在工作IBM"))
    assert translate("我在IBM工作", engine).text == "I work at IBM"


@pytest.mark.parametrize(
    ("line", "answer", "text", "flags"),
    [
        ("A man in a blue shirt.", "Ein Mann in in in in in Blau.", "Ein Mann in Blau.", ("repetition",)),
        ("He said that it was so.", "Er sagte" + " dass es so" * 3, "Er sagte dass es so", ("repetition",)),
        ("It is very good.", "这很好很好很好很好很好。", "这很好。", ("repetition",)),
        ("No, no, no!", "Nein, nein, nein!", "Nein, nein, nein!", ()),
        ("Go go go go go go", "Los los los los los los", "Los los los los los los", ()),
        ("A billion.", "1000000000000 und so.....", "1000000000000 und so.....", ()),
        ("The ferry left the harbour in the rain.", "Die.", "Die.", ("too_short",)),
        ("Of course it is.", "Ja.", "Ja.", ()),
        ("Hello.", " ", "Hello.", ("too_short",)),
        ("Hello you.", "Hallo\n\u2028du.\r", "Hallo du.", ()),
    ],
)
def test_guards(line, answer, text, flags):
    assert translate(line, FakeEngine(lambda _: answer)) == Translation(text, -0.5, flags)


def test_an_output_that_hit_its_limit_is_flagged():
    translation = translate("Laugh.", FakeEngine(lambda _: "ha" * 30, finished=False))
    assert (translation.text, translation.flags) == ("ha", ("repetition", "unfinished"))


def test_alternatives_are_distinct():
    engine = FakeEngine(lambda sentence: [f"a {sentence}", f"a  {sentence}", f"b {sentence}"])
    one, two = translate_lines(["Go.", "Go. Stay."], engine, nbest=3)
    assert one == Translation("a Go.", -0.5, (), (Translation("b Go.", -2.5),))
    assert [two.text, *(other.text for other in two.alternatives)] == ["a Go. a Stay.", "b Go. b Stay."]


@given(st.lists(awkward_text, max_size=6), awkward_text)
def test_as_many_lines_out_as_in_each_as_if_alone(lines, noise):
    engine = FakeEngine(lambda sentence: noise + sentence[::-1], max_pieces=5)
    translations = translate_lines(lines, engine)
    assert len(engine.calls) <= 1
    assert translations == [translate(line, engine) for line in lines]
    assert all(len(f"{translation.text}.".splitlines()) == 1 for translation in translations)


@given(st.text(f"aB .!\t<>/{{}}%d7好。{PLACEHOLDERS[:2]}"))
def test_a_copying_engine_loses_nothing(line):
    translation = translate(line, FakeEngine(lambda sentence: sentence))
    assert "".join(translation.text.split()) == "".join(line.split())


def test_the_pipeline_imports_nothing_heavy():
    code = "import sys, tandem_mt.translation.pipeline, tandem_mt.translation.documents; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "scipy", "numpy", "polib"} & set(modules)
