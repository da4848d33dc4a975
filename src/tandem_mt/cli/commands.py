"""From parsed options to a job, and from its result to standard output.

Each job is imported when it is called, so that `--help` and `translate` never load PyTorch.
"""

import json
import sys
import tomllib
from typing import TYPE_CHECKING, Any

import tandem_mt
from tandem_mt.errors import UserError

if TYPE_CHECKING:
    from tandem_mt.metrics.evaluation import Evaluation


def demo(**options: Any) -> None:
    from tandem_mt.jobs.demo import demo

    result = demo(**options)
    examples = [f"  {source}\n  > {translation}\n" for source, translation in result.examples]
    _print("\n".join([f"Unseen sentences from {result.corpus}:\n", *examples, _table(result.evaluation)]))


def train(settings: list[str], **options: Any) -> None:
    tandem_mt.train(settings=dict(map(_setting, settings)), **options)


def distill(settings: list[str], **options: Any) -> None:
    tandem_mt.distill(settings=dict(map(_setting, settings)), **options)


def translate(model: str, engine: str, **options: Any) -> None:
    tandem_mt.translate_file(tandem_mt.Translator(model, engine=engine), **options)


def evaluate(models: list[str], as_json: bool, **options: Any) -> None:
    evaluation = tandem_mt.evaluate(*models, **options)
    _print(json.dumps(evaluation.to_json()) if as_json else _table(evaluation))


def align(**options: Any) -> None:
    tandem_mt.find_pairs(**options)


def lexicon(**options: Any) -> None:
    tandem_mt.lexicon(**options)


def unpair(**options: Any) -> None:
    tandem_mt.unpair(**options)


def export(**options: Any) -> None:
    tandem_mt.export(**options)


def serve(models: list[str], **options: Any) -> None:
    tandem_mt.serve(*models, **options)


def report(**options: Any) -> None:
    tandem_mt.report(**options)


def _setting(text: str) -> tuple[str, Any]:
    """The value is read as TOML, where a bare word may go without its quotes."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not key or not equals:
        raise UserError(f"--set takes KEY=VALUE, as in --set network.width=128, and not {text!r}.")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value


def _table(evaluation: "Evaluation") -> str:
    def cells(score: float, interval: float, p_value: float | None) -> str:
        return f"{score:6.1f} ± {interval:3.1f}  {'' if p_value is None else f'{p_value:.3f}':>5}"

    width = max(len(system.name) for system in evaluation.systems)
    lines = [f"{'system':{width}}  {'BLEU':>6}{'p':>13}  {'chrF':>6}{'p':>13}"]
    lines[0] += "   COMET" if "comet" in evaluation.signatures else ""
    for system in evaluation.systems:
        bleu = cells(system.bleu, system.bleu_interval, system.bleu_p)
        chrf = cells(system.chrf, system.chrf_interval, system.chrf_p)
        comet = "" if system.comet is None else f"{system.comet:8.3f}"
        lines.append(f"{system.name:{width}}  {bleu}  {chrf}{comet}".rstrip())
    lines.append(
        f"\n{evaluation.sentences:,} sentences. ± is the 95% interval; p is of the difference from the first row."
    )
    return "\n".join(lines + [f"{name}: {signature}" for name, signature in evaluation.signatures.items()])


def _print(text: str) -> None:
    sys.stdout.buffer.write(f"{text}\n".encode(errors="surrogateescape"))  # UTF-8, whatever the locale
