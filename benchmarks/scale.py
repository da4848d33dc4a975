"""CPU time and private memory on large generated corpora (Linux only). Each line joins two short Tatoeba sentences.

pairs-1m, pairs-10m: preparation and 200 updates.
unpaired-1m: the same million as two unpaired files, whose order `train` discards, for five minutes.
"""

import os
import random
import re
import shutil
import subprocess
import time
from argparse import Namespace
from pathlib import Path

from harness import TANDEM, options, split

from tandem_mt.corpus.lines import stream_pairs

CASES = {"pairs-1m": 1_000_000, "pairs-10m": 10_000_000, "unpaired-1m": 1_000_000}


def generated(given: Namespace, count: int) -> list[Path]:
    files = [given.runs / f"generated-{count}.{code}" for code in ("de", "en")]
    pairs = [
        pair for pair in stream_pairs(*split(given.data, "tatoeba-de-en", "train")) if pair[0][-1] == pair[1][-1] == "."
    ]
    for side, file in enumerate(files):
        if not file.exists():
            rng, sentences = random.Random(0), [pair[side] for pair in pairs]
            with file.open("w", encoding="utf-8") as stream:
                # A comma, so that unpaired lines are not split into their sentences again.
                stream.writelines(f"{rng.choice(sentences)[:-1]}, {rng.choice(sentences)}\n" for _ in range(count))
    return files


def measure(given: Namespace, case: str) -> str:
    first, second = generated(given, CASES[case])
    shutil.rmtree(out := given.runs / case, ignore_errors=True)
    pairs = ["--parallel", first, second, "--steps", "200"]
    data = pairs if case.startswith("pairs") else ["--mono", "de", first, "--mono", "en", second, "--time", "5m"]
    started, peak = os.times(), 0
    with subprocess.Popen([*TANDEM, "train", "de", "en", *data, "--out", out]) as process:
        while process.poll() is None:
            private = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = max(peak, int(private[1]) if private else 0)
            time.sleep(0.05)
    assert process.returncode == 0
    ended = os.times()
    seconds = ended.children_user + ended.children_system - started.children_user - started.children_system
    return f"{case}: {seconds:.0f} s of CPU time, {peak / 1024:.0f} MB of private memory"


if __name__ == "__main__":
    given = options(__doc__, list(CASES))
    for name in given.cases:
        print(measure(given, name), flush=True)
