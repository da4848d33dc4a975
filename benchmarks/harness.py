"""What the benchmarks share: whole commands timed from outside, and peers in environments of their own."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tandem_mt.corpus.lines import read_lines

TANDEM = [sys.executable, "-m", "tandem_mt"]


class Timed(NamedTuple):
    seconds: float
    megabytes: float  # Peak resident memory
    output: str  # Standard output
    log: str  # Standard error


def options(description: str | None, cases: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("cases", nargs="+", choices=cases)
    parser.add_argument("--runs", type=Path, default=Path("runs"), help="where models and results are kept")
    parser.add_argument("--peers", type=Path, default=Path(".peers"), help="where the peers are installed")
    parsed = parser.parse_args()
    parsed.runs.mkdir(parents=True, exist_ok=True)
    return parsed


def timed(*command: object, environment: Mapping[str, str] | None = None, may_be_refused: str | None = None) -> Timed:
    """`may_be_refused` is part of the one failure's message that counts as a result."""
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as output,
        tempfile.TemporaryFile("w+", encoding="utf-8") as log,
    ):
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=log, env={**os.environ, **(environment or {})}
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0)
        log.seek(0)
        run = Timed(seconds, usage.ru_maxrss / 1024, output.read(), log.read())
    if status and not (may_be_refused and may_be_refused in run.log):
        sys.exit(f"{' '.join(map(str, command))} failed:\n{run.log[-3000:]}")
    return run


def seconds_for(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def has_gpu() -> bool:
    import torch

    return torch.cuda.is_available()


def peer(home: Path, *requirements: str) -> Path:
    """The `bin` folder of an environment that holds `requirements`."""
    if not (home / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([home / "bin" / "pip", "install", "--quiet", *requirements], check=True)
        (home / "installed").touch()
    return home / "bin"


def write_lines(path: Path, lines: Sequence[str]) -> Path:
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    return path


def split(data: Path, corpus: str, name: str, languages: Sequence[str] = ("de", "en")) -> list[Path]:
    return [data / corpus / f"{name}.{language}.gz" for language in languages]


def scores(*arguments: object) -> list[dict[str, Any]]:
    """The systems of `tandem evaluate`, the copied source last."""
    return json.loads(timed(*TANDEM, "evaluate", *arguments, "--json").output)["systems"]


def journal(model: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in read_lines(model / "metrics.jsonl")]
