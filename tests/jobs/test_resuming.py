import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from filelock import FileLock
from tiny import TEST_GERMAN, TRAIN_PAIRS, small_options, train_small, write_pairs

from tandem_mt import Translator, UserError
from tandem_mt.errors import Interrupted
from tandem_mt.methods.likelihood import Likelihood
from tandem_mt.training import corpus, data
from tandem_mt.training.keeper import Keeper
from tandem_mt.training.loop import Loop

NOISY = {"network.dropout": 0.2, "batches.split_source": 0.1}


def weights(folder):
    return (folder / "weights.safetensors").read_bytes()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def stop_after(monkeypatch, updates):
    update, count = Loop._update, iter(range(1, 10_000))

    def counted(*arguments):
        if next(count) in updates:
            signal.raise_signal(signal.SIGTERM)
        return update(*arguments)

    monkeypatch.setattr(Loop, "_update", counted)


@pytest.mark.parametrize(
    ("recipe", "kind", "precision"),
    [
        ("mle", "transformer", "bfloat16"),
        ("twin-gan", "lstm", "float32"),
        ("cyclegn", "transformer", "float32"),
        ("cyclegn-paper", "transformer", "float32"),
    ],
)
def test_a_stopped_run_ends_with_the_weights_of_an_unbroken_one(
    tmp_path, pair_files, monkeypatch, recipe, kind, precision
):
    files = (
        {"mono": dict(zip(["de", "en"], pair_files, strict=True))} if "cycle" in recipe else {"parallel": pair_files}
    )
    settings = NOISY | {"precision": precision, "keep_stages": True}
    settings |= {"stages.mining.insist": True} if recipe == "cyclegn" else {}
    options = {"recipe": recipe, "kind": kind, "steps": 40, "settings": settings, **files}
    train_small(tmp_path / "whole", **options)

    stops = {10, 17, 31, 36}  # Within stages, and at the end of one
    stop_after(monkeypatch, stops)
    for _ in stops:
        with pytest.raises(Interrupted):
            train_small(tmp_path / "broken", **options)
    assert len(Translator(tmp_path / "broken").translate(TEST_GERMAN[:2])) == 2
    train_small(tmp_path / "broken", **options)
    for model in [".", *(f"stages/{stage.name}" for stage in (tmp_path / "whole" / "stages").iterdir())]:
        assert weights(tmp_path / "broken" / model) == weights(tmp_path / "whole" / model)
    assert not (tmp_path / "broken" / "resume").exists()


def test_the_time_of_an_earlier_sitting_counts(tmp_path, pair_files, monkeypatch):
    stop_after(monkeypatch, {3})
    with pytest.raises(Interrupted):
        train_small(tmp_path / "m", parallel=pair_files, steps=None, time="2h", started=time.monotonic() - 3600)
    assert train_small(tmp_path / "m", parallel=pair_files, steps=None, time="1h").folder.standing.step == 3


def test_a_resumed_run_does_not_prepare_again(tmp_path, pair_files, monkeypatch):
    stop_after(monkeypatch, {3})
    with pytest.raises(Interrupted):
        train_small(tmp_path / "m", parallel=pair_files, steps=6)
    monkeypatch.delattr(corpus, "sift")
    monkeypatch.delattr(data, "encode_corpus")
    assert train_small(tmp_path / "m", parallel=pair_files, steps=6).folder.standing.score is not None


def test_a_finished_run_is_left_alone_and_a_larger_budget_continues_it(tmp_path, pair_files):
    out = tmp_path / "m"
    first = train_small(out, parallel=pair_files, steps=30).folder.standing
    before = contents(out)
    train_small(out, parallel=pair_files, steps=30)
    assert contents(out) == before
    later = train_small(out, parallel=pair_files, steps=150).folder.standing
    assert 30 < later.step <= 150
    assert later.score > first.score
    assert json.loads((out / "metrics.jsonl").read_text().splitlines()[-1])["step"] == 150


def test_another_runs_folder_is_refused_and_untouched(tmp_path, pair_files):
    out = tmp_path / "m"
    train_small(out, parallel=pair_files, steps=3)
    before = contents(out)
    with pytest.raises(UserError, match="differs in: data"):
        train_small(out, parallel=write_pairs(tmp_path, TRAIN_PAIRS[1:]), steps=9)
    with pytest.raises(UserError, match="differs in: seed"):
        train_small(out, parallel=pair_files, steps=9, seed=2)
    assert contents(out) == before
    with FileLock(out / ".lock"), pytest.raises(UserError, match="Another run is training"):
        train_small(out, parallel=pair_files, steps=9)


def test_init_starts_from_the_model_and_never_ends_worse(tmp_path, pair_files, trained):
    ruinous = {"optimizer.learning_rate": 50, "stages.warm-up.share": 0.2}
    model = train_small(tmp_path / "m", parallel=pair_files, init=trained, recipe="twin-gan", steps=5, settings=ruinous)
    stages = [json.loads(line)["stage"] for line in (tmp_path / "m" / "metrics.jsonl").read_text().splitlines()]
    assert list(dict.fromkeys(stages)) == ["start", "warm-up", "twin"]
    assert model.translate(TEST_GERMAN) == trained.translate(TEST_GERMAN)
    with pytest.raises(UserError, match=r"network\.width"):
        train_small(tmp_path / "n", parallel=pair_files, init=trained, settings={"network.width": 64})


def spoil_updates(monkeypatch, spoilt):
    likelihood, count = Likelihood.likelihood, iter(range(10_000))
    monkeypatch.setattr(
        Likelihood, "likelihood", lambda *a: likelihood(*a) * (torch.nan if next(count) in spoilt else 1)
    )


def test_a_non_finite_update_is_skipped_and_counted(tmp_path, pair_files, monkeypatch, caplog):
    spoil_updates(monkeypatch, {3, 7})
    assert train_small(tmp_path / "m", parallel=pair_files, steps=100).folder.standing.score > 30
    assert "Skipped 2 updates" in caplog.text


def test_a_run_of_non_finite_updates_stops_training(tmp_path, pair_files, monkeypatch):
    spoil_updates(monkeypatch, range(5, 10_000))
    with pytest.raises(UserError, match=r"step 25: 20 updates in a row"):
        train_small(tmp_path / "m", parallel=pair_files, steps=100)


def test_ctrl_c_leaves_a_model_and_says_how_to_go_on(tmp_path, pair_files):
    arguments = [
        "train",
        "de",
        "en",
        "--parallel",
        *pair_files,
        "--out",
        tmp_path / "m",
        "--time",
        "1h",
        *small_options(),
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "tandem_mt", *arguments], stderr=subprocess.PIPE, text=True
    ) as process:
        log = tmp_path / "m" / "metrics.jsonl"
        while process.poll() is None and not (log.exists() and log.stat().st_size):
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        _, err = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "same command again" in err
    assert "Traceback" not in err
    assert Translator(tmp_path / "m").folder.standing.step >= 50


def test_a_signal_during_a_stages_last_validation_is_not_lost(tmp_path, pair_files, monkeypatch):
    end_stage = Keeper.end_stage

    def interrupted(*arguments, **options):
        signal.raise_signal(signal.SIGINT)
        end_stage(*arguments, **options)

    monkeypatch.setattr(Keeper, "end_stage", interrupted)
    with pytest.raises(Interrupted, match="step 15"):
        train_small(tmp_path / "m", parallel=pair_files, recipe="twin-gan", steps=20)


def test_kills_and_a_full_disk_lose_nothing():
    ran = subprocess.run([sys.executable, Path(__file__).parents[1] / "faults.py", "6"], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
