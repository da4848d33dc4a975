"""Trains each named case on pairs, and scores it on its test set."""

import random
from argparse import Namespace

from cases import Case, lines_of, main, part, settings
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


_D_S = {"by_token": "false", "temperature": 0.7}
PUBLISHED_D_S = settings(
    {f"stages.{stage}.{change}": value for stage in ("warm-up", "twin") for change, value in _D_S.items()}
    | {"discriminator_optimizer.learning_rate": 0.001, "keep_stages": "true"}
)
CASES = {
    "multi30k-2m": Case("--time 2m"),
    "multi30k-10m": Case("--time 10m"),
    "3000-pairs": Case("--time 3m", first_3000),
    "noisy": Case("--time 2m", noisy),
    "twin-gan": Case(f"--recipe twin-gan --time 10m {PUBLISHED_D_S}"),
    "lstm": Case(f"--recipe twin-gan --steps 1100 --set network.kind=lstm {PUBLISHED_D_S}"),
    "chinese": Case("--steps 1500", corpus="tatoeba-zh-en", languages=("zh", "en")),
    "iwslt14": Case("--steps 4400", corpus="iwslt14", scoring="--tokenised --lowercase"),
    "tatoeba": Case("--time 90s", corpus="tatoeba-de-en"),
    "tatoeba-wider": Case("--time 90s --set network.width=192 --set network.feed_forward=512", corpus="tatoeba-de-en"),
}

if __name__ == "__main__":
    main(__doc__, CASES)
