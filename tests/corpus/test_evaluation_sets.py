import pytest

from tandem_mt.corpus.evaluation_sets import EvaluationSet, read_test_set
from tandem_mt.errors import UserError

WMT_XML = """<dataset>
<doc id="a"><src lang="de"><p><seg id="1">Tor</seg><seg id="2">Ja</seg></p></src>
 <ref lang="en" translator="A"><p><seg id="1">gate</seg><seg id="2">yes</seg></p></ref>
 <ref lang="en" translator="B"><p><seg id="1">goal</seg></p></ref>
 <hyp lang="en"><p><seg id="1">door</seg></p></hyp></doc>
<doc id="b" testsuite="extra"><src lang="de"><p><seg id="1">Nein</seg></p></src></doc>
</dataset>"""


def document(name, text, translator="ref"):
    return f'<doc sysid="{translator}" docid="{name}">\n<p>\n<seg id="1"> {text} </seg>\n</p>\n</doc>\n'


@pytest.fixture
def read(tmp_path):
    def read(files, languages=("de", "en")):
        for name, text in files.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        return read_test_set([tmp_path / name for name in files], languages)

    return read


def test_plain_files_keep_blank_and_repeated_lines(read):
    files = {"a.de": "Tor\n\nTor\n", "a.en": "gate\n\ngate\n", "b.en": "goal\nx\n\n"}
    assert read(files) == EvaluationSet(["Tor", "", "Tor"], [["gate", "", "gate"], ["goal", "x", ""]])


def test_a_table_keeps_blank_and_repeated_rows(read):
    assert read({"a.tsv": "Tor\tgate\n\nTor\tgate\nJa\t\n"}) == EvaluationSet(
        ["Tor", "", "Tor", "Ja"], [["gate", "", "gate", ""]]
    )


def test_wmt_xml_in_both_directions(read):
    assert read({"a.xml": WMT_XML}) == EvaluationSet(["Tor", "Ja"], [["gate", "yes"], ["goal", "yes"]])
    assert read({"a.xml": WMT_XML}, ("en", "de")) == EvaluationSet(["gate", "yes"], [["Tor", "Ja"]])


def test_sgml_matches_documents_by_name(read):
    source = document("a", "R&D < 3 &amp; x&copy=1") + document("b", "Tor")
    references = document("b", "gate") + document("a", "one") + document("a", "1", "B") + document("b", "goal", "B")
    assert read({"src.sgm": source, "ref.sgm": references}) == EvaluationSet(
        ["R&D < 3 & x&copy=1", "Tor"], [["one", "gate"], ["1", "goal"]]
    )


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.de": "a\nb\n", "a.en": "a\n"}, "has 2 lines but .* has 1"),
        ({"a.de": "", "a.en": ""}, "is empty"),
        ({"a.sgm": document("a", "x")}, "one language only"),
        ({"a.sgm": document("a", "x"), "b.sgm": document("b", "x")}, "segment 1 of document a"),
        ({"a.sgm": '<seg id="1">open\n', "b.en": "x\n"}, "line 1: the segment is not closed"),
        ({"a.xml": WMT_XML.replace('"de"', '"cs"')}, "Its languages are cs, en"),
    ],
)
def test_refusals(read, files, message):
    with pytest.raises(UserError, match=message):
        read(files)


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("names", "languages", "count"),
    [
        (["wmt-test-src.fr.sgm", "wmt-test-ref.en.sgm"], ("fr", "en"), 85),
        (["wmt-sample-src-ref.xml"], ("en", "ha"), 1000),
    ],
)
def test_real_files(real_data, names, languages, count):
    found = read_test_set([real_data / "formats" / name for name in names], languages)
    assert [len(lines) for lines in [found.sources, *found.references]] == [count, count]
