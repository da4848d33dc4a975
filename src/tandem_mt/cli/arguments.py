"""The commands and their options. An option's name is the parameter's name in the job that it reaches.

argparse, because `--parallel A B` must repeat, which Typer cannot express.
"""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any, NoReturn

from tandem_mt.metrics.comet import DEFAULT_MODEL

_MODEL = "a folder that train wrote, or an OPUS-MT folder or hub name"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See `{self.prog} --help`.\n")


def build_parser() -> ArgumentParser:
    parser = _Parser(
        prog="tandem", description="Train a machine translator from the text you have, in the time you have."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for declare in (
        _demo,
        _train,
        _translate,
        _evaluate,
        _serve,
        _export,
        _distill,
        _report,
        _align,
        _lexicon,
        _unpair,
    ):
        name, summary = declare.__name__.removeprefix("_"), declare.__doc__
        declare(commands.add_parser(name, help=summary, description=summary, allow_abbrev=False))
    return parser


def _repeated(parser: ArgumentParser, flag: str, *metavar: str, help: str, **more: Any) -> None:
    shape: dict[str, Any] = {"nargs": len(metavar), "metavar": metavar} if metavar[1:] else {"metavar": metavar[0]}
    parser.add_argument(flag, action="append", default=[], help=f"{help}; may be repeated", **shape, **more)


def _languages(parser: ArgumentParser) -> None:
    parser.add_argument("source_language", metavar="SOURCE", help="a language code, such as de")
    parser.add_argument("target_language", metavar="TARGET", help="another, such as en")


def _pairs(parser: ArgumentParser) -> None:
    _repeated(parser, "--parallel", "SOURCE_FILE", "TARGET_FILE", help="two files that match line for line")
    _repeated(parser, "--bitext", "FILE", help="one file with both sides: TSV, CSV, JSON Lines, TMX, XLIFF or PO")


def _seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="the seed of all random choices (default: 1)")


def _dictionary(parser: ArgumentParser) -> None:
    parser.add_argument("--dictionary", metavar="FILE", help="known words, as two columns of TSV or CSV")


def _to(parser: ArgumentParser) -> None:
    parser.add_argument("--to", metavar="LANG", help="the language to write (default: the second given to train)")


def _beam(parser: ArgumentParser) -> None:
    parser.add_argument("--beam", type=int, metavar="N", help="the beam's width; 1 is greedy (default: the model's)")


def _comet(parser: ArgumentParser, purpose: str) -> None:
    parser.add_argument(
        "--comet", nargs="?", const=DEFAULT_MODEL, metavar="NAME_OR_CKPT", help=f"{purpose} (default: {DEFAULT_MODEL})"
    )


def _a_run(parser: ArgumentParser) -> None:
    _pairs(parser)
    _repeated(parser, "--mono", "LANG", "FILE", help="unpaired text in one language")
    parser.add_argument("--out", required=True, metavar="FOLDER", help="the model folder to write")
    parser.add_argument(
        "--time", help="a budget such as 90s, 10m or 2h, which bounds the whole command (default: from the data)"
    )
    parser.add_argument("--steps", type=int, metavar="N", help="a reproducible budget, in generator updates")
    parser.add_argument(
        "--valid",
        nargs=2,
        metavar=("SOURCE_FILE", "TARGET_FILE"),
        help="pairs that choose the checkpoint (default: a held-out slice)",
    )
    _repeated(parser, "--set", "KEY=VALUE", dest="settings", help="a setting of the recipe, such as network.kind=lstm")
    _seed(parser)
    parser.add_argument("--tensorboard", action="store_true", help="also log to the model folder's tensorboard/")


def _two_unpaired_files(parser: ArgumentParser) -> None:
    _languages(parser)
    parser.add_argument("source_file", metavar="SOURCE_FILE", help="text in the first language, in any order")
    parser.add_argument("target_file", metavar="TARGET_FILE", help="text in the second")
    parser.add_argument("--out", required=True, metavar="FILE", help="the TSV file to write")
    _dictionary(parser)


def _demo(parser: ArgumentParser) -> None:
    """Train a small translator, translate unseen sentences and score them."""
    parser.add_argument(
        "corpus",
        nargs="?",
        choices=["phrasebook", "multi30k"],
        default="phrasebook",
        help="a generated phrasebook, offline (the default), or real image captions, downloaded",
    )
    parser.add_argument("--out", metavar="FOLDER", help="keep the text and the model here")
    parser.add_argument("--time", help="the training budget (default: 40s for the phrasebook, 2m for multi30k)")


def _train(parser: ArgumentParser) -> None:
    """Train a translator from pairs, unpaired text or both. The same command again resumes."""
    _languages(parser)
    _a_run(parser)
    parser.add_argument("--both", action="store_true", help="learn both directions from pairs")
    _dictionary(parser)
    parser.add_argument(
        "--init", metavar="MODEL", help="start from a trained model: a Tandem or OPUS-MT folder, or a hub name"
    )
    parser.add_argument(
        "--recipe",
        metavar="NAME_OR_TOML",
        help="mle, twin-gan, adversarial-nmt, cyclegn, cycle-gan, twin-gan-paper, cyclegn-paper, or your own file "
        "(default: cyclegn with --mono, otherwise mle)",
    )


