"""Every recipe must learn a small task, on each network."""

import json
import random

import pytest
from safetensors.numpy import load_file
from tiny import (
    ENGLISH,
    GERMAN,
    SMALL,
    TEST_ENGLISH,
    TEST_GERMAN,
    TRAIN_PAIRS,
    accuracy,
    train_small,
    write_lines,
    write_pairs,
)
from toy_pairs import toy_pairs

import tandem_mt
from tandem_mt.metrics.scores import Scorer

each_kind = pytest.mark.parametrize("kind", SMALL)


def records(model):
    return [json.loads(line) for line in (model.folder.path / "metrics.jsonl").read_text().splitlines()]


def logged(model, stage):
    return {key for record in records(model) if record["stage"] == stage for key in record}


def test_likelihood_learns_both_directions(trained):
    assert accuracy(trained.translate(TEST_GERMAN), TEST_ENGLISH) > 0.9
    assert accuracy(trained.translate(TEST_ENGLISH, to="DE"), TEST_GERMAN) > 0.9


@each_kind
@pytest.mark.parametrize(("recipe", "stage"), [("twin-gan", "twin"), ("adversarial-nmt", "adversarial")])
def test_the_adversarial_stage_does_most_of_the_learning(tmp_path, pair_files, kind, recipe, stage):
    settings = {"stages.likelihood.share": 0.02, "stages.warm-up.share": 0.01, "optimizer.fine_tuning": 1}
    model = train_small(tmp_path / "m", kind=kind, parallel=pair_files, recipe=recipe, steps=300, settings=settings)
    scores = {record["stage"]: record["validation"]["de-en"]["bleu"] for record in records(model) if "score" in record}
    assert scores["likelihood"] < 30
    assert accuracy(model.translate(TEST_GERMAN), TEST_ENGLISH) > 0.8
    assert model.folder.standing.stage == stage
    assert {"likelihood", "policy", "d_s"} <= logged(model, stage)
    assert ("d_h" in logged(model, stage)) == ("d_h" in logged(model, "warm-up")) == (recipe == "twin-gan")
    assert records(model)[-1]["step"] == 300
    examinations = [record["examination"] for record in records(model) if "examination" in record]
    assert {"d_s_rank", "generator_rank", "combined_rank", "inputs_cost"} <= examinations[-1].keys()


def test_a_ruinous_reward_is_reported_and_the_start_is_kept(tmp_path, pair_files, trained, caplog):
    """The user's own method, whose reward pays for ending at once."""
    (tmp_path / "hasty.py").write_text(
        "from tandem_mt.methods.twin_gan import TwinGan\n"
        "class Hasty(TwinGan):\n"
        "    def rewards(self, networks, batch, samples):\n"
        "        return -(samples != 0).sum(1).float()\n"
        "METHOD = Hasty\n"
    )
    (tmp_path / "hasty.toml").write_text('[stages.twin]\nmethod = "hasty"\npolicy_weight = 50\ntemperature = 2\n')
    settings = {"optimizer.fine_tuning": 5, "optimizer.decay": 0, "precision": "float32"}
    options = {"init": trained.folder.path, "recipe": tmp_path / "hasty.toml", "settings": settings}
    model = tandem_mt.train("de", "en", parallel=pair_files, out=tmp_path / "m", steps=60, **options)
    assert "gaming its reward with short output" in caplog.text
    assert "gaming its reward with short output" in (tmp_path / "m" / "report.html").read_text()
    assert model.folder.standing.stage == "start"
    assert accuracy(model.translate(TEST_GERMAN), TEST_ENGLISH) > 0.9


def test_twin_gan_as_published_learns_when_scaled_down(tmp_path, pair_files):
    settings = {"network.width": 32, "network.hidden": 48, "network.dropout": 0, "batches.sentences": 32}
    settings |= {"optimizer.learning_rate": 0.01, "stages.likelihood.share": 5, "precision": "float32"}
    model = tandem_mt.train(
        "de", "en", parallel=pair_files, out=tmp_path / "m", recipe="twin-gan-paper", steps=1100, settings=settings
    )
    assert model.folder.blueprint.description.vocabulary.kind == "words"
    assert accuracy(model.translate(TEST_GERMAN), TEST_ENGLISH) > 0.7
    assert {"policy", "states", "d_s", "d_h"} <= logged(model, "twin")


@each_kind
def test_the_cycle_learns_to_translate_from_unpaired_text(tmp_path, kind):
    """Pairs teach English to German only. German to English can come only from the cycle, on English text."""
    english = write_lines(tmp_path / "text.en", [target for _, target in TRAIN_PAIRS[200:]])
    recipe = tmp_path / "cycle.toml"
    recipe.write_text('[stages.cycle]\nmethod = "cycle"\ndata = { pairs = 0.0001, text = 1 }\n')
    pairs = write_pairs(tmp_path, TRAIN_PAIRS[:600])
    model = train_small(tmp_path / "m", kind=kind, parallel=pairs, mono={"en": english}, recipe=recipe, steps=500)
    assert "cycle_g" in logged(model, "cycle")
    assert accuracy(model.translate(TEST_GERMAN), TEST_ENGLISH) > 0.7


