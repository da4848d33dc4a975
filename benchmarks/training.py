"""Training speed on Multi30k, beside Eole. Run it on an idle machine. Both sides use a GPU if there is one.

throughput: target tokens a second, on the same network and batch.
race: tuned Eole's score and time, then the time that Tandem needs for that score.
papers: both -paper recipes at their published size.
updates: a twin update and a cycle update, each against a likelihood update on as many tokens.
profile: how far the `multi30k-10m` run of quality.py is from the machine's matrix rate, and where the rest goes.
"""

import json
import shutil
import timeit
from argparse import Namespace
from pathlib import Path
from statistics import median

from eole_peer import BATCH_TOKENS, PIECES, Eole, tokens_per_second
from harness import TANDEM, Timed, has_gpu, journal, options, scores, split, timed

EOLE_STEPS = 4600
_SAME = {
    "vocabulary.kind": "split",
    "vocabulary.size": 2 * PIECES + 2 * 256,  # Eole's has no byte pieces.
    "batches.tokens": BATCH_TOKENS,
    "batches.split_source": 0,
    "batches.split_target": 0,
    "network.dropout": 0.1,
    "network.decoder_layers": 2,
}
NETWORKS = {
    "transformer": _SAME
    | {"network.width": 128, "network.feed_forward": 384, "network.heads": 4, "network.encoder_layers": 3},
    "lstm": _SAME | {"network.kind": "lstm", "network.width": 256, "network.hidden": 256, "network.encoder_layers": 2},
}


def train(out: Path, *arguments: object, settings: dict[str, object] | None = None) -> Timed:
    shutil.rmtree(out, ignore_errors=True)
    changes = [f"--set={key}={value}" for key, value in (settings or {}).items()]
    return timed(*TANDEM, "train", "de", "en", "--out", out, *arguments, *changes)


def speed(model: Path, stage: str) -> float:
    return median(
        record["tokens_per_second"]
        for record in journal(model)
        if "tokens_per_second" in record and record["stage"] == stage
    )


def throughput(given: Namespace) -> None:
    files, out = split(given.data, "multi30k", "train"), given.runs / "throughput"
    eole = Eole(given.peers, given.runs / "eole", files)
    for network, settings in NETWORKS.items():
        theirs = {precision: tokens_per_second(eole.train(network, 100, precision)) for precision in ("fp32", "bf16")}
        print(f"{network}: Eole {theirs['fp32']:,.0f} in float32, {theirs['bf16']:,.0f} in bfloat16", flush=True)
        variants = {
            "as it comes": {},
            "with AdamW": {"optimizer.kind": "adamw"},
            "in float32": {"precision": "float32"},
        }
        for name, changes in variants.items():
            train(out, "--parallel", *files, "--steps", 200, settings=settings | changes)
            ours = speed(out, "likelihood")
            print(f"  Tandem {name}: {ours:,.0f}, {ours / max(theirs.values()):.2f}× Eole's best", flush=True)


def race(given: Namespace) -> None:
    files, test = (split(given.data, "multi30k", name) for name in ("train", "test_2016_flickr"))
    kept = given.runs / "eole.json"  # Delete it to train Eole again.
    if not kept.exists():
        eole = Eole(given.peers, given.runs / "eole", files)
        run = eole.train("transformer", EOLE_STEPS, "fp32")
        bleu = scores("--hyp", eole.translate_greedily(test[0]), "--parallel", *test)[0]["bleu"]
        kept.write_text(json.dumps([bleu, run.seconds, run.megabytes]))
    bleu, seconds, megabytes = json.loads(kept.read_text())
    print(f"Eole: {bleu:.1f} BLEU, greedy, in {seconds:.0f} s and {megabytes:.0f} MB", flush=True)
    for part in (4, 3, 2):
        ours = train(given.runs / "race", "--parallel", *files, "--time", f"{seconds // part}s")
        reached = scores(given.runs / "race", "--parallel", *test, "--beam", 1)[0]["bleu"]
        print(
            f"Tandem: {reached:.1f} BLEU, greedy, in {ours.seconds:.0f} s: {ours.seconds / seconds:.2f} of Eole's time",
            flush=True,
        )
        if reached >= bleu:
            break


