import gzip
import json

import pytest

from tandem_mt.corpus.bitext import read_bitext
from tandem_mt.corpus.lines import tidy
from tandem_mt.corpus.wordlist import read_word_list
from tandem_mt.errors import UserError

PAIRS = [("Grüße", "Greetings"), ("Ja, gern.", "Yes, gladly."), ('"Nein", rief er.', '"No," he cried.')]


def rows(template):
    return "".join(template.format(de=de, en=en, n=n) + "\n" for n, (de, en) in enumerate(PAIRS, 1))


def quoted_rows(template):
    quoted = [['"' + text.replace('"', '""') + '"' for text in pair] for pair in PAIRS]
    return "".join(template.format(de=de, en=en) + "\r\n" for de, en in quoted)


def json_lines(record):
    return "".join(json.dumps(record(de, en)) + "\n" for de, en in PAIRS)


@pytest.fixture
def read(tmp_path):
    def read(name, text, languages=("de", "en"), encoding="utf-8"):
        content = text.encode(encoding)
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return [(tidy(source), tidy(target)) for source, target in read_bitext(tmp_path / name, languages)]

    return read


SAME_PAIRS = {
    "plain.tsv": rows("{de}\t{en}"),
    "compressed.TSV.gz": rows("{de}\t{en}"),
    "aligned.tsv": rows("{de}\t{en}\t9.5e-01\t{n}\t7"),
    "numbered.tsv": rows("{n}\t{de}\t{en}"),
    "credited.tsv": rows("{de}\t{en}\tCC-BY author {n}"),
    "titled.tsv": "Our phrases\n\n" + rows("{de}\t{en}"),
    "header.tsv": "Our phrases\t\t\n\nfr\tEN\tde_DE\n" + rows("oui\t{en}\t{de}") + "\t\t\n\n",
    "names.tsv": "English\tGerman\n" + rows("{en}\t{de}"),
    "affixes.tsv": "text_en\tTarget (de-DE)\n" + rows("{en}\t{de}"),
    "roles.tsv": "note\ttarget\tsource\n" + rows("seen\t{en}\t{de}"),
    "news.en-de.tsv": rows("{en}\t{de}"),
    "overruled.en-de.tsv": "de\ten\n" + rows("{de}\t{en}"),
    "stated.tsv": "src_lang\ttgt_lang\tsrc\ttgt\nen\tfr\tyes\toui\n" + rows("en\tde\t{en}\t{de}"),
    "plain.csv": quoted_rows("{de},{en}"),
    "semicolons.csv": quoted_rows("{de};{en}"),
    "spreadsheet.csv": "\ufeffsep=;\r\nPhrases;\r\nEN-us;DE\r\n" + quoted_rows("{en};{de}").replace(", g", ",\r\ng"),
    "flat.jsonl": json_lines(lambda de, en: {"id": 1, "en": en, "DE": de}) + "\n",
    "hub.jsonl": json_lines(lambda de, en: {"id": "1", "translation": {"en": en, "de": de}}),
}


@pytest.mark.parametrize("name", SAME_PAIRS)
def test_every_layout_gives_the_same_pairs(read, name):
    assert read(name, SAME_PAIRS[name]) == PAIRS


def test_quotes_in_tsv_are_text_unless_a_spreadsheet_doubled_them(read):
    text = '"Halt\t"Stop\n"Ja"\t"Yes"\n"Ein ""Tor"""\t"A ""gate"""\n'
    assert read("a.tsv", text) == [('"Halt', '"Stop'), ('"Ja"', '"Yes"'), ('Ein "Tor"', 'A "gate"')]


@pytest.mark.parametrize(("name", "delimiter"), [("a.tsv", "\t"), ("a.csv", ",")])
def test_rows_with_an_empty_side_stay_records(read, name, delimiter):
    text = "eins|\n\nzwei\r\u2028Tore|two\ndrei\n".replace("|", delimiter)
    assert read(name, text) == [("eins", ""), ("", ""), ("zwei Tore", "two"), ("drei", "")]


