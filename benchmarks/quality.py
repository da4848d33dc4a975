"""Trains each named case with the command that a user would type, and scores it on its test set.

A finished case is kept and not trained again. Each result is also added to `results.jsonl` in the runs folder.
"""

import json
import random
import shutil
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness import TANDEM, journal, options, scores, split, timed, write_lines

from tandem_mt.corpus.lines import read_lines

Files = Callable[[Namespace, "Case"], list[object]]


def pairs(given: Namespace, case: "Case") -> list[object]:
    valid = split(given.data, case.corpus, "val" if case.corpus == "multi30k" else "valid", case.languages)
    return ["--parallel", *split(given.data, case.corpus, "train", case.languages), "--valid", *valid]


def first_3000(given: Namespace, case: "Case") -> list[object]:
    _, *files, _, first, second = pairs(given, case)
    return [
        "--parallel",
        *(write_lines(given.runs / f"3000.{i}", read_lines(files[i])[:3000]) for i in (0, 1)),
        "--valid",
        first,
        second,
    ]


def noisy(given: Namespace, case: "Case") -> list[object]:
    """Noise makes up 30% of the result: misaligned, copied, wrong-language and truncated pairs in equal parts."""
    _, *files, _, first, second = pairs(given, case)
    clean, rng = list(zip(*map(read_lines, files), strict=True)), random.Random(0)
    kinds = [
        lambda source, target: (source, rng.choice(clean)[1]),
        lambda source, target: (source, source),
        lambda source, target: (source, rng.choice(clean)[0]),
        lambda source, target: (source, " ".join(target.split()[: len(target.split()) // 2])),
    ]
    mixed = clean + [kinds[i % 4](*pair) for i, pair in enumerate(rng.sample(clean, len(clean) * 3 // 7))]
    rng.shuffle(mixed)
    return [
        "--parallel",
        *(write_lines(given.runs / f"noisy.{i}", [pair[i] for pair in mixed]) for i in (0, 1)),
        "--valid",
        first,
        second,
    ]


def unpaired(condition: str) -> Files:
    def files(given: Namespace, case: "Case") -> list[object]:
        stem, train = given.runs / f"{case.corpus}-{condition}", split(given.data, case.corpus, "train", case.languages)
        timed(*TANDEM, "unpair", *case.languages, "--parallel", *train, "--as", condition, "--out", stem)
        return [part for code in case.languages for part in ("--mono", code, f"{stem}.{code}")]

    return files


class Case(NamedTuple):
    arguments: str
    files: Files = pairs
    corpus: str = "multi30k"
    languages: tuple[str, str] = ("de", "en")
    scoring: str = ""


_SCALED_DOWN = {
    "vocabulary.size": 6000,
    "network.width": 128,
    "network.feed_forward": 256,
    "network.heads": 4,
    "network.encoder_layers": 2,
    "network.decoder_layers": 2,
    # With unscaled embeddings, so small a network does not learn to rebuild a sentence in so few steps.
    "network.scale_embeddings": "true",
    "network.initial_deviation": 0.06,
    "optimizer.learning_rate": 0.001,
    "optimizer.warm_up": 100,
    "stages.masked.share": 0.75,
}
_SMALL_CYCLEGN = "--recipe cyclegn-paper --steps 1400 " + " ".join(
    f"--set {key}={value}" for key, value in _SCALED_DOWN.items()
)
CASES = {
    "multi30k-2m": Case("--time 2m"),
    "multi30k-10m": Case("--time 10m"),
    "3000-pairs": Case("--time 3m", first_3000),
    "noisy": Case("--time 2m", noisy),
    "twin-gan": Case("--recipe twin-gan --time 10m --set keep_stages=true"),
    "lstm": Case("--recipe twin-gan --steps 1100 --set network.kind=lstm --set keep_stages=true"),
    "chinese": Case("--steps 1500", corpus="tatoeba-zh-en", languages=("zh", "en")),
    "iwslt14": Case("--steps 4400", corpus="iwslt14", scoring="--tokenised --lowercase"),
    "tatoeba": Case("--time 90s", corpus="tatoeba-de-en"),
    "tatoeba-wider": Case("--time 90s --set network.width=192 --set network.feed_forward=512", corpus="tatoeba-de-en"),
    "cyclegn-paper-permuted": Case(_SMALL_CYCLEGN, unpaired("permuted"), scoring="--lowercase"),
    "cyclegn-paper-non-intersecting": Case(_SMALL_CYCLEGN, unpaired("non-intersecting"), scoring="--lowercase"),
    "cyclegn-permuted": Case("--steps 1500", unpaired("permuted"), scoring="--lowercase"),
    "cyclegn-non-intersecting": Case("--steps 1500", unpaired("non-intersecting"), scoring="--lowercase"),
}


def measure(given: Namespace, name: str, case: Case) -> dict[str, object]:
    out: Path = given.runs / name
    shutil.rmtree(out, ignore_errors=True)
    run = timed(*TANDEM, "train", *case.languages, *case.files(given, case), "--out", out, *case.arguments.split())
    (given.runs / f"{name}.log").write_text(run.log, encoding="utf-8")
    ends = {record["stage"]: round(record["seconds"]) for record in journal(out)}
    result = {"case": name, "seconds": round(run.seconds), "megabytes": round(run.megabytes), "stage_ends": ends}

    test = split(given.data, case.corpus, "test_2016_flickr" if case.corpus == "multi30k" else "test", case.languages)
    models = [*sorted(out.glob("stages/*")), out]
    for to in json.loads((out / "model.json").read_bytes())["targets"]:
        systems = scores(
            *models, "--to", case.languages[to], "--parallel", test[1 - to], test[to], *case.scoring.split()
        )
        result[f"to {case.languages[to]}"] = {
            Path(system["name"]).name: [
                round(system[key] or 0, 3) for key in ("bleu", "chrf", "bleu_interval", "bleu_p")
            ]
            for system in systems
        }
    return result


if __name__ == "__main__":
    given = options(__doc__, list(CASES))
    results = given.runs / "results.jsonl"
    results.touch()
    finished = {json.loads(line)["case"]: line for line in read_lines(results)}
    for name in given.cases:
        if name not in finished:
            finished[name] = json.dumps(measure(given, name, CASES[name]))
            with results.open("a", encoding="utf-8") as stream:
                print(finished[name], file=stream)
        print(finished[name], flush=True)
