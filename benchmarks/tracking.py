"""How well the round-trip score, which chose an unpaired run's checkpoint, tracked true BLEU.

It reads the translations that a finished case of unpaired.py kept at each validation, and only then looks up their
references among the corpus's true pairs.
"""

from argparse import Namespace
from statistics import correlation, fmean

from cases import Case, part
from harness import options
from unpaired import CASES

from tandem_mt.corpus.lines import stream_pairs, tidy
from tandem_mt.metrics.scores import Scorer
from tandem_mt.model.folder import ModelFolder
from tandem_mt.training.history import Checked, read_history


def true_bleus(given: Namespace, name: str, case: Case) -> list[tuple[Checked, float]]:
    """At each validation, the mean over the directions, lower-cased."""
    history = read_history(ModelFolder(given.runs / name))
    assert history
    pairs = [(tidy(first), tidy(second)) for first, second in stream_pairs(*part(given, case, "train"))]
    truth = dict(pairs) | {second: first for first, second in pairs}

    def bleu(texts: dict[str, list[str]]) -> float:
        known = [i for i, source in enumerate(texts["sources"]) if source in truth]
        scorer = Scorer([[truth[texts["sources"][i]] for i in known]], lowercase=True)
        return scorer.score([texts["outputs"][i] for i in known])["bleu"]

    distinct = {checked.step: checked for checked in history.validations}  # A continued run validates its start again.
    return [(checked, fmean(map(bleu, history.samples(checked).values()))) for checked in distinct.values()]


if __name__ == "__main__":
    given = options(__doc__, list(CASES))
    for name in given.cases:
        curve = true_bleus(given, name, CASES[name])
        round_trips, bleus = [checked.score for checked, _ in curve], [bleu for _, bleu in curve]
        print(f"{name}: " + ", ".join(f"step {c.step} {c.score:.1f} / {bleu:.1f}" for c, bleu in curve))
        print(
            f"  correlation {correlation(round_trips, bleus):.2f} over {len(curve)} validations; the chosen one has "
            f"{max(zip(round_trips, bleus, strict=True))[1]:.1f} BLEU, and the best {max(bleus):.1f}"
        )
