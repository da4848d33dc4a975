"""`tandem demo`: the whole job on a corpus that needs no preparing."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tandem_mt.corpus.lines import Pair, read_lines
from tandem_mt.files import PathLike
from tandem_mt.jobs.demo.multi30k import download_multi30k
from tandem_mt.jobs.demo.phrasebook import write_phrasebook
from tandem_mt.jobs.evaluate import evaluate
from tandem_mt.jobs.train import train
from tandem_mt.metrics.evaluation import Evaluation

Splits = dict[str, tuple[Path, Path]]  # German and English files for "train", "valid" and "test"

_CORPORA: dict[str, tuple[str, Callable[[Path], Splits], str]] = {
    "phrasebook": ("a generated German-English phrasebook", write_phrasebook, "40s"),
    "multi30k": ("Multi30k (Elliott et al. 2016; for non-commercial research and education)", download_multi30k, "2m"),
}


class DemoResult(NamedTuple):
    corpus: str
    examples: list[Pair]
    evaluation: Evaluation


def demo(corpus: str = "phrasebook", *, out: PathLike | None = None, time: str | None = None) -> DemoResult:
    """Without `out`, nothing is left on the disk."""
    title, fetch, usual_time = _CORPORA[corpus]
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(out or scratch)
        (home / corpus).mkdir(parents=True, exist_ok=True)
        splits = fetch(home / corpus)
        model = train(
            "de",
            "en",
            parallel=splits["train"],
            valid=splits["valid"],
            out=home / corpus / "model",
            time=time or usual_time,
        )
        unseen = read_lines(splits["test"][0])[:5]
        examples = list(zip(unseen, model.translate(unseen), strict=True))
        return DemoResult(title, examples, evaluate(model, parallel=splits["test"]))
