"""Short runs on real corpora. The floors are well under what benchmarks/quality.py measures with longer ones."""

import pytest

import tandem_mt

pytestmark = pytest.mark.real_data


def files(folder, split, languages=("de", "en")):
    return tuple(folder / f"{split}.{language}.gz" for language in languages)


def test_german_captions(real_data, tmp_path):
    folder = real_data / "multi30k"
    model = tandem_mt.train("de", "en", parallel=files(folder, "train"), out=tmp_path / "m", steps=500)
    ours, copied = tandem_mt.evaluate(model, parallel=files(folder, "val")).systems
    assert ours.bleu > 22 > 1 > copied.bleu
    assert len((tmp_path / "m" / "dropped.tsv").read_text(encoding="utf-8").splitlines()) < 290


def test_chinese_both_ways(real_data, tmp_path):
    folder, languages = real_data / "tatoeba-zh-en", ("zh", "en")
    model = tandem_mt.train(
        *languages, parallel=files(folder, "train", languages), out=tmp_path / "m", steps=600, both=True
    )
    for source, target in (languages, languages[::-1]):
        ours, copied = tandem_mt.evaluate(model, to=target, parallel=files(folder, "valid", (source, target))).systems
        assert ours.bleu > 3 + copied.bleu


def test_unrelated_texts_get_an_early_verdict(real_data, tmp_path):
    mono = {"de": real_data / "multi30k" / "val.de.gz", "zh": real_data / "wmt17-zh-en" / "newsdev2017.zh.gz"}
    with pytest.raises(tandem_mt.UserError, match=r"no foothold.*stages\.mining\.insist"):
        tandem_mt.train("de", "zh", mono=mono, out=tmp_path / "m", steps=10)