def papers(given: Namespace) -> None:
    files, out = split(given.data, "iwslt14", "train"), given.runs / "papers"
    steps = 400 if has_gpu() else 4
    for recipe, data in {
        "twin-gan-paper": ["--parallel", *files],
        "cyclegn-paper": ["--mono", "de", files[0], "--mono", "en", files[1]],
    }.items():
        run = train(out, *data, "--recipe", recipe, "--steps", steps)
        stages = dict.fromkeys(record["stage"] for record in journal(out))
        speeds = ", ".join(f"{stage} {speed(out, stage):,.0f}" for stage in stages)
        print(f"{recipe}, target tokens a second: {speeds}; {run.megabytes:.0f} MB", flush=True)


def updates(given: Namespace) -> None:
    """They start from quality.py's models, with those runs' batches: an untrained network's roll-outs never end."""
    files, out, recipe = split(given.data, "multi30k", "train"), given.runs / "updates", given.runs / "updates.toml"
    mono = "--mono", "de", files[0], "--mono", "en", files[1]
    stages = {  # With one direction at the start, a cycle has a stage before it for the way back.
        "twin": ('method = "twin_gan"\nby_token = true\ntemperature = 0.9', ("--steps", 100)),
        "cycle": ('method = "cycle"\ndata.text = 1\nsample_above = 0.08', ("--steps", 240, *mono)),
    }
    for start in (given.runs / "multi30k-2m", given.runs / "multi30k-10m"):
        tokens = json.loads((start / "run.json").read_bytes())["recipe"]["batches"]["tokens"]
        for name, (stage, more) in stages.items():
            recipe.write_text(f'[stages.likelihood]\nmethod = "likelihood"\n[stages.{name}]\n{stage}\n')
            arguments = "--parallel", *files, "--init", start, "--recipe", recipe, *more
            train(out, *arguments, settings={"batches.tokens": tokens})
            cost = speed(out, "likelihood") / speed(out, name)
            print(f"{start.name}, {tokens:,} tokens: a {name} update costs {cost:.2f} likelihood updates", flush=True)


def profile(given: Namespace) -> None:
    import torch

    import tandem_mt
    from tandem_mt.model.weights import load_generator
    from tandem_mt.training.device import choose_device

    model, out = given.runs / "multi30k-10m", given.runs / "profile"
    square = torch.randn(1024, 1024, dtype=choose_device("auto").dtype)
    peak = 2 * 1024**3 / min(timeit.repeat(lambda: square @ square, number=1, repeat=50))
    generator = load_generator(tandem_mt.Translator(model).folder, 1)
    layers = sum(weight.numel() for name, weight in generator.named_parameters() if "embedding" not in name)
    useful = 6 * (layers + generator.output_table(1).numel()) * speed(model, "likelihood")
    print(f"Matrix rate {peak / 1e9:.0f} GFLOP/s; training on real tokens {useful / 1e9:.0f}, or {useful / peak:.0%}")

    shutil.rmtree(out, ignore_errors=True)
    recipe = json.loads((model / "run.json").read_bytes())["recipe"]
    settings = {group: recipe[group] for group in ("vocabulary", "network", "batches")}
    with torch.profiler.profile() as profiler:
        tandem_mt.train(
            "de", "en", parallel=split(given.data, "multi30k", "train"), out=out, steps=60, settings=settings
        )
    events = {event.key: event for event in profiler.key_averages()}
    total = sum(event.self_cpu_time_total for event in events.values())
    shares = {
        "layers' and output's products": "aten::mm",
        "Muon": "Optimizer.step#Muon.step",
        "softmax": "aten::_softmax",
    }
    for name, key in shares.items():
        print(f"  {name}: {events[key].cpu_time_total / total:.0%} of PyTorch's time")


if __name__ == "__main__":
    cases = {case.__name__: case for case in (throughput, race, papers, updates, profile)}
    given = options(__doc__, list(cases))
    for name in given.cases:
        cases[name](given)
