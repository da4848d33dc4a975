import bz2
import gzip
import io
import lzma
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tandem_mt.corpus.lines import MAX_LINE_BYTES, line_blocks, read_lines, stream_pairs, tidy
from tandem_mt.errors import UserError


def lines_of(content):
    return [line for block in line_blocks(io.BytesIO(content), "text.de") for line in block]


@pytest.mark.parametrize("inside", ["\r", "\u2028", "\x85", "\f", "\0"])
def test_only_lf_ends_a_line(inside):
    assert lines_of(f"The gate{inside}is shut.\n".encode()) == [f"The gate{inside}is shut."]


def test_byte_order_mark_crlf_blank_lines_and_no_last_lf():
    assert lines_of("\ufeffGrüße\r\n\r\nEnde".encode()) == ["Grüße", "", "Ende"]


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\n\r\ufeff"))))
def test_lines_written_are_the_lines_read(lines):
    assert lines_of("".join(line + "\n" for line in lines).encode()) == lines


def test_a_character_split_between_two_reads_survives():
    assert lines_of("完了\n".encode() * 100_000) == ["完了"] * 100_000


def test_utf8_under_the_c_locale(tmp_path):
    (tmp_path / "a").write_bytes("Grüße".encode())
    script = "import pathlib, tandem_mt.corpus.lines as m; print(ascii(m.read_lines(pathlib.Path('a'))))"
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    assert output.strip() == rb"['Gr\xfc\xdfe']"


@pytest.mark.parametrize(("content", "line"), [(b"a\nb\ncaf\xe9\n", 3), ("Tag\n".encode("utf-16"), 1)])
def test_other_encodings_are_refused_with_the_line(content, line):
    with pytest.raises(UserError, match=rf"text\.de, line {line} is not UTF-8\. Save the file as UTF-8"):
        lines_of(content)


def test_an_endless_line_is_refused():
    with pytest.raises(UserError, match="line 2 is longer than 1,000,000 bytes"):
        lines_of(b"a\n" + b"b" * 2 * MAX_LINE_BYTES)


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".BZ2", bz2), (".xz", lzma)])
def test_archives_whole_and_cut_short(tmp_path, suffix, module):
    path = tmp_path / f"text{suffix}"
    path.write_bytes(module.compress(b"eins\nzwei\n"))
    assert read_lines(path) == ["eins", "zwei"]
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(UserError, match="damaged archive"):
        read_lines(path)


def test_unequal_files_are_refused_with_both_names_and_counts(tmp_path):
    (tmp_path / "a.de").write_text("x\n" * 200)
    (tmp_path / "a.en").write_text("x\n" * 199)
    with pytest.raises(UserError, match=r"a\.de has 200 lines but .*a\.en has 199"):
        list(stream_pairs(tmp_path / "a.de", tmp_path / "a.en"))


def test_tidy_is_nfc_at_most():
    kept = "12 m², 10⁶, 完了，好！ می\u200cروم </s> <unk> ▁ a@@ b"
    assert tidy(kept) == kept
    assert tidy(" u\u0308ber \t all\r") == "über all"
