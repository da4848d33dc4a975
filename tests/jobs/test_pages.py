"""The report, the comparison of systems, TensorBoard and COMET."""

import json
import re
import shutil
import subprocess
from dataclasses import replace

import pytest
from tiny import TEST_ENGLISH, TEST_PAIRS, TRAIN_PAIRS, train_small, write_lines, write_pairs

import tandem_mt
from tandem_mt.jobs.advice import advise
from tandem_mt.training.history import read_history

HOSTILE = "<script>alert(1)</script>"


def text_of(path):
    return path.read_text(encoding="utf-8")


def test_every_run_writes_a_self_contained_report(tmp_path):
    files = write_pairs(tmp_path, [*TRAIN_PAIRS, (HOSTILE, "")])
    valid = write_pairs(tmp_path, [(f"Hund {HOSTILE}", "dog"), *TEST_PAIRS], "valid")
    train_small(tmp_path / "m", parallel=files, valid=valid, recipe="twin-gan", steps=40, tensorboard=True)
    page = text_of(tmp_path / "m" / "report.html")
    for part in (
        "German to English",
        "The source, copied",
        "Dropped: empty side",
        "Stage twin: the discriminators",
        "(kept)",
    ):
        assert part in page
    assert "<script" not in page
    assert page.count("&lt;script&gt;") >= 2
    assert all(address.startswith("data:") for address in re.findall(r'(?:src|href)="([^"]*)', page))

    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    events = EventAccumulator(str(tmp_path / "m" / "tensorboard")).Reload()
    assert events.Scalars("twin/validation/de-en/bleu")[-1].step == 40


def test_a_report_can_be_written_again_without_the_private_files(tandem, trained, tmp_path):
    folder = shutil.copytree(trained, tmp_path / "m", ignore=shutil.ignore_patterns("validations", "dropped.tsv"))
    assert tandem("report", folder)[0] == 0
    assert "Validation BLEU" in text_of(folder / "report.html")
    assert "Hund" not in text_of(folder / "report.html")


def test_advice_follows_the_figures(trained):
    history = read_history(trained.folder)

    def advice(tokens=1.0, **changes):
        updates = [line | {"tokens": line["tokens"] * tokens} for line in history.updates]
        validations = [checked._replace(**changes) for checked in history.validations]
        return " ".join(advise(replace(history, updates=updates, validations=validations)))

    assert advice(tokens=0.1).startswith("More time would help")
    assert advice(tokens=20).startswith("More data would help")
    assert advice(fault="copies its input").startswith("Do not use this model: it copies")
    assert "little better than copying" in advice(figures={"de-en": {"chrf": 22, "copied_chrf": 18}})


def test_systems_stand_side_by_side_with_scores_by_length(trained, tmp_path):
    other = write_lines(tmp_path / "_other $x^$ <b>.en", [*TEST_ENGLISH[:7], HOSTILE, *TEST_ENGLISH[8:]])
    tandem_mt.evaluate(trained, hyp=other, parallel=write_pairs(tmp_path, TEST_PAIRS), html=tmp_path / "page.html")
    page = text_of(tmp_path / "page.html")
    assert "<script" not in page
    assert "<b>" not in page
    assert re.search(r"Line (\d+)", page)[1] == "8"
    assert sum(map(int, re.findall(r'<tr><td>[\d–]+</td><td class="number">(\d+)', page))) == len(TEST_PAIRS)


TINY_COMET = """
import sys, torch, yaml
import pytorch_lightning
from pathlib import Path
from comet.models import RegressionMetric
from transformers import AutoConfig, AutoTokenizer

home, name = Path(sys.argv[1]), "FacebookAI/xlm-roberta-base"
AutoTokenizer.from_pretrained(name).save_pretrained(home / "encoder")
config = AutoConfig.from_pretrained(name, hidden_size=12, num_hidden_layers=1, intermediate_size=8)
config.save_pretrained(home / "encoder")
torch.manual_seed(0)
model = RegressionMetric(pretrained_model=str(home / "encoder"), hidden_sizes=[8], load_pretrained_weights=False)
settings = dict(model.hparams, class_identifier="regression_metric")
(home / "hparams.yaml").write_text(yaml.dump(settings))
(home / "checkpoints").mkdir()
stored = {"state_dict": model.state_dict(), "hyper_parameters": settings}
stored["pytorch-lightning_version"] = pytorch_lightning.__version__
torch.save(stored, home / "checkpoints" / "model.ckpt")
"""


@pytest.mark.outside
def test_comet_scores_systems_and_a_runs_validations(tandem, trained, tmp_path, monkeypatch, outside_bin):
    subprocess.run([outside_bin / "python", "-c", TINY_COMET, tmp_path], check=True)
    checkpoint = tmp_path / "checkpoints" / "model.ckpt"
    monkeypatch.setenv("TANDEM_COMET", str(outside_bin / "comet-score"))
    source, reference = write_pairs(tmp_path, TEST_PAIRS)
    hypothesis = write_lines(tmp_path / "hyp.en", [line.replace(" ", "\r", 1) for line in TEST_ENGLISH])
    _, out, _ = tandem(
        "evaluate", "--hyp", hypothesis, "--parallel", source, reference, "--comet", checkpoint, "--json"
    )
    direct = [
        outside_bin / "comet-score",
        "-s",
        source,
        "-r",
        reference,
        "-t",
        reference,
        source,
        "--model",
        checkpoint,
    ]
    printed = subprocess.run([*direct, "--only_system"], capture_output=True, text=True, check=True).stdout
    expected = [float(score) for score in re.findall(r"\tscore: (\S+)", printed)]
    assert expected[0] != expected[1]
    assert [system["comet"] for system in json.loads(out)["systems"]] == pytest.approx(expected, abs=1e-4)

    folder = shutil.copytree(trained, tmp_path / "m")
    assert tandem("report", folder, "--comet", checkpoint)[0] == 0
    assert "COMET, by model.ckpt" in text_of(folder / "report.html")
