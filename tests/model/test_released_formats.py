"""Folders as a release wrote them, on generated text. They must always open, so never write them again."""

import shutil
from pathlib import Path

import pytest

from tandem_mt import Translator, report
from tandem_mt.corpus.lines import read_lines


@pytest.mark.parametrize("engine", ["int8", "pytorch"])
@pytest.mark.parametrize("name", ["format-1/transformer", "format-1/lstm", "format-1/split"])
def test_it_translates_as_it_did(tmp_path, name, engine):
    stored = Path(__file__).parent / name
    translator = Translator(shutil.copytree(stored, tmp_path / "model"), engine=engine)
    rows = [line.split("\t") for line in read_lines(stored.with_suffix(".tsv"))]
    assert [translator.translate([source], to=to)[0] for to, source, _ in rows] == [expected for *_, expected in rows]


def test_its_run_can_still_be_read(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "format-1/lstm", tmp_path / "model")
    assert "Step 400 (kept)" in report(folder).read_text(encoding="utf-8")
