import pytest

from tandem_mt.corpus.languages import check_languages, find_both, find_language, same_language
from tandem_mt.errors import UserError


def test_codes_match_as_people_write_them():
    assert all(same_language("de", code) for code in ["DE", "de-DE", "de_AT", " de "])
    assert not same_language("de", "den")


@pytest.mark.parametrize(
    ("wanted", "offered", "index"),
    [
        ("zh", ["en", "zh-Hans"], 1),
        ("pt_br", ["pt-PT", "pt", "pt-BR"], 2),
        ("pt", ["pt-PT", "pt"], 1),
        ("pt-BR", ["pt-PT", "pt"], 1),
        ("zh-Hant", ["zh-Hans-CN", "zh-Hant-TW"], 1),
        ("fr", ["de", "en"], None),
    ],
)
def test_the_nearest_code_wins(wanted, offered, index):
    assert find_language(wanted, offered) == index


def test_a_tie_is_refused():
    with pytest.raises(UserError, match="pt could mean pt-BR or pt-PT"):
        find_language("pt", ["pt-BR", "pt-PT"])


def test_one_entry_cannot_be_both_languages():
    assert find_both(("pt-BR", "pt-PT"), ["en", "pt-BR"]) is None


def test_check_languages():
    check_languages("klingon", "zh-Hans")
    check_languages("pt-BR", "pt-PT")
    with pytest.raises(UserError, match=r"'train\.de' is not a language code"):
        check_languages("train.de", "en")
    with pytest.raises(UserError, match="are one language"):
        check_languages("de-DE", "DE_de")
