"""CycleGN's comparisons at our scale. It prints Markdown, and draws each table's curves in the runs folder.

german, chinese: the scaled-down paper's recipe on each kind of data, without clipping, and on less text.
stages: our `cyclegn`, with each stage left out in turn.
cycle-gan: the discriminator, against as many more updates of the plain cycle.
"""

import base64
from argparse import Namespace
from collections.abc import Mapping, Sequence

from arms import Arm, compare
from cases import Case, result_of, settings, unpaired
from harness import options
from tracking import true_bleus
from unpaired import CASES, LOWER, NON_INTERSECTING, PERMUTED, SCALED_DOWN, SMALL_CYCLEGN_PAPER, ZH_EN, all_pairs

from tandem_mt.jobs.pages.charts import chart
from tandem_mt.training.recipe import BUILT_IN

STEPS = "--steps 1400"


def paper_cases(given: Namespace, corpus: str, languages: tuple[str, str]) -> dict[str, Case]:
    base = Case(f"{SMALL_CYCLEGN_PAPER} {STEPS}", PERMUTED, corpus, languages, LOWER)
    on_pairs = without(given, "cyclegn-paper", ["masked", "cycle"], 'method = "likelihood"\ntwo_generators = true')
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
    return {row: Case(f"{recipe} {STEPS}", files, scoring=LOWER) for row, (recipe, files) in rows.items()}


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
    print(f"\n| {title} | {first}→{second} | {second}→{first} | Seconds |\n|---|---|---|---|")
    curves = {}
    for row, case in cases.items():
        result = result_of(given, name := f"{title}-{row}", case)
        bleus = " | ".join(f"{result[f'to {code}'][name][0]:.1f}" for code in (second, first))
        print(f"| {row} | {bleus} | {max(result['stage_ends'].values())} |", flush=True)
        curves[row] = [(checked.step, bleu) for checked, bleu in true_bleus(given, name, case)]
    (given.runs / f"{title}.svg").write_bytes(base64.b64decode(chart(title, "Step", curves).image.split(",")[1]))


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
