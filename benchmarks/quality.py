"""Trains each named case on pairs, and scores it on its test set."""

import random
from argparse import Namespace

from cases import Case, lines_of, main, part
from harness import write_lines

from tandem_mt.corpus.lines import stream_pairs


def first_3000(given: Namespace, case: Case) -> list[object]:
    return ["--parallel", *lines_of(given, case, slice(0, 3000)), "--valid", *part(given, case, "valid")]


def noisy(given: Namespace, case: Case) -> list[object]:
    """Noise makes up 30% of the result: misaligned, copied, wrong-language and truncated pairs in equal parts."""
    clean, rng = list(stream_pairs(*part(given, case, "train"))), random.Random(0)
    kinds = [
        lambda source, target: (source, rng.choice(clean)[1]),
        lambda source, target: (source, source),
        lambda source, target: (source, rng.choice(clean)[0]),
        lambda source, target: (source, " ".join(target.split()[: len(target.split()) // 2])),
    ]
    mixed = clean + [kinds[i % 4](*pair) for i, pair in enumerate(rng.sample(clean, len(clean) * 3 // 7))]
    rng.shuffle(mixed)
    files = [write_lines(given.runs / f"noisy.{i}", [pair[i] for pair in mixed]) for i in (0, 1)]
    return ["--parallel", *files, "--valid", *part(given, case, "valid")]


CASES = {
    "multi30k-2m": Case("--time 2m"),
    "multi30k-10m": Case("--time 10m"),
    "3000-pairs": Case("--time 5m", first_3000),
    "noisy": Case("--time 2m", noisy),
    "twin-gan": Case("--recipe twin-gan --time 10m --set keep_stages=true"),
    "multi30k-lstm": Case("--steps 2200 --set network.kind=lstm"),
    "chinese": Case("--steps 1500", corpus="tatoeba-zh-en", languages=("zh", "en")),
    "iwslt14": Case("--steps 4400; --steps 8400", corpus="iwslt14", scoring="--tokenised --lowercase"),
    "tatoeba": Case("--time 90s", corpus="tatoeba-de-en"),
    "tatoeba-wider": Case("--time 90s --set network.width=192 --set network.feed_forward=512", corpus="tatoeba-de-en"),
}

if __name__ == "__main__":
    main(__doc__, CASES)