def test_json_records_that_lack_a_text_stay_records(read):
    text = '{"de": "Tor", "en": null}\n{"de": "Tor"}\n{"de": 7, "en": "seven"}\n'
    assert read("a.jsonl", text) == [("Tor", ""), ("", ""), ("7", "seven")]


TMX = """<?xml version="1.0" encoding="{encoding}"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="en-US"/><body>
<tu><note>Checked</note>
 <tuv xml:lang="en-US"><seg>A <bpt i="1">&lt;b></bpt>big<ept i="1">&lt;/b></ept> <hi>gate</hi><ph>1</ph>.</seg></tuv>
 <tuv xml:lang="fr-FR"><seg>Une grande porte.</seg></tuv>
 <tuv xml:lang="de-DE"><seg>Ein großes<ph>&lt;br/></ph>Tor.</seg></tuv></tu>
<tu><tuv xml:lang="en-US"><seg>Yes</seg></tuv><tuv xml:lang="fr-FR"><seg>Oui</seg></tuv></tu>
<tu><tuv lang="DE"><seg>Hin &amp; her</seg></tuv><tuv lang="EN"><seg>To &amp; fro</seg></tuv></tu>
</body></tmx>"""

XLIFF_1 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">
<file source-language="en" target-language="fr"><body>
 <trans-unit><source>Yes</source><target>Oui</target></trans-unit></body></file>
<file source-language="en-GB" target-language="de"><body><group>
 <trans-unit><source>A <g id="1">gate</g></source><target>Ein <g id="1">Tor</g><x id="2"/></target></trans-unit>
 <trans-unit><source>No target</source><alt-trans><target>Vorschlag</target></alt-trans></trans-unit>
 <trans-unit><source>Empty</source><target/></trans-unit>
 <trans-unit><source>Draft</source><target state="needs-review-translation">Entwurf</target></trans-unit>
 <trans-unit translate="no"><source>Brand name</source><target>Brand name</target></trans-unit>
</group></body></file></xliff>"""

XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en" trgLang="de"><file><unit>
<segment state="final"><source>A <pc id="1">gate</pc></source><target>Ein <pc id="1">Tor</pc></target></segment>
<ignorable><source>, </source><target>, </target></ignorable>
<segment><source>No target</source></segment>
<segment state="initial"><source>Draft</source><target>Entwurf</target></segment>
</unit></file></xliff>"""

PO = """msgid ""
msgstr "Language: de_DE\\n"

msgctxt "menu"
msgid "Open "
"the \\"gate\\""
msgstr "Das\u2028Tor öffnen"

#, fuzzy
msgid "Draft"
msgstr "Entwurf"

msgid "Untranslated"
msgstr ""

msgid "%d file"
msgid_plural "%d files"
msgstr[0] "%d Datei"
msgstr[1] "%d Dateien"

#~ msgid "Old"
#~ msgstr "Alt"
"""


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16"])
def test_tmx(read, encoding):
    pairs = read("a.tmx.gz", TMX.format(encoding=encoding), encoding=encoding)
    assert pairs == [("Ein großes Tor.", "A big gate."), ("Hin & her", "To & fro")]


@pytest.mark.parametrize("text", [XLIFF_1, XLIFF_2], ids=["1.2", "2"])
def test_xliff_gives_finished_translations_in_either_direction(read, text):
    assert read("a.xlf", text) == [("Ein Tor", "A gate")]
    assert read("a.xlf", text, ("en", "de")) == [("A gate", "Ein Tor")]


@pytest.mark.parametrize("text", [PO, PO.replace("Language: de_DE", "")], ids=["header", "no header"])
def test_po(read, text):
    expected = [("Das Tor öffnen", 'Open the "gate"'), ("%d Datei", "%d file"), ("%d Dateien", "%d files")]
    assert read("a.po", text) == expected


def test_po_follows_the_plural_rule(read):
    header = 'msgid ""\nmsgstr "Language: lv\\nPlural-Forms: nplurals=3; plural=n==0 ? 0 : n==1 ? 1 : 2;\\n"\n\n'
    entry = 'msgid "day"\nmsgid_plural "days"\nmsgstr[0] "dienu"\nmsgstr[1] "diena"\nmsgstr[2] "dienas"\n'
    assert read("a.po", header + entry, ("en", "lv")) == [("day", "diena"), ("days", "dienas")]


