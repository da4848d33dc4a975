"""Each export is loaded by its real consumer, with no Tandem code."""

import json
import os
import re
import subprocess

import ctranslate2
import pytest
import sentencepiece
from tiny import TEST_ENGLISH, TEST_GERMAN, train_small

import tandem_mt
from tandem_mt import Translator, UserError
from tandem_mt.jobs.export import ctranslate2 as ctranslate2_export

either_direction = pytest.mark.parametrize(("to", "sources"), [("en", TEST_GERMAN), ("de", TEST_ENGLISH)])


@pytest.fixture(scope="module")
def post_norm(tmp_path_factory, pair_files):
    settings = {"network.norm": "post", "network.activation": "gelu"}
    return train_small(tmp_path_factory.mktemp("post") / "m", parallel=pair_files, both=True, settings=settings)


@pytest.fixture(params=["trained", "post_norm"])
def model(request):
    return request.getfixturevalue(request.param)


@either_direction
@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_ctranslate2(tmp_path, trained, to, sources, precision):
    out = tandem_mt.export(trained, out=tmp_path / "export", to=to, precision=precision)
    pieces = sentencepiece.SentencePieceProcessor(str(out / "sentencepiece.model"))
    results = ctranslate2.Translator(str(out)).translate_batch(pieces.encode(sources, out_type=str), beam_size=5)
    assert [pieces.decode(result.hypotheses[0]) for result in results] == trained.translate(sources, to=to)


@either_direction
def test_transformers(tmp_path, model, to, sources):
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    out = tandem_mt.export(model, out=tmp_path / "export", to=to, format="transformers")
    tokenizer = AutoTokenizer.from_pretrained(out)
    theirs, loading = AutoModelForSeq2SeqLM.from_pretrained(out, output_loading_info=True)
    assert not any(loading.values())
    output = theirs.generate(**tokenizer(sources, return_tensors="pt", padding=True))
    expected = Translator(model, engine="pytorch").translate(sources, to=to)
    assert tokenizer.batch_decode(output, skip_special_tokens=True) == expected


ARGOS = """
import json, sys
from argostranslate import package, sbd, translate

# Argos would download its sentence splitter, and these are single sentences.
sbd.MiniSBDSentencizer.split_sentences = lambda self, text: [text]
package.install_from_path(sys.argv[1])
print(json.dumps([translate.translate(line, *sys.argv[2:]) for line in json.load(sys.stdin)]))
"""


@pytest.mark.outside
@pytest.mark.parametrize(
    ("name", "source", "to", "lines"), [("trained", "de", "en", TEST_GERMAN), ("post_norm", "en", "de", TEST_ENGLISH)]
)
def test_argos_translate(tmp_path, request, outside_bin, name, source, to, lines):
    model = request.getfixturevalue(name)
    package = tandem_mt.export(model, out=tmp_path / "export", to=to, format="argos")
    home = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("DATA", "CONFIG", "CACHE")}
    command = [outside_bin / "python", "-c", ARGOS, package, source, to]
    ran = subprocess.run(command, input=json.dumps(lines), env=os.environ | home, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    agreeing = sum(map(str.__eq__, json.loads(ran.stdout), model.translate(lines, to=to)))
    assert agreeing >= 0.95 * len(lines)  # Argos has a beam and a length penalty of its own.


def test_an_argos_package_may_be_named_or_put_in_a_folder(tmp_path, trained):
    assert tandem_mt.export(trained, out=tmp_path / "a" / "b", format="argos") == tmp_path / "a/b/de_en.argosmodel"
    assert tandem_mt.export(trained, out=tmp_path / "mine.argosmodel", format="argos").is_file()


@pytest.mark.parametrize("format", ["ctranslate2", "transformers"])
def test_the_card_has_the_facts_and_an_example_that_runs(tmp_path, trained, monkeypatch, capsys, format):
    monkeypatch.chdir(out := tandem_mt.export(trained, out=tmp_path / "export", format=format))
    card = (out / "README.md").read_text(encoding="utf-8")
    assert card.startswith("# German to English")
    assert re.search(r"Trained on: 1,1\d\d pairs\n- Scores: BLEU \d+\.\d", card)
    exec(card.split("```")[1].removeprefix("python").replace("One sentence.", TEST_GERMAN[0]), {})
    assert capsys.readouterr().out == TEST_ENGLISH[0] + "\n"


@pytest.mark.parametrize("format", ["ctranslate2", "argos"])
def test_an_export_that_fails_its_check_is_not_kept(tmp_path, trained, monkeypatch, format):
    write = ctranslate2_export.write_ctranslate2

    def without_end_token(folder, to, out, precision):
        write(folder, to, out, precision)
        config = json.loads((out / "config.json").read_text())
        (out / "config.json").write_text(json.dumps(config | {"add_source_eos": False}))

    monkeypatch.setattr(ctranslate2_export, "write_ctranslate2", without_end_token)
    with pytest.raises(UserError, match="not kept"):
        tandem_mt.export(trained, out=tmp_path / "export", format=format)
    assert list(tmp_path.iterdir()) == []


def test_an_lstm_cannot_be_exported(tmp_path, pair_files):
    with pytest.raises(UserError, match="Only a transformer"):
        tandem_mt.export(train_small(tmp_path / "m", kind="lstm", parallel=pair_files, steps=1), out=tmp_path / "e")
