import html
import re
import time
from html.parser import HTMLParser
from xml.etree import ElementTree

import polib
import pytest
from fake_engines import FakeEngine, word_for_word
from hypothesis import given
from hypothesis import strategies as st

from tandem_mt.errors import UserError
from tandem_mt.translation import documents
from tandem_mt.translation.documents import is_document, translate_document, translate_html
from tandem_mt.translation.pipeline import translate_lines

REVIEW = 'state="needs-review-translation" state-qualifier="mt-suggestion"'
TIMES = "00:00:01,000 --> 00:00:02,000"
phrases = st.lists(st.text("abcé好<>&\"'\\/;", min_size=1).map("x{}".format), min_size=1, max_size=5).map(" ".join)


def word_by_word(lines):
    return list(map(word_for_word, lines))


def unchanged(lines):
    return lines


def xliff_1(units, attributes=' target-language="de"'):
    return f'<xliff version="1.2"><file source-language="en"{attributes}><body>{units}</body></file></xliff>'


def xliff_2(units, attributes=' trgLang="de"'):
    return f'<xliff version="2.0" srcLang="en"{attributes}><file id="f">{units}</file></xliff>'


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")

    def run(suffix, content, translate=word_by_word):
        path = folder / f"a.{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return translate_document(path, translate, ("en", "de")).decode()

    return run


def test_documents_are_known_by_suffix(tmp_path):
    assert [is_document(tmp_path / name) for name in ("a.HTML", "a.xlf", "a.pot", "a.de")] == [True, True, True, False]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("<P class=red>\r\n  red <B>wine</B>\r\n</P>", "<P class=red>\r\n  rot <B>Wein</B>\r\n</P>"),
        ("<title>red</title><li>wine<li>left", "<title>rot</title><li>Wein<li>ging"),
        ("<img alt='red' src=\"red>\" title=wine>", '<img alt=\'rot\' src="red>" title="Wein">'),
        ('<meta name="description" content="red">', '<meta name="description" content="rot">'),
        ('<input type=submit value="pay"><input value="pay">', '<input type=submit value="zahle"><input value="pay">'),
        ("red <code>red <b>red</b></code> red", "rot <code>red <b>red</b></code> rot"),
        ('<div translate="no"><div>red</div>red</div>red', '<div translate="no"><div>red</div>red</div>rot'),
        ("<ul><li class=notranslate>red<li>red</ul>", "<ul><li class=notranslate>red<li>rot</ul>"),
        ("<script>a<b; '<p>red'</script><!-- red -->red", "<script>a<b; '<p>red'</script><!-- red -->rot"),
        ("red &lt;g1&gt; &amp; <i>a</i> &lt;script&gt;", "rot &lt;g1&gt; &amp; <i>a</i> &lt;script&gt;"),
        ("<p>&copy;&nbsp;2024</p><pre>red</pre>", "<p>&copy;&nbsp;2024</p><pre>red</pre>"),
    ],
)
def test_html(source, target):
    assert translate_html(source, word_by_word) == target


def test_inline_markup_stays_inside_its_sentence_and_there_is_one_call():
    engine = FakeEngine()

    def through_the_pipeline(lines):
        return [translation.text for translation in translate_lines(lines, engine)]

    page = '<h1>Wine</h1><p>The <a href="/x">red\n ferry</a> left.</p><p>Wine</p>'
    translated = '<h1>Wein</h1><p>The <a href="/x">rot Fähre</a> ging.</p><p>Wein</p>'
    assert translate_html(page, through_the_pipeline) == translated
    assert engine.calls == [["Wine", "The \ufdd0 red ferry\ufdd1 left."]]


@pytest.mark.parametrize(
    ("answer", "target"),
    [
        ("c <g1>d</g1>", "c <b>d</b>"),
        ("</g1>c<g1> d", "<b>c</b> d"),
        ("c", "c<b></b>"),
        ("<g1>c</g1><g1>d</g1><script>", "<b>c</b>d&lt;script&gt;"),
    ],
)
def test_markup_survives_a_careless_translator(answer, target):
    assert translate_html("<b>a</b> b", lambda _: [answer]) == target


@given(phrases, phrases)
def test_html_round_trip(source, translation):
    def page(text):
        return f'<p title="{html.escape(text)}">{html.escape(text)}</p>'

    assert translate_html(page(source), unchanged) == page(source)
    events, parser = [], HTMLParser()
    parser.handle_data, parser.handle_starttag = events.append, lambda *tag: events.append(tag)
    parser.feed(translate_html(page(source), lambda lines: [translation] * len(lines)))
    assert events == [("p", [("title", translation)]), translation]


@given(st.lists(st.sampled_from(["<", ">", "</", "b", "p", "pre", "script", " alt=", '"', "<!--", "&", "\n", "é"])))
def test_broken_html_is_not_changed_by_copying(pieces):
    assert translate_html("".join(pieces), unchanged) == "".join(pieces)


