import json
import os
import shutil
import subprocess
import sys

import pytest
from tiny import TEST_ENGLISH, TEST_GERMAN, train_small, write_lines

from tandem_mt import Translator, UserError


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"network.norm": "post", "network.biases": True, "network.activation": "swish", "decoding.length_penalty": 0},
        {"vocabulary.kind": "split", "vocabulary.steered": False, "network.scale_embeddings": False},
    ],
)
def test_the_two_engines_agree_in_float32(tmp_path, pair_files, settings):
    """On a half-trained model, whose beams hold real alternatives."""
    model = train_small(tmp_path / "m", parallel=pair_files, steps=50, settings=settings)
    for beam in (1, 5):
        ours, theirs = (
            Translator(model, engine=e).translate_in_detail(TEST_GERMAN, beam=beam) for e in ("pytorch", "float32")
        )
        assert [line.text for line in ours] == [line.text for line in theirs]
        # CTranslate2 shares out the chance of an empty output, which neither may write.
        assert [line.score for line in ours] == pytest.approx([line.score for line in theirs], abs=0.05)


@pytest.mark.parametrize("engine", ["int8", "pytorch"])
def test_a_line_translates_alike_alone_and_beside_a_long_one(tmp_path, trained, engine):
    translator = Translator(shutil.copytree(trained, tmp_path / "m"), engine=engine)
    *together, long = translator.translate_in_detail([*TEST_GERMAN[:10], " ".join(TEST_GERMAN)])
    assert [line.text for line in together] == [translator.translate([line])[0] for line in TEST_GERMAN[:10]]
    assert "split" in long.flags


def test_n_lines_in_give_n_lines_out(tandem, trained):
    text = f"\ufeff{TEST_GERMAN[0]}\r\n\n***\nHund\rrot klein\n{TEST_GERMAN[1]}"
    status, out, _ = tandem("translate", trained.folder.path, stdin=text.encode())
    assert (status, out.split("\n")) == (0, [TEST_ENGLISH[0], "", "***", "dog red small", TEST_ENGLISH[1], ""])


def test_json_holds_distinct_alternatives(tandem, trained):
    _, out, _ = tandem("translate", trained.folder.path, "--json", "--nbest", 3, stdin=TEST_GERMAN[0].encode())
    line = json.loads(out)
    assert (line["text"], line["flags"]) == (TEST_ENGLISH[0], [])
    assert len({option["text"] for option in [line, *line["alternatives"]]}) == 3
    assert line["alternatives"][0]["score"] < line["score"] < 0


def test_a_model_trained_without_spans_carries_them_and_a_glossary(trained):
    assert trained.translate(["Hund {user} rot klein", "Katze 1,204.07 blau"]) == [
        "dog {user} red small",
        "cat 1,204.07 blue",
    ]
    assert trained.translate(["\x1b[32mHund rot\x1b[0m"])[0].count("\x1b[32m") == 1
    assert trained.translate(["rot Hund klein"], glossary={"Hund": "hound"}) == ["red hound small"]


def test_a_document_keeps_its_markup(tandem, trained, tmp_path):
    page = write_lines(tmp_path / "page.html", ['<p class="Hund">Hund rot klein</p>'])
    assert tandem("translate", trained.folder.path, "-i", page, "-o", tmp_path / "out.html")[0] == 0
    assert (tmp_path / "out.html").read_text() == '<p class="Hund">dog red small</p>\n'


def test_each_line_on_a_pipe_is_answered_at_once_and_without_pytorch(trained):
    command = [sys.executable, "-X", "importtime", "-m", "tandem_mt", "translate", trained.folder.path, "--to", "de"]
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, env=ascii_locale, bufsize=0, pipesize=1 << 18, **pipes) as process:
        for english, german in [("dog runs big", "Hund läuft groß"), ("cat red small", "Katze rot klein")]:
            process.stdin.write(f"{english}\n".encode())
            assert process.stdout.readline().decode() == f"{german}\n"
        imported = {line.split("|")[-1].strip() for line in process.communicate()[1].decode().splitlines()}
    assert "ctranslate2" in imported
    assert "torch" not in imported


def test_help_needs_no_pytorch():
    command = [sys.executable, "-X", "importtime", "-m", "tandem_mt", "train", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--parallel" in result.stdout
    assert "torch" not in result.stderr


def test_a_damaged_or_missing_cache_is_rebuilt(tmp_path, trained):
    copy = shutil.copytree(trained, tmp_path / "m")
    for file in copy.glob("cache/*/model.bin"):
        file.write_bytes(b"broken")
    assert Translator(copy).translate(TEST_GERMAN) == trained.translate(TEST_GERMAN)
    shutil.rmtree(copy / "cache")
    assert Translator(copy).translate(TEST_GERMAN) == trained.translate(TEST_GERMAN)


def test_one_string_is_not_taken_for_a_list_of_letters(trained):
    with pytest.raises(UserError, match="list of lines"):
        trained.translate("Hund")
