import json
import random
import tracemalloc

import pytest
import sacrebleu
from sacrebleu.significance import PairedTest
from tiny import TEST_ENGLISH, TEST_PAIRS, TRAIN_PAIRS, write_lines, write_pairs

import tandem_mt


def test_systems_come_in_order_with_the_copied_source_last(tandem, trained, tmp_path):
    files = write_pairs(tmp_path, TEST_PAIRS, "test")
    worse = [line.replace("dog", "cat").replace("red", "blue") for line in TEST_ENGLISH]
    hyp = write_lines(tmp_path / "worse.en", worse)
    status, out, _ = tandem("evaluate", trained.folder.path, "--hyp", hyp, "--parallel", *files, "--json")
    result = json.loads(out)
    model, given, copied = result["systems"]
    assert (status, model["name"], given["name"], copied["name"]) == (
        0,
        str(trained.folder.path),
        str(hyp),
        "source copied",
    )
    assert given["bleu"] == pytest.approx(sacrebleu.corpus_bleu(worse, [TEST_ENGLISH]).score)
    assert given["chrf"] == pytest.approx(sacrebleu.corpus_chrf(worse, [TEST_ENGLISH]).score)
    assert model["bleu"] > given["bleu"] + given["bleu_interval"] > given["bleu"] > copied["bleu"]
    assert model["bleu_p"] is None
    assert given["bleu_p"] < 0.01
    assert "tok:13a" in result["signatures"]["bleu"]


def test_intervals_p_values_and_signatures_are_those_of_sacrebleus_own_test(tmp_path):
    rng, pairs = random.Random(0), (TEST_PAIRS * 600)[:601]
    files, references = write_pairs(tmp_path, pairs, "test"), [english for _, english in pairs]
    systems = [[" ".join(w for w in line.split() if rng.random() < 0.8) for line in references] for _ in range(2)]
    hyp = [write_lines(tmp_path / f"hyp{i}", lines) for i, lines in enumerate(systems)]
    ours = tandem_mt.evaluate(hyp=hyp, parallel=files)
    metrics = {"bleu": sacrebleu.BLEU(references=[references]), "chrf": sacrebleu.CHRF(references=[references])}
    signatures, results = PairedTest(list(zip("ab", systems, strict=True)), metrics, None, test_type="bs")()
    for name, (title, signature) in zip(metrics, signatures.items(), strict=True):
        theirs = results[title][1]
        figures = [getattr(ours.systems[1], name + suffix) for suffix in ("", "_interval", "_p")]
        assert figures == pytest.approx([theirs.score, theirs.ci, theirs.p_value], abs=2e-3)
        assert 0.01 < theirs.p_value < 1
        assert ours.signatures[name] == signature.format()


def test_a_large_test_set_takes_little_memory(tmp_path):
    files = write_pairs(tmp_path, [("Ja", "yes it is")] * 4000, "test")
    tracemalloc.start()
    tandem_mt.evaluate(hyp=files[1], parallel=files)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


def test_equal_systems_do_not_differ_significantly(tmp_path):
    files = write_pairs(tmp_path, TEST_PAIRS, "test")
    assert tandem_mt.evaluate(hyp=[files[1], files[1]], parallel=files).systems[1].bleu_p == 1


def test_the_papers_ways_of_scoring_and_further_references(tmp_path):
    files = write_pairs(tmp_path, [("Quelle", "the dog runs home now .")])
    hyp = write_lines(tmp_path / "hyp", ["The dog runs home now."])

    def bleu(**options):
        return tandem_mt.evaluate(hyp=hyp, parallel=files, **options).systems[0].bleu

    assert bleu(tokenised=True) == 0
    assert 0 < bleu(tokenised=True, lowercase=True) < bleu() < 99
    assert bleu(lowercase=True) == bleu(references=[hyp]) == pytest.approx(100)


def test_chinese_references_get_the_chinese_tokeniser(tmp_path):
    files = write_pairs(tmp_path, [("The ferry has left.", "渡船已经开走了。")])
    result = tandem_mt.evaluate(hyp=write_lines(tmp_path / "hyp", ["渡船已经开了。"]), parallel=files)
    assert "tok:zh" in result.signatures["bleu"]
    assert result.systems[0].bleu > 40


def test_overlap_with_the_training_text_is_reported(tandem, trained, tmp_path):
    bitext = write_lines(tmp_path / "test.tsv", ["\t".join(pair) for pair in TEST_PAIRS[:7] + TRAIN_PAIRS[:3]])
    status, out, err = tandem("evaluate", trained.folder.path, "--bitext", bitext)
    assert status == 0
    assert "3 of the 10 test sentences" in err
    assert "source copied" in out
