"""Networks and runs small enough for a test."""

import random

import torch

import tandem_mt
from tandem_mt.methods.method import Batch
from tandem_mt.networks.generator import OutputLanguage, padded
from tandem_mt.networks.lstm import AttentionLstm
from tandem_mt.networks.settings import LstmSettings, TransformerSettings
from tandem_mt.networks.transformer import Transformer
from tandem_mt.vocab.reserved import EOS, RESERVED, STARTS

WORDS = list(range(RESERVED, RESERVED + 12))
NETWORKS = {
    "pre-norm": TransformerSettings(width=16, heads=2, feed_forward=24),
    "post-norm": TransformerSettings(width=16, heads=2, feed_forward=24, norm="post", biases=True),
    "dot": LstmSettings(width=16, hidden=20),
    "additive": LstmSettings(width=16, hidden=20, attention="additive", bidirectional=False),
}


def tiny_generator(name="pre-norm", words=WORDS, seed=0):
    torch.manual_seed(seed)
    languages = [OutputLanguage(start, [EOS, *words], WORDS[-1] + 1) for start in STARTS]
    settings = NETWORKS[name]
    return (Transformer if settings.kind == "transformer" else AttentionLstm)(settings, languages).eval()


def random_rows(count, seed=0, lengths=(2, 9)):
    rng = random.Random(seed)
    return padded([rng.choices(WORDS, k=rng.randint(*lengths)) for _ in range(count)])


def random_batch(count=8):
    return Batch(random_rows(count, seed=1), random_rows(count, seed=2), 1)


GERMAN = ["Hund", "Katze", "Haus", "Baum", "rot", "blau", "klein", "groß", "läuft", "singt", "schläft", "isst"]
ENGLISH = ["dog", "cat", "house", "tree", "red", "blue", "small", "big", "runs", "sings", "sleeps", "eats"]


def word_pairs(count, seed=0):
    """Distinct word-for-word pairs."""
    rng, pairs = random.Random(seed), {}
    while len(pairs) < count:
        words = rng.sample(range(len(GERMAN)), rng.randint(3, 5))
        pairs[" ".join(GERMAN[i] for i in words), " ".join(ENGLISH[i] for i in words)] = None
    return list(pairs)


ALL_PAIRS = word_pairs(1260)
TEST_PAIRS, TRAIN_PAIRS = ALL_PAIRS[:60], ALL_PAIRS[60:]
TEST_GERMAN, TEST_ENGLISH = map(list, zip(*TEST_PAIRS, strict=True))

_COMMON = {
    "network.width": 32,
    "network.encoder_layers": 1,
    "network.dropout": 0.02,
    "batches.tokens": 300,
    "optimizer.learning_rate": 0.015,
    "optimizer.weight_decay": 0.05,
    "precision": "float32",
}
SMALL = {
    "transformer": _COMMON | {"network.decoder_layers": 1, "network.heads": 2, "network.feed_forward": 64},
    "lstm": _COMMON | {"network.decoder_layers": 2, "network.kind": "lstm", "network.hidden": 32},
}


def write_lines(path, lines):
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    return path


def write_pairs(folder, pairs, name="train"):
    return tuple(
        write_lines(folder / f"{name}.{code}", [pair[i] for pair in pairs]) for i, code in enumerate(["de", "en"])
    )


def train_small(out, *, kind="transformer", settings=None, steps=200, **options):
    return tandem_mt.train("de", "en", out=out, steps=steps, settings=SMALL[kind] | (settings or {}), **options)


def small_options(kind="transformer", settings=None):
    return [f"--set={key}={str(value).lower()}" for key, value in (SMALL[kind] | (settings or {})).items()]


def accuracy(outputs, references):
    return sum(output == reference for output, reference in zip(outputs, references, strict=True)) / len(references)
