import json

import pytest
import sacrebleu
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
