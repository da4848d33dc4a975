import pytest
from fake_engines import FakeEngine

from tandem_mt.translation.glossary import Glossary
from tandem_mt.translation.pipeline import translate_lines

TERMS = [
    *[("boat", "Kahn"), ("boat  trip", "Bootsfahrt"), ("sign in", "anmelden"), ("US", "USA"), ("C++", "C++")],
    *[("COVID-19", "Corona"), ("St. Gall", "St. Gallen"), ("Bill", "Wilhelm"), ("bill", "Rechnung")],
    *[("病毒", "virus"), ("冠状病毒", "coronavirus"), ("Tür", "door"), ("", "nothing")],
]


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("The boat left.", "The Kahn ging."),
        ("A boat trip, a boat tripod", "A Bootsfahrt, a Kahn tripod"),
        ("boats and a lifeboat", "boats and a lifeboat"),
        ("Sign in or sign in", "Anmelden or anmelden"),
        ("THE BOAT LEFT", "THE KAHN GING"),
        ("The US left us", "The USA ging us"),
        ("Bill, pay the bill", "Wilhelm, zahle the Rechnung"),
        ("COVID-19 left St. Gall", "Corona ging St. Gallen"),
        ("boat", "Kahn"),
        ("<boat>boat</boat> at https://example.org/boat", "<boat>Kahn</boat> at https://example.org/boat"),
        ("the Tu\u0308r left", "the door ging"),
    ],
)
def test_terms_are_used(line, text):
    assert translate_lines([line], FakeEngine(), glossary=Glossary(TERMS))[0].text == text


def test_terms_match_inside_text_without_spaces():
    assert list(Glossary(TERMS).find("新冠状病毒和病毒")) == [(1, 5, "coronavirus"), (6, 8, "virus")]


def test_a_term_appears_even_if_the_network_drops_it():
    (translation,) = translate_lines(["The boat left"], FakeEngine(lambda _: "Der ging"), glossary=Glossary(TERMS))
    assert (translation.text, translation.flags) == ("Der Kahn ging", ("repaired",))


def test_a_term_is_forced_only_where_the_network_does_not_write_it():
    engine = FakeEngine()
    translations = translate_lines(
        ["The ferry left", "red wine"], engine, glossary=Glossary([("ferry", "Fähre"), ("wine", "Wei")])
    )
    assert [translation.text for translation in translations] == ["The Fähre ging", "rot Wei"]
    assert [len(call) for call in engine.calls] == [2, 1]


def test_many_terms_with_one_first_word():
    glossary = Glossary([(f"part w{number}", f"Teil {number}") for number in range(20_000)])
    assert list(glossary.find("a part w19999 " * 1000))[-1].translation == "Teil 19999"