def test_cyclegn_as_published_learns_a_round_trip_with_two_networks(tmp_path, pair_files):
    """Random word lists give no clue to which word means which, so any reversible code is a right answer."""
    files = tandem_mt.unpair("de", "en", parallel=pair_files, condition="permuted", out=tmp_path / "text")
    network = {"width": 32, "feed_forward": 64, "heads": 2, "encoder_layers": 1, "decoder_layers": 1}
    network |= {"dropout": 0, "initial_deviation": 0.12, "scale_embeddings": True}
    settings = {"network": network, "optimizer": {"kind": "muon", "learning_rate": 0.003, "warm_up": 30}}
    settings |= {"stages.masked.share": 1.2, "precision": "float32", "keep_stages": True}
    mono = {"de": files[0], "en": files[1]}
    model = tandem_mt.train(
        "de", "en", mono=mono, out=tmp_path / "m", recipe="cyclegn-paper", steps=650, settings=settings
    )
    for name in ("masked", "cycle_f", "cycle_g", "identity_f", "identity_g"):
        assert [record[name] for record in records(model) if name in record][-1] < 1, name  # Chance is above 2.
    for direction in ("de-en", "en-de"):
        assert records(model)[-1]["validation"][direction]["round_trip_chrf"] > 50
    h, f_and_g = (load_file(tmp_path / "m" / "stages" / stage / "weights.safetensors") for stage in ("masked", "cycle"))
    assert len(f_and_g) == 2 * len(h)
    assert (f_and_g["0.embedding.weight"] != f_and_g["1.embedding.weight"]).any()


def test_a_model_that_only_copies_is_caught(tmp_path, pair_files, tandem):
    recipe = tmp_path / "copy.toml"
    recipe.write_text('vocabulary.steered = false\n[stages.copy]\nmethod = "masked"\ndata.text = 1\nmask_source = 0\n')
    model = train_small(tmp_path / "m", mono=dict(zip(["de", "en"], pair_files, strict=True)), recipe=recipe, steps=200)
    assert records(model)[-1]["fault"] == "copies its input"
    status, _, err = tandem("translate", tmp_path / "m", stdin=b"Hund rot\n")
    assert status == 0
    assert "Do not trust" in err


def unpaired_toy_text(tmp_path, shuffle_seed):
    pairs = toy_pairs(2500, lengths=(4, 8))
    sides = [random.Random(shuffle_seed + i).sample([pair[i] for pair in pairs], len(pairs)) for i in (0, 1)]
    return {code: write_lines(tmp_path / f"{shuffle_seed}.{code}", sides[i]) for i, code in enumerate(["de", "en"])}


def test_cyclegn_does_not_rest_on_line_order(tmp_path):
    settings = {"stages.mining.insist": True}
    models = [
        train_small(tmp_path / f"m{i}", mono=unpaired_toy_text(tmp_path, i), steps=8, settings=settings) for i in (0, 5)
    ]
    first, second = ((model.folder.path / "weights.safetensors").read_bytes() for model in models)
    assert first == second


def test_cycle_gan_learns_to_translate_from_a_word_list_and_unpaired_text(tmp_path):
    mono = {
        "de": write_lines(tmp_path / "text.de", [source for source, _ in TRAIN_PAIRS[:600]]),
        "en": write_lines(tmp_path / "text.en", [target for _, target in TRAIN_PAIRS[600:]]),
    }
    words = write_lines(tmp_path / "words.tsv", map("\t".join, zip(GERMAN, ENGLISH, strict=True)))
    settings = {f"stages.{stage}.shuffle_source": 0 for stage in ("warm-start", "cycle", "adversarial")}
    settings |= {"stages.warm-start.share": 1.5, "stages.cycle.share": 0.1, "stages.adversarial.head_start": 10}
    model = train_small(tmp_path / "m", mono=mono, dictionary=words, recipe="cycle-gan", steps=400, settings=settings)
    assert {"cycle_f", "cycle_g", "d_s", "policy", "examination"} <= logged(model, "adversarial")
    assert Scorer([TEST_ENGLISH], lowercase=True).score(model.translate(TEST_GERMAN))["chrf"] > 70


def test_no_reference_reaches_an_unpaired_run(tmp_path):
    """Not even where line i of one file translates line i of the other."""
    files = write_pairs(tmp_path, toy_pairs(1500, lengths=(4, 8)))
    mono = dict(zip(["de", "en"], files, strict=True))
    model = train_small(tmp_path / "m", mono=mono, steps=8, settings={"stages.mining.insist": True})
    data = json.loads((tmp_path / "m" / "run.json").read_text())["data"]
    assert data["pairs"] == data["validation_pairs"] == 0
    assert not {"bleu", "chrf", "loss"} & records(model)[-1]["validation"]["de-en"].keys()
    for kept in (tmp_path / "m" / "validations").iterdir():
        assert [texts["references"] for texts in json.loads(kept.read_text()).values()] == [[], []]


def test_pairs_mix_with_text_in_one_language(tmp_path):
    english = write_lines(tmp_path / "text.en", [target for _, target in TRAIN_PAIRS[500:]])
    model = train_small(
        tmp_path / "m", parallel=write_pairs(tmp_path, TRAIN_PAIRS[:500]), mono={"en": english}, steps=500
    )
    assert {"likelihood", "cycle_g"} <= logged(model, "cycle")
    assert accuracy(model.translate(TEST_GERMAN), TEST_ENGLISH) > 0.8
    assert accuracy(model.translate(TEST_ENGLISH, to="de"), TEST_GERMAN) > 0.8


def test_sixty_pairs_train_with_no_settings(tmp_path):
    model = tandem_mt.train("de", "en", parallel=write_pairs(tmp_path, TRAIN_PAIRS[:60]), out=tmp_path / "m", steps=150)
    sources, references = zip(*TRAIN_PAIRS[:60], strict=True)
    assert Scorer([references]).score(model.translate(sources))["chrf"] > 60