def test_subtitles_keep_their_times_lines_and_speakers(run):
    def subtitles(first, second):
        return f"\ufeff1\n{TIMES}\n{first}\n\n2\n{TIMES} X1:4\n{second}\n\n3\n{TIMES}\n42".replace("\n", "\r\n")

    asked = []
    source = subtitles('<font color="x">The ferry\nleft</font>', "- Red?\n- Wine.")
    translated = run("srt", source, lambda lines: asked.extend(lines) or word_by_word(lines))
    assert asked == ['<font color="x">The ferry left</font>', "- Red?", "- Wine."]
    assert translated == subtitles('<font color="x">The\nFähre ging</font>', "- rot?\n- Wein.")


@given(st.lists(st.lists(phrases, min_size=1, max_size=3), max_size=4), st.text("ab \n->", max_size=12))
def test_srt_round_trip(run, cues, translation):
    source = "".join(f"{number}\n{TIMES}\n" + "\n".join(cue) + "\n\n" for number, cue in enumerate(cues))
    assert run("srt", source, unchanged) == source
    blocks = run("srt", source, lambda lines: [translation] * len(lines)).split("\n\n")[:-1]
    assert [block.split("\n")[:2] for block in blocks] == [[str(number), TIMES] for number in range(len(cues))]
    assert all(block.count("-->") == 1 for block in blocks)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ('#: a.py:1\nmsgid "red"\nmsgstr ""\n', '#: a.py:1\n#, fuzzy\nmsgid "red"\nmsgstr "rot"\n'),
        ('#, c-format\r\nmsgid "red %d"\r\nmsgstr ""', '#, fuzzy, c-format\r\nmsgid "red %d"\r\nmsgstr "rot %d"'),
        ('#, fuzzy\nmsgid "red"\nmsgstr ""', '#, fuzzy\nmsgid "red"\nmsgstr "rot"'),
        ('msgid "red"\nmsgstr ""\n"blau"\n', 'msgid "red"\nmsgstr ""\n"blau"\n'),
        ('#, x\n#~ msgid "a"\nmsgid "red"\nmsgstr ""', '#, x\n#~ msgid "a"\n#, fuzzy\nmsgid "red"\nmsgstr "rot"'),
        (
            'msgctxt "red"\nmsgid ""\n"red\\n"\n"\\"wine\\"\\033\\n"\nmsgstr ""',
            '#, fuzzy\nmsgctxt "red"\nmsgid ""\n"red\\n"\n"\\"wine\\"\\033\\n"\nmsgstr "rot\\n\\"Wein\\"\\033\\n"',
        ),
    ],
)
def test_po(run, source, target):
    assert run("po", source) == target


@pytest.mark.parametrize(("count", "forms"), [(1, ["Dinge"]), (3, ["Wein", "Dinge", "Dinge"])])
def test_po_plurals_follow_the_header(run, count, forms):
    header = f'msgid ""\nmsgstr "Language: de_DE\\nPlural-Forms: nplurals={count};\\n"\n\n'
    translated = run("po", header + 'msgid "wine"\nmsgid_plural "items"\nmsgstr[0] ""\nmsgstr[1] ""\n')
    assert translated.startswith(header)
    assert list(polib.pofile(translated)[0].msgstr_plural.values()) == forms


@given(st.dictionaries(phrases, st.just("") | phrases, min_size=1, max_size=4), phrases)
def test_po_round_trip(run, entries, translation):
    catalogue = polib.POFile(wrapwidth=20)
    catalogue.extend(polib.POEntry(msgid=source, msgstr=target) for source, target in entries.items())
    translated = run("po", str(catalogue), lambda lines: [translation] * len(lines))
    expected = [(source, target or translation, not target) for source, target in entries.items()]
    assert [(entry.msgid, entry.msgstr, entry.fuzzy) for entry in polib.pofile(translated)] == expected
    assert run("po", translated) == translated


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("\n <source>é red</source>\n", f"\n <source>é red</source>\n <target {REVIEW}>é rot</target>\n"),
        ("<source>red</source><target state='new' />", f"<source>red</source><target {REVIEW}>rot</target>"),
        ('<source>red</source><target state="new">red</target>', f"<source>red</source><target {REVIEW}>rot</target>"),
        ("<source>red</source><target>blau</target>", "<source>red</source><target>blau</target>"),
        (
            '<source><g id="1">red</g> <ph id="2">red</ph><![CDATA[<wine>]]></source>',
            '<source><g id="1">red</g> <ph id="2">red</ph><![CDATA[<wine>]]></source>'
            f'<target {REVIEW}><g id="1">rot</g> <ph id="2">red</ph>&lt;Wein&gt;</target>',
        ),
        (
            '<source>red</source><seg-source><mrk mid="1">red</mrk></seg-source><target><mrk mid="1"/></target>',
            '<source>red</source><seg-source><mrk mid="1">red</mrk></seg-source>'
            f'<target {REVIEW}><mrk mid="1">rot</mrk></target>',
        ),
    ],
)
def test_xliff_1(run, source, target):
    locked = '<group translate="no"><trans-unit id="0"><source>red</source></trans-unit></group>'
    units = locked + '<trans-unit id="1">{}</trans-unit>'
    assert run("xlf", xliff_1(units.format(source))) == xliff_1(units.format(target))


