"""CycleGN's comparisons at our scale. It prints Markdown, and draws each table's curves in the runs folder.

german, chinese: the scaled-down paper's recipe on each kind of data, without clipping, and on less text.
stages: our `cyclegn`, with each stage left out in turn.
cycle-gan: the discriminator, against as many more updates of the plain cycle.
"""

from argparse import Namespace
from collections.abc import Mapping, Sequence

from arms import Arm, compare
from cases import Case, result_of, settings, unpaired
from harness import journal, options
from plots import draw_curves
from tracking import true_bleus
from unpaired import CASES, LOWER, NON_INTERSECTING, PERMUTED, ZH_EN, all_pairs

from tandem_mt.training.recipe import BUILT_IN

SCALED_DOWN = {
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
}
HALF_FOR_PRETRAINING = {"stages.masked.share": 0.75}  # As much as the cycle's
SMALL_CYCLEGN_PAPER = "--recipe cyclegn-paper" + settings(SCALED_DOWN | HALF_FOR_PRETRAINING)
ON_PAIRS = 'method = "likelihood"\ntwo_generators = true\nvalidations = 5'
STEPS = "--steps 1400"
CURVE = "--set stages.cycle.validations=5"


def paper_cases(given: Namespace, corpus: str, languages: tuple[str, str]) -> dict[str, Case]:
    base = Case(f"{SMALL_CYCLEGN_PAPER} {STEPS} {CURVE}", PERMUTED, corpus, languages, LOWER)
    on_pairs = without(given, "cyclegn-paper", ["masked", "cycle"], ON_PAIRS)
    return {
        "permuted": base,
        "non-intersecting": base._replace(files=NON_INTERSECTING),
        "parallel": base._replace(arguments=f"{on_pairs} {STEPS}{settings(SCALED_DOWN)}", files=all_pairs),
        "permuted-unclipped": base._replace(arguments=f"{base.arguments} --set optimizer.clip=0"),
        "permuted-a-fifth": base._replace(files=unpaired("permuted", 5500)),
    }


def stage_cases(given: Namespace) -> dict[str, Case]:
    """Mining and the warm start need the lexicon, so without it the paper's masked pre-training stands in for all."""
    masked = 'method = "masked"\ndata.text = 1\nshare = 0.35\ndecay = 0'
    rows = {
        "all": ("--recipe cyclegn", NON_INTERSECTING),
        "no-lexicon": (without(given, "cyclegn", ["lexicon", "mining", "warm-start"], masked), NON_INTERSECTING),
        "no-warm-start": (without(given, "cyclegn", ["warm-start"]), NON_INTERSECTING),
        "no-cycle": (without(given, "cyclegn", ["cycle"]), NON_INTERSECTING),
        "permuted": ("--recipe cyclegn", PERMUTED),
        "permuted-no-mining": (without(given, "cyclegn", ["mining"]), PERMUTED),
    }
    return {row: Case(f"{recipe} --steps 1000", files, scoring=LOWER) for row, (recipe, files) in rows.items()}


def without(given: Namespace, recipe: str, stages: Sequence[str], first_stage: str = "") -> str:
    """The option for a copy of a built-in recipe that lacks `stages`."""
    text, base = (BUILT_IN[name].read_text(encoding="utf-8") for name in (recipe, "cyclegn"))
    tables = text.replace('extends = "cyclegn"', base).split("\n\n")
    kept = [table for table in tables if not any(f"[stages.{stage}]" in table for stage in stages)]
    path = given.runs / f"{recipe}-no-{'-'.join(stages)}.toml"
    path.write_text("\n\n".join([f"[stages.first]\n{first_stage}"] * bool(first_stage) + kept), encoding="utf-8")
    return f"--recipe {path}"


def tabulate(given: Namespace, title: str, cases: Mapping[str, Case]) -> None:
    first, second = next(iter(cases.values())).languages
    print(f"\n| {title}: BLEU, chrF | {first}→{second} | {second}→{first} | Seconds |\n|---|---|---|---|")
    curves = {}
    for row, case in cases.items():
        result = result_of(given, name := f"{title}-{row}", case)
        systems = [result[f"to {code}"] for code in (second, first)]
        if not curves:
            print(f"| The source, copied | {_cells([[*own.values()][-1] for own in systems])} | |")
        print(
            f"| {row} | {_cells([own[name] for own in systems])} | {max(result['stage_ends'].values())} |", flush=True
        )
        curves[row] = [(checked.step, bleu) for checked, bleu in true_bleus(given, name, case)]
    draw_curves(given.runs / f"{title}.svg", curves)


def _cells(scores: Sequence[Sequence[float]]) -> str:
    return " | ".join(f"{bleu:.1f}, {chrf:.1f}" for bleu, chrf, *_ in scores)


def draw_cycle_losses(given: Namespace, title: str) -> None:
    """The paper's Figures 4 and 5: without clipping, does one generator pull ahead?"""
    curves = {
        f"{generator.upper()}, {label}": [
            (record["step"], record[f"cycle_{generator}"])
            for record in journal(given.runs / f"{title}-{row}")
            if f"cycle_{generator}" in record
        ]
        for row, label in {"permuted": "clipped", "permuted-unclipped": "unclipped"}.items()
        for generator in "gf"
    }
    draw_curves(given.runs / f"{title}-losses.svg", curves)


if __name__ == "__main__":
    given = options(__doc__, ["german", "chinese", "stages", "cycle-gan"])
    for name in given.cases:
        if name == "cycle-gan":
            arms = {
                "Continued cycle": Arm(without(given, "cyclegn", ["lexicon", "mining"]), 3),
                "cycle-gan": Arm(without(given, "cycle-gan", ["lexicon", "mining", "cycle"]), 3),
            }
            compare(given, "non-intersecting", CASES["non-intersecting"], 160, arms)
        elif name == "stages":
            tabulate(given, name, stage_cases(given))
        else:
            corpus = ("multi30k", ("de", "en")) if name == "german" else ("tatoeba-zh-en", ZH_EN)
            tabulate(given, name, paper_cases(given, *corpus))
            draw_cycle_losses(given, name)
