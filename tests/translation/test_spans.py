import re
import time

import pytest
from fake_engines import FakeEngine
from hypothesis import given
from hypothesis import strategies as st

from tandem_mt.translation.markup import unmatched_tags
from tandem_mt.translation.pipeline import translate_lines
from tandem_mt.translation.spans import common_entities, find_spans
from tandem_mt.vocab.placeholders import PLACEHOLDERS

A, B, C = PLACEHOLDERS[:3]
EXAMPLE = "Hi {user}, pay <b>1,204.07</b> for %d items at https://example.org/a?id=31 🥣"


def found(text):
    return [text[start:end] for start, end in find_spans(text)]


def translate(line, *answer, **settings):
    engine = FakeEngine(*answer, **settings)
    return translate_lines([line], engine)[0], engine.seen


@pytest.mark.parametrize(
    "span",
    [
        *("{user}", "{0}", "{}", "{n:.2f}", "{{ x }}", "${x}", "%{x}", "{% if a %}", "$HOME", r"\n", r"{\an8}"),
        *("%d", "%(name)s", "%1$@", "%@", "%.2f", "%lld", "%1", "%%"),
        *("<b>", "</b>", "<br/>", '<a href="x?a>1">', "<0>", "<!-- note -->", "&amp;", "&#39;"),
        *("https://example.org/a?id=31", "www.example.de", "example.org/a", "https://example.org/A_(b)", "@anna"),
        *("a.b@example.co.uk", "1,204.07", "10:30", "2024-01-02", "10⁶", "H1N1", "👩‍👩‍👧", A),
    ],
)
def test_a_span_is_found_whole(span):
    assert found(f"see ({span}), or {span}.") == [span, span]


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("a 3-year-old", ["3"]),
        ("50% of the 5%ige", ["50", "5"]),
        ("a < b and c > d, R&D; and/or", []),
        ("2017年5月有3万人", ["2017"]),
        ("the 3rd time", []),
        ("见https://example.org/a。好", ["https://example.org/a"]),
    ],
)
def test_ordinary_text_is_left_to_the_network(text, spans):
    assert found(text) == spans


def test_spans_are_hidden_and_the_rest_is_translated():
    translation, seen = translate(EXAMPLE)
    assert seen == ["Hi {}, pay {} for {} items at {} {}".format(*PLACEHOLDERS)]
    assert translation.text == "Hi {user}, zahle <b>1,204.07</b> for %d Dinge at https://example.org/a?id=31 🥣"
    assert translation.flags == ()


def test_entities_of_a_tokenised_corpus_stay_text():
    entities = common_entities(["it &apos;s here"] * 5 + ["a &amp; b"])
    assert entities == {"&apos;"}
    assert translate("it &apos;s red &amp; left", plain_entities=entities)[1] == [f"it &apos;s red {A} left"]


def test_unseen_characters_hide_their_word_only_where_words_have_spaces():
    translation, seen = translate("Søren left Москва € red")
    assert (translation.text, seen) == ("Søren ging Москва € rot", [f"{A} left {B} {C} red"])
    assert translate("我爱鑫淼啊", known_characters=frozenset("我爱啊"))[1] == [f"我爱{A}啊"]


def test_an_unseen_apostrophe_does_not_break_its_word():
    assert translate("It’s “red”")[1] == ['It\'s "red"']


def test_tags_around_a_sentence_bypass_the_network():
    translation, seen = translate("<p><b>The ferry left.</b> Red wine.</p>")
    assert (translation.text, seen) == ("<p><b>The Fähre ging.</b> rot Wein.</p>", ["The ferry left.", "Red wine."])


@pytest.mark.parametrize(
    ("line", "answer", "text", "flags"),
    [
        ("<b>Red</b> wine", f"vin {A} rouge {B}", "vin <b>rouge</b>", ()),
        ("a <b>red</b> wine", f"ein{A} roter {B}Wein", "ein <b>roter</b> Wein", ()),
        ("a <b>red</b> wine", f"ein {B} roter{A} Wein", "ein <b>roter</b> Wein", ("repaired",)),
        ("{a} or {b}", f"{B} oder {A}", "{b} oder {a}", ()),
        ("%s has %d", f"{B} hat {A}", "%s hat %d", ("repaired",)),
        ("pay 12 now", "zahle jetzt", "zahle 12 jetzt", ("repaired",)),
        ("pay 12 now", f"zahle {A} {A} {C} jetzt", "zahle 12 jetzt", ("repaired",)),
        ("pay 12 or 3", f"zahle{A}{B}", "zahle 12 3", ()),
        ("the 1990s", f"die {A}er", "die 1990er", ()),
        ("pay now", f"zahle {A} <i>jetzt", "zahle jetzt", ("repaired",)),
        (f"pay {B} or {A}", f"zahle {A} oder {B}", f"zahle {B} oder {A}", ()),
    ],
)
def test_what_the_network_does_with_placeholders(line, answer, text, flags):
    translation, _ = translate(line, lambda _: answer)
    assert (translation.text, translation.flags) == (text, flags)


def test_more_spans_than_placeholders():
    line = " ".join(f"pay {{n{number}}}" for number in range(20))
    translation, _ = translate(line)
    assert (translation.text, translation.flags) == (line.replace("pay", "zahle"), ("split",))


@given(
    st.lists(st.sampled_from(["red", "left.", "Wine,", "{n#}", "<t#>red</t#>", "<t#>a <u#>b</u#></t#>", "7#7", "ж#"])),
    st.lists(st.text(f"ab .{PLACEHOLDERS}", max_size=30), min_size=1),
)
def test_each_span_comes_out_once_whatever_the_engine_says(templates, answers):
    line = " ".join(template.replace("#", str(100 + number)) for number, template in enumerate(templates))
    translation, _ = translate(line, lambda sentence: answers[len(sentence) % len(answers)])
    spans = re.compile(r"\{n\d+\}|</?\w+>|ж\d+|\d+")
    assert sorted(spans.findall(translation.text)) == sorted(spans.findall(line))
    assert unmatched_tags([translation.text]) == []
    assert not set(translation.text) & set(PLACEHOLDERS)


@pytest.mark.parametrize("unit", ["<a ", '<a "', "{", "{{", "a.", "a@", "1,", "1", "%", "www.(", "a", "a-", "ж", "<!"])
def test_time_is_linear_on_text_that_nearly_holds_spans(unit):
    start = time.process_time()
    translate(unit * (30_000 // len(unit)))
    assert time.process_time() - start < 2
