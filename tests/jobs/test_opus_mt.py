"""On a small Marian model that transformers trains here and saves in OPUS-MT's layout."""

import json
import random
import shutil

import huggingface_hub
import pytest
import sentencepiece
import torch
from safetensors.torch import load_file
from tiny import TEST_ENGLISH, TEST_GERMAN, TRAIN_PAIRS, accuracy, write_lines, write_pairs

import tandem_mt
from tandem_mt import Translator, UserError
from tandem_mt.model.weights import load_generator
from tandem_mt.networks.generator import padded


def with_codes(pairs, rng):
    """A published model has learnt to copy codes, and so must this one."""
    for source, target in pairs:
        words = [source.split(), target.split()]
        if rng.random() < 0.3:
            place = rng.randrange(len(words[0]))
            words[0][place] = words[1][place] = f"X{rng.randint(1, 2)}"
        yield tuple(map(" ".join, words))


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    from transformers import MarianConfig, MarianMTModel, MarianTokenizer

    work, rng = tmp_path_factory.mktemp("opus"), random.Random(0)
    pairs, pieces = list(with_codes(TRAIN_PAIRS, rng)), set()
    for side, text in zip(("source", "target"), zip(*pairs, strict=True), strict=True):
        options = {"vocab_size": 60, "hard_vocab_limit": False, "split_by_number": False, "minloglevel": 2}
        sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter(text), model_prefix=work / side, **options)
        processor = sentencepiece.SentencePieceProcessor(str(work / f"{side}.model"))
        pieces |= {processor.id_to_piece(i) for i in range(3, len(processor))}
    ids = {piece: i for i, piece in enumerate(["</s>", "<unk>", *sorted(pieces), "<pad>"])}
    (work / "vocab.json").write_text(json.dumps(ids))
    files = (str(work / name) for name in ("source.model", "target.model", "vocab.json"))
    tokenizer = MarianTokenizer(*files, source_lang="deu", target_lang="eng")

    torch.manual_seed(0)
    sizes = {"layers": 1, "ffn_dim": 64, "attention_heads": 2}
    config = MarianConfig(
        vocab_size=len(ids),
        d_model=32,
        **{f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()},
        activation_function="swish",
        scale_embedding=True,
        max_position_embeddings=128,
        dropout=0.0,
        init_std=0.1,
        pad_token_id=ids["<pad>"],
        decoder_start_token_id=ids["<pad>"],
    )
    model = MarianMTModel(config)
    model.final_logits_bias.normal_()
    optimizer = torch.optim.Adam(model.parameters(), 0.005)
    for _ in range(500):
        sources, targets = map(list, zip(*rng.sample(pairs, 32), strict=True))
        batch = tokenizer(sources, text_target=targets, padding=True, return_tensors="pt")
        batch["labels"][batch["labels"] == ids["<pad>"]] = -100
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
    for part in (model.eval(), tokenizer):
        part.save_pretrained(work / "opus-mt-de-en")
    return work / "opus-mt-de-en", model, tokenizer


@torch.no_grad()
def test_logits_and_tokens_equal_those_of_transformers(published):
    folder, model, tokenizer = published
    ours = Translator(folder).folder
    vocabulary, generator = ours.blueprint.vocabulary, load_generator(ours, 1)
    batch = tokenizer(TEST_GERMAN, text_target=TEST_ENGLISH, padding=True, return_tensors="pt")
    source, target = padded(vocabulary.encode(TEST_GERMAN, 0)), padded(vocabulary.encode(TEST_ENGLISH, 1))
    their_ids = torch.tensor(tokenizer.convert_tokens_to_ids(vocabulary.pieces))
    assert torch.equal(their_ids[source], batch["input_ids"])
    assert torch.equal(their_ids[target], batch["labels"])
    logits = generator.read(generator.encode(source), target, 1) @ generator.output_table(1).T
    torch.testing.assert_close(
        logits, model(**batch).logits[:, :, their_ids[generator.languages[1].pieces]], atol=1e-4, rtol=1e-4
    )

    del batch["labels"]
    output = model.generate(**batch, max_length=40, bad_words_ids=[[tokenizer.pad_token_id]])
    expected = tokenizer.batch_decode(output, skip_special_tokens=True)
    assert accuracy(expected, TEST_ENGLISH) > 0.9
    for engine in ("pytorch", "float32"):
        assert Translator(folder, engine=engine).translate(TEST_GERMAN, beam=1) == expected


