"""A user's mistake gives one message and exit status 2, and changes nothing."""

import json
import shlex
import shutil

import pytest
from tiny import TRAIN_PAIRS, write_lines, write_pairs
from toy_pairs import toy_pairs

TRAIN = "train de en --steps 2 --out model "
PAIRS = TRAIN + "--parallel train.de train.en "


@pytest.fixture
def refused(tandem, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TANDEM_COMET", "no-such-command")
    write_pairs(tmp_path, TRAIN_PAIRS[:200])
    write_lines(tmp_path / "short.en", ["dog"] * 199)
    (tmp_path / "latin.de").write_bytes(b"a\nb\ncaf\xe9\n")
    (tmp_path / "old-mac.de").write_bytes(b"Hund\rKatze\r")
    (tmp_path / "empty").touch()
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "mine.txt").write_text("keep")

    def snapshot():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    def run(command):
        before = snapshot()
        status, out, err = tandem(*shlex.split(command), stdin=b"Hund\n")
        assert (status, out) == (2, "")
        assert snapshot() == before
        return err.splitlines()[-1]

    return run


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (TRAIN + "--parallel missing.de train.en", "Cannot read missing.de"),
        (TRAIN + "--parallel train.de short.en", "train.de has 200 lines but short.en has 199"),
        (TRAIN + "--parallel latin.de train.en", "latin.de, line 3 is not UTF-8"),
        (TRAIN + "--parallel empty empty", "No usable pairs"),
        (TRAIN + "--parallel train.de train.de", "200 copy"),
        (TRAIN, "Give pairs"),
        (TRAIN + "--mono de train.de", "each of the two languages"),
        (TRAIN + "--mono fr train.de", "fr is neither de nor en"),
        (TRAIN + "--mono de train.de --mono en train.en --recipe twin-gan", "trains on pairs"),
        (PAIRS + "--recipe cyclegn-paper", "trains on unpaired text"),
        (PAIRS + "--mono de train.de --recipe mle", "would ignore your unpaired text"),
        (PAIRS + "--set network.widht=8", "Did you mean network.width?"),
        (PAIRS + "--set dropout=0.1", "Did you mean network.dropout?"),
        (PAIRS + "--set stages.likelihood.smothing=0", "Did you mean stages.likelihood.smoothing?"),
        (PAIRS + "--set stages.twin.samples=2", "has the stages likelihood"),
        (PAIRS + "--set stages.likelihood.method=os", "no method 'os'"),
        (PAIRS + "--set network.dropout=2", "network.dropout is wrong"),
        (PAIRS + "--set network=3", "network is wrong"),
        (PAIRS + "--set network.heads=7", "multiple of heads"),
        (PAIRS + "--set width", "KEY=VALUE"),
        (PAIRS + "--recipe twin", "There is no recipe 'twin'"),
        (PAIRS + "--recipe train.de", "not valid TOML"),
        (PAIRS + "--time 5m", "not both"),
        (PAIRS + "--steps 0", "more than zero"),
        (PAIRS + "--out notes", "notes already holds something"),
        (PAIRS + "--out empty", "empty already holds something"),
        (PAIRS + "--init notes", "notes is not a model folder"),
        (PAIRS + "--valid train.en train.de", "sides swapped"),
        (PAIRS + "--valid empty empty", "hold no pairs"),
        ("train de en --parallel train.de train.en --out model --time 10", "'10' is not a time"),
        ("train train.de train.en --out model", "not a language code"),
        ("train de en", "required: --out"),
        ("translate notes", "notes is not a model folder"),
        ("evaluate --hyp short.en --parallel train.de train.en", "short.en has 199 lines"),
        ("evaluate --parallel train.de train.en", "Give something to score"),
        ("unpair de en --parallel train.de train.en --as permuted --out train", "train.de already holds"),
    ],
)
def test_mistakes(refused, command, cause):
    assert cause in refused(command)


def test_a_side_that_slips_is_found(refused, tmp_path):
    sources, targets = zip(*toy_pairs(201), strict=True)
    write_pairs(tmp_path, list(zip(sources, targets[:79] + targets[80:], strict=False)))
    assert 75 <= int(refused(PAIRS).split("from about line ")[1].split(":")[0]) <= 85


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("translate {} --to fr", "does not translate to fr"),
        ("translate {} --beam 0", "from 1 to 100"),
        ("translate {} -i train.de -o train.de", "would be overwritten"),
        ("translate {} -i latin.de -o train.en", "latin.de, line 3"),
        ("translate {} -i old-mac.de", "CR alone"),
        ("translate {} -i train.de -o nowhere/out", "Cannot write"),
        ("evaluate {} --parallel train.en train.de", "swapped"),
        (TRAIN + "--parallel train.en train.de --init {}", "seem swapped"),
        ("export {} --format ctranslate2 --out notes", "already holds"),
        ("export {} --format transformers --precision int8 --out new", "Leave --precision out"),
        ("evaluate {} --parallel train.de train.en --html train.en", "would be overwritten"),
        ("evaluate {} --parallel train.de train.en --comet", "pip install unbabel-comet"),
        ("distill {} --mono en train.en --out student", "Give text in de"),
        ("serve {} --host 0.0.0.0", "--api-key"),
        ("serve {0} {0}", "both translate"),
        ("serve {} --port 70000", "Cannot listen"),
    ],
)
def test_mistakes_with_a_model(refused, trained, command, cause):
    assert cause in refused(command.format(trained.folder.path))


@pytest.mark.parametrize("name", ["model.json", "text.json", "weights.safetensors", "sentencepiece.model"])
@pytest.mark.parametrize("damage", ["missing", "truncated", "empty", "linked"])
def test_a_damaged_model_folder(refused, trained, tmp_path, name, damage):
    file = shutil.copytree(trained, tmp_path / "copy") / name
    content = file.read_bytes()
    file.unlink()
    if damage == "linked":
        file.symlink_to(trained.folder.path / name)
    elif damage != "missing":
        file.write_bytes(content[: len(content) // 2] if damage == "truncated" else b"")
    message = refused("translate copy")
    assert "damaged" in message or "not a model folder" in message


@pytest.mark.parametrize(
    ("change", "cause"), [({"format": 2}, "Upgrade Tandem"), ({"network": {"kind": "transformer"}}, "damaged")]
)
def test_a_description_that_does_not_fit(refused, trained, tmp_path, change, cause):
    file = shutil.copytree(trained, tmp_path / "copy") / "model.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    assert cause in refused("translate copy")
