"""A case is the command that a user would type, and the test set that scores its model.

A finished case is kept in `results.jsonl`, in the runs folder, and an interrupted one goes on where it stopped.
"""

import json
import zlib
from argparse import Namespace
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from harness import TANDEM, Timed, journal, options, scores, split, timed, write_lines

from tandem_mt.corpus.lines import read_lines

Files = Callable[[Namespace, "Case"], list[object]]

_SPLITS = {
    "multi30k": {"valid": ("multi30k", "val"), "test": ("multi30k", "test_2016_flickr")},
    "news-zh-en": {"valid": ("wmt17-zh-en", "newsdev2017"), "test": ("wmt17-zh-en", "newstest2017")},
}


def part(given: Namespace, case: "Case", name: str) -> list[Path]:
    """The two files of the case's `train`, `valid` or `test` set."""
    return split(given.data, *_SPLITS.get(case.corpus, {}).get(name, (case.corpus, name)), case.languages)


def pairs(given: Namespace, case: "Case") -> list[object]:
    return ["--parallel", *part(given, case, "train"), "--valid", *part(given, case, "valid")]


def lines_of(given: Namespace, case: "Case", chosen: slice) -> list[Path]:
    return [
        write_lines(given.runs / f"{case.corpus}-{chosen.start}-{chosen.stop}.{code}", read_lines(file)[chosen])
        for code, file in zip(case.languages, part(given, case, "train"), strict=True)
    ]


def unpair(given: Namespace, case: "Case", condition: str, *file_pairs: list[Path]) -> list[object]:
    stem = given.runs / f"{case.corpus}-{zlib.crc32(repr(file_pairs).encode()):08x}-{condition}"
    parallel = [argument for files in file_pairs for argument in ("--parallel", *files)]
    timed(*TANDEM, "unpair", *case.languages, *parallel, "--as", condition, "--out", stem)
    return [argument for code in case.languages for argument in ("--mono", code, f"{stem}.{code}")]


def unpaired(condition: str, lines: int | None = None) -> Files:
    return lambda given, case: unpair(given, case, condition, lines_of(given, case, slice(0, lines)))


def settings(changes: Mapping[str, object]) -> str:
    return "".join(f" --set {key}={value}" for key, value in changes.items())


class Case(NamedTuple):
    arguments: str  # After a semicolon, those of a further command on the same folder
    files: Files = pairs
    corpus: str = "multi30k"
    languages: tuple[str, str] = ("de", "en")
    scoring: str = ""
    test: Callable[[Namespace, "Case"], list[Path]] = lambda given, case: part(given, case, "test")


def result_of(given: Namespace, name: str, case: Case) -> dict[str, Any]:
    (results := given.runs / "results.jsonl").touch()
    for result in map(json.loads, read_lines(results)):
        if (result["case"], result.get("arguments")) == (name, case.arguments):
            return result
    result = {"case": name, "arguments": case.arguments} | _measure(given, name, case)
    with results.open("a", encoding="utf-8") as stream:
        print(json.dumps(result), file=stream)
    return result


def train(given: Namespace, name: str, case: Case) -> Timed:
    command = *TANDEM, "train", *case.languages, *case.files(given, case), "--out", given.runs / name
    for arguments in case.arguments.split(";"):
        run = timed(*command, *arguments.split(), may_be_refused="no foothold")
    (given.runs / f"{name}.log").write_text(run.log, encoding="utf-8")
    return run


def _measure(given: Namespace, name: str, case: Case) -> dict[str, Any]:
    out, run = given.runs / name, train(given, name, case)
    result: dict[str, Any] = {"seconds": round(run.seconds), "megabytes": round(run.megabytes)}
    if "no foothold" in run.log:
        return result | {"verdict": run.log.splitlines()[-1]}
    result["stage_ends"] = {record["stage"]: round(record["seconds"]) for record in journal(out)}

    test, models = case.test(given, case), [*sorted(out.glob("stages/*")), out]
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


def main(description: str | None, cases: Mapping[str, Case]) -> None:
    given = options(description, list(cases))
    for name in given.cases:
        print(json.dumps(result_of(given, name, cases[name])), flush=True)