def test_it_translates_and_is_scored_from_the_command_with_spans_kept(published, tandem, tmp_path):
    assert tandem("translate", published[0], stdin=b"Hund {user} rot klein")[1] == "dog {user} red small\n"
    test = write_pairs(tmp_path, list(zip(TEST_GERMAN, TEST_ENGLISH, strict=True)))
    assert json.loads(tandem("evaluate", published[0], "--parallel", *test, "--json")[1])["systems"][0]["bleu"] > 90


def test_a_hub_name_is_downloaded_and_a_mistyped_folder_is_not(published, tmp_path, monkeypatch):
    """With its weights pickled, as many published ones have them."""
    snapshot = shutil.copytree(published[0], tmp_path / "snapshot")
    torch.save(load_file(snapshot / "model.safetensors"), snapshot / "pytorch_model.bin")
    (snapshot / "model.safetensors").unlink()
    asked = []
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda name, **_: asked.append(name) or snapshot)
    for name in ("runs/model", "opus-mt-de-en"):
        with pytest.raises(UserError, match="not a model folder"):
            Translator(name)
    assert Translator("Helsinki-NLP/opus-mt-de-en").translate(["Hund rot klein"]) == ["dog red small"]
    assert set(asked) == {"Helsinki-NLP/opus-mt-de-en"}


def test_pickled_weights_run_no_code(published, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    folder = shutil.copytree(published[0], tmp_path / "stranger")
    (folder / "model.safetensors").unlink()
    torch.save({"weight": Trap()}, folder / "pytorch_model.bin")
    with pytest.raises(UserError, match="cannot be read as an OPUS-MT model"):
        Translator(folder)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        ("config.json", {"model_type": "t5"}, "not marian"),
        ("config.json", {"d_model": 64}, "size mismatch"),
        ("vocab.json", {">>fra<<": 900, ">>spa<<": 901}, "several languages"),
        ("tokenizer_config.json", {"separate_vocabs": True}, "separate tables"),
    ],
)
def test_what_cannot_be_imported_is_named(published, tmp_path, file, change, cause):
    path = shutil.copytree(published[0], tmp_path / "other") / file
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(UserError, match=cause):
        Translator(path.parent)


QUICK = {"batches.tokens": 300, "optimizer.learning_rate": 0.01, "network.dropout": 0.0, "precision": "float32"}


@pytest.mark.parametrize("recipe", ["mle", "twin-gan", "twin-gan-paper"])
def test_a_few_pairs_adapt_it_and_the_result_exports(published, tmp_path, recipe):
    def swapped(text):
        return " ".join({"dog": "cat", "cat": "dog"}.get(word, word) for word in text.split())

    files = write_pairs(tmp_path, [(source, swapped(target)) for source, target in TRAIN_PAIRS[:300]])
    settings = QUICK | {"optimizer.fine_tuning": 0.4, "batches.sentences": 32}
    model = tandem_mt.train(
        "de", "en", parallel=files, init=published[0], out=tmp_path / "m", recipe=recipe, steps=150, settings=settings
    )
    assert accuracy(model.translate(TEST_GERMAN), list(map(swapped, TEST_ENGLISH))) > 0.8
    for format in ("ctranslate2", "transformers"):
        assert "OPUS-MT" in (tandem_mt.export(model, out=tmp_path / format, format=format) / "README.md").read_text()


def test_unpaired_text_teaches_it_the_way_back_and_spares_what_it_knew(published, tmp_path):
    mono = {
        "de": write_lines(tmp_path / "text.de", [source for source, _ in TRAIN_PAIRS[:600]]),
        "en": write_lines(tmp_path / "text.en", [target for _, target in TRAIN_PAIRS[600:]]),
    }
    model = tandem_mt.train("de", "en", mono=mono, init=published[0], out=tmp_path / "m", steps=500, settings=QUICK)
    assert accuracy(model.translate(TEST_GERMAN), TEST_ENGLISH) > 0.8
    assert accuracy(model.translate(TEST_ENGLISH, to="de"), TEST_GERMAN) > 0.6