def _distill(parser: ArgumentParser) -> None:
    """Train a smaller, faster model on a model's own translations."""
    parser.add_argument("teacher", metavar="TEACHER", help=_MODEL)
    _a_run(parser)
    _to(parser)


def _translate(parser: ArgumentParser) -> None:
    """Translate lines of text, or an HTML, SRT, PO or XLIFF document."""
    parser.add_argument("model", metavar="MODEL", help=_MODEL)
    parser.add_argument(
        "-i", "--input", dest="source", type=Path, metavar="FILE", help="the file to read (default: standard input)"
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="the file to write (default: standard output)"
    )
    _to(parser)
    _beam(parser)
    parser.add_argument("--glossary", type=Path, metavar="FILE", help="terms to use, as two columns of TSV or CSV")
    parser.add_argument("--json", dest="as_json", action="store_true", help="one object a line: text, score, flags")
    parser.add_argument("--nbest", type=int, default=1, metavar="N", help="up to N translations a line, between tabs")
    parser.add_argument("--engine", default="int8", help="int8 or float32 on CTranslate2, or pytorch (default: int8)")


def _evaluate(parser: ArgumentParser) -> None:
    """Score models, or translations made elsewhere, with BLEU and chrF."""
    parser.add_argument("models", nargs="*", metavar="MODEL", help=_MODEL)
    _repeated(parser, "--hyp", "FILE", help="translations made elsewhere")
    parser.add_argument("--parallel", nargs="+", default=[], metavar="FILE", help="the source, then the references")
    parser.add_argument("--bitext", metavar="FILE", help="one file with both sides, or WMT's XML")
    _repeated(parser, "--ref", "FILE", dest="references", help="a further reference")
    parser.add_argument("--from", dest="source_language", metavar="LANG", help="the source side of --bitext, for --hyp")
    _to(parser)
    _beam(parser)
    parser.add_argument("--lowercase", action="store_true", help="ignore case")
    parser.add_argument("--tokenised", action="store_true", help="the text is tokenised: score as multi-bleu.perl does")
    _comet(parser, "also score with COMET")
    parser.add_argument("--html", metavar="FILE", help="write a page with the systems side by side")
    parser.add_argument("--json", dest="as_json", action="store_true", help="print one JSON object")


def _serve(parser: ArgumentParser) -> None:
    """Serve models over HTTP, with LibreTranslate's API and a page for people."""
    parser.add_argument("models", nargs="+", metavar="MODEL", help=_MODEL)
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="the address to listen on (default: 127.0.0.1); any but loopback needs --api-key or --public",
    )
    parser.add_argument("--port", type=int, default=5000, metavar="N", help="the port to listen on (default: 5000)")
    parser.add_argument(
        "--api-key", metavar="KEY", help="a key that requests must give (default: TANDEM_API_KEY, if set)"
    )
    parser.add_argument("--public", action="store_true", help="anyone who can reach the server may use it")
    _beam(parser)


def _report(parser: ArgumentParser) -> None:
    """Write a run's report.html again: for an unfinished run, or with a COMET curve."""
    parser.add_argument("model", metavar="MODEL", help="a folder that train wrote")
    _comet(parser, "add a COMET curve")


def _align(parser: ArgumentParser) -> None:
    """Find the translations hidden in two unordered files."""
    _two_unpaired_files(parser)


def _lexicon(parser: ArgumentParser) -> None:
    """Make a word list from two unpaired files."""
    _two_unpaired_files(parser)


def _unpair(parser: ArgumentParser) -> None:
    """Turn pairs into an unpaired corpus, or into two clean files."""
    _languages(parser)
    _pairs(parser)
    parser.add_argument(
        "--as",
        dest="condition",
        required=True,
        choices=["permuted", "non-intersecting", "parallel"],
        help="one side shuffled; half of the pairs for each side; or the cleaned pairs in order",
    )
    parser.add_argument("--out", required=True, metavar="NAME", help="writes NAME.SOURCE and NAME.TARGET")
    _seed(parser)


def _export(parser: ArgumentParser) -> None:
    """Write one direction of a model for another engine, and check the result."""
    parser.add_argument("model", metavar="MODEL", help=_MODEL)
    parser.add_argument("--format", required=True, choices=["transformers", "ctranslate2", "argos"], help="the engine")
    parser.add_argument("--out", required=True, metavar="FOLDER", help="for argos, this may also be NAME.argosmodel")
    _to(parser)
    parser.add_argument(
        "--precision", choices=["float32", "int8"], default="float32", help="the weights' precision (default: float32)"
    )