REFUSALS = {
    "three.tsv": ("Tor\tporte\tgate\nJa\toui\tyes\n", "line 1: cannot tell which fields .* name two de and en"),
    "one.tsv": ("Ein Tor\nZwei Tore\n", "Separate the columns by tabs"),
    "french.tsv": ("fr\ten\noui\tyes\n", "among 'fr', 'en'"),
    "half-known.tsv": ("English\tHochdeutsch\ngate\tTor\n", "among 'English', 'Hochdeutsch'"),
    "regions.tsv": ("de-AT\tde-CH\ten\n", r"regions\.tsv: The language de could mean de-at or de-ch"),
    "quoted.tsv": ('"de"\t"en"\n' + quoted_rows("{de}\t{en}"), r"Rename it to end in \.csv"),
    "mac.csv": ("de,en\rTor,gate\rJa,yes\r", "CR alone"),
    "comma.csv": ("de,en\nTor,gate\nJa, gern,yes\n", "line 3 is not valid CSV: it has 3 fields"),
    "open.csv": ('de,en\nTor,gate\n"Ja,yes\nNein,no\n', "line 3 is not valid CSV"),
    "broken.jsonl": ('{"de": "a", "en": "b"}\n{"de": ', "line 2 is not JSON"),
    "deep.jsonl": ("[" * 100_000, "line 1 is not JSON"),
    "keys.jsonl": ('{"fr": "oui", "en": "yes"}', "among 'fr', 'en'"),
    "list.jsonl": ('{"de": ["a"], "en": "b"}', "line 1 has a list"),
    "surrogate.jsonl": ('{"de": "\\ud83d", "en": "b"}', "line 1 has half of a surrogate pair"),
    "other.tmx": (TMX.format(encoding="UTF-8").replace("de-DE", "it").replace("DE", "it"), "en-us, fr-fr, it"),
    "other.xlf": (XLIFF_2.replace('"de"', '"it"'), "Its languages are en, it"),
    "other.po": (PO.replace("de_DE", "it"), "Its languages are it"),
    "broken.po": ('msgid "a"\nnonsense\n', "line 2"),
    "sheet.xlsx": ("", r"Save it as \.tsv"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_refusals_name_the_file_and_the_cause(read, name):
    text, message = REFUSALS[name]
    with pytest.raises(UserError, match=message) as refusal:
        read(name, text)
    assert name in str(refusal.value)


@pytest.mark.parametrize(
    "text",
    ["Tor\tgate\t0.9\nrot\tred\t0.8\n", "EN\tDE\ngate\tTor\n\ngate\tTor\nred \trot\nblue\t\n"],
    ids=["lexicon", "header"],
)
def test_a_word_list_has_the_source_first_unless_a_header_says_otherwise(tmp_path, text):
    (tmp_path / "en-de.tsv").write_text(text)
    assert read_word_list(tmp_path / "en-de.tsv", ("de", "en")) == [("Tor", "gate"), ("rot", "red")]


def test_an_empty_word_list_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("")
    with pytest.raises(UserError, match="holds no terms"):
        read_word_list(tmp_path / "a.csv", ("de", "en"))


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "language", "count", "first_english"),
    [
        ("django.de.po", "de", 354, "Afrikaans"),
        ("focus-ios.de.v12.xliff", "de", 258, "Erase browsing session"),
        ("oasis-withNotes_complex.v2.xlf", "fr", 2, "Sentence 1."),
        ("tatoeba.en-zh.tsv", "zh", 3000, "Hi."),
        ("tico19-terms.en-zh.csv", "zh", 337, "contagious"),
        ("tico19.en-zh.tmx", "zh", 3071, "about how long have these symptoms been going on?"),
    ],
)
def test_real_files(real_data, name, language, count, first_english):
    pairs = list(read_bitext(real_data / "formats" / name, (language, "en")))
    assert (len(pairs), pairs[0][1]) == (count, first_english)