def test_xliff_2_marks_the_segment_and_names_the_language(run):
    source = '<source>red <pc id="1">wine</pc><mrk id="m" translate="no">red</mrk></source>'
    target = '<target>rot <pc id="1">Wein</pc><mrk id="m" translate="no">red</mrk></target>'
    marked = f'<segment state="translated" subState="tandem:needs-review">{source}{target}</segment>'
    translated = run("xlf", xliff_2(f'<unit id="1"><segment state="initial">{source}</segment></unit>', ""))
    assert translated == xliff_2(f'<unit id="1">{marked}</unit>')


@given(phrases, phrases, st.booleans())
def test_xliff_round_trip(run, source, translation, is_version_1):
    inner = f"<source>{html.escape(source)}</source>"
    first, second = xliff_1(f"<trans-unit>{inner}</trans-unit>"), xliff_2(f"<unit><segment>{inner}</segment></unit>")
    translated = run("xlf", first if is_version_1 else second, lambda _: [f"\x01{translation}"])
    tree = ElementTree.fromstring(translated)
    assert (tree.findtext(".//source"), tree.findtext(".//target")) == (source, translation)
    assert run("xlf", translated) == translated


@pytest.mark.parametrize(
    ("suffix", "content", "message"),
    [
        ("html", b"<p>\n\ncaf\xe9", "line 3 is not UTF-8"),
        ("html", "<p>red".encode("utf-16-le"), "line 1 is not UTF-8"),
        ("html", '\n<meta charset="latin1">', "line 2 declares the encoding latin1"),
        ("html", "<p>" + "red " * 250_001, "paragraph of more than 1,000,000 bytes"),
        ("srt", "1\n00:01 --> soon\nred", "line 2 should be a cue's number or times"),
        ("po", 'msgid "a"\nmsgstr "b\n', "line 2 is not valid PO"),
        ("po", '\nmsgid "a"\n', "line 2 has an entry with no msgstr"),
        ("po", 'msgid ""\nmsgstr "Language: fr\\n"\nmsgid "a"\nmsgstr ""', "into fr, but these would be in de"),
        ("xlf", xliff_1("<trans-unit><source>a</source></trans-unit>", ' target-language="fr"'), "into fr, but"),
        ("xlf", xliff_1("\n<trans-unit>"), "line 2 is not well-formed"),
        ("xlf", xliff_1("<group>" * 300), "more than 200 deep"),
        ("xlf", '<!DOCTYPE x [<!ENTITY a "b">]><xliff>&a;</xliff>', "has the entity &a;"),
        ("xlf", "<tmx/>", "not <xliff>"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals_name_the_file_and_the_cause(run, suffix, content, message):
    with pytest.raises(UserError, match=rf"a\.{suffix}.*{re.escape(message)}"):
        run(suffix, content)


def test_a_document_past_the_size_limit_is_refused(run, monkeypatch):
    monkeypatch.setattr(documents, "MAX_DOCUMENT_BYTES", 10)
    with pytest.raises(UserError, match="larger than 10 bytes"):
        run("html", "<p>red wine</p>")


@pytest.mark.parametrize("unit", ["<a ", '<a b="', "<!--", "<b>red", "</b>", "<code>", "<", "&#1", " ", "<script>"])
def test_time_is_linear_on_broken_html(unit):
    start = time.process_time()
    translate_html(unit * (60_000 // len(unit)), word_by_word)
    assert time.process_time() - start < 2


@pytest.mark.real_data
@pytest.mark.parametrize("name", ["django.de.po", "focus-ios.de.v12.xliff", "oasis-withReorderedCodes.v2.xlf"])
def test_real_files_lose_no_line(real_data, name):
    path = real_data / "formats" / name
    translated = iter(translate_document(path, unchanged, ("en", "de")).splitlines())
    kept = [line for line in path.read_bytes().splitlines() if not line.startswith((b"msgstr", b"#,"))]
    assert all(line in translated for line in kept)


@pytest.mark.real_data
def test_a_real_xliff_file_without_its_targets_gets_them_all_back(real_data, run):
    source = re.sub(r"(?s)\s*<target>.*?</target>", "", (real_data / "formats/focus-ios.de.v12.xliff").read_text())
    units = ElementTree.fromstring(run("xlf", source, unchanged)).findall(".//{*}trans-unit")
    assert len(units) > 100
    assert all(unit.findtext("{*}target") == unit.findtext("{*}source") for unit in units)
