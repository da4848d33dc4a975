import pytest

from tandem_mt.corpus import safe_xml
from tandem_mt.errors import UserError


@pytest.fixture
def records(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "a.xml").write_bytes(text.encode(encoding))
        return [(record.text, around) for record, around in safe_xml.stream_records(tmp_path / "a.xml", ["r"])]

    return read


def test_records_carry_the_attributes_around_them(records):
    text = '<a x="1"><b x="2" y="3"><n:r>&lt;&#252;</n:r></b><r><![CDATA[&]]></r></a>'
    assert records(text) == [("<ü", {"x": "2", "y": "3"}), ("&", {"x": "1"})]


@pytest.mark.parametrize("encoding", ["UTF-16", "ISO-8859-1", "windows-1252"])
def test_declared_encodings_are_honoured(records, encoding):
    assert records(f'<?xml version="1.0" encoding="{encoding}"?><r>Grüße</r>', encoding) == [("Grüße", {})]


def test_a_doctype_is_accepted_and_not_read(records, tmp_path):
    (tmp_path / "a.dtd").write_text('<!ENTITY secret "42">')
    doctype = f'<!DOCTYPE r SYSTEM "{tmp_path / "a.dtd"}">'
    assert records(doctype + "<r>text</r>") == [("text", {})]
    with pytest.raises(UserError, match="&secret;"):
        records(doctype + "<r>&secret;</r>")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE r [<!ENTITY a "b"><!ENTITY c "&a;&a;">]><r>&c;</r>', "has the entity &a;"),
        ('<!DOCTYPE r [<!ENTITY a SYSTEM "other.txt">]><r>&a;</r>', "has the entity &a;"),
        ("<r>" * 201, "more than 200 deep"),
        ("<a>\n<r>this & that</r></a>", "line 2 is not well-formed"),
        ('<?xml version="1.0" encoding="no-such"?><r/>', "Export it as UTF-8"),
        ("", "no element found"),
    ],
    ids=["entity", "external entity", "nesting", "bare ampersand", "unknown encoding", "empty"],
)
def test_refusals(records, text, message):
    with pytest.raises(UserError, match=message):
        records(text)


def test_an_endless_record_is_refused(records):
    with pytest.raises(UserError, match="no <r> has ended in 16,000,000 bytes"):
        records("<r>" + "x" * 17_000_000)
