"""COMET (Rei et al. 2022), CycleGN's measure. Its pins clash with ours, so it runs from its own environment."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tandem_mt.errors import UserError

DEFAULT_MODEL = "Unbabel/wmt22-comet-da"


class Comet:
    def __init__(self, model: str) -> None:
        """`model` is a name on the hub, or a `.ckpt` file."""
        if not (command := shutil.which(os.environ.get("TANDEM_COMET", "comet-score"))):
            raise UserError(
                "COMET needs the command comet-score, in an environment of its own. Run: python3 -m venv comet && "
                "comet/bin/pip install unbabel-comet 'setuptools<81' && export TANDEM_COMET=$PWD/comet/bin/comet-score"
            )
        self._command, self.model = command, model

    def score(
        self, sources: Sequence[str], references: Sequence[str], systems: Sequence[Sequence[str]]
    ) -> list[list[float]]:
        """Each system's score for each sentence."""
        with tempfile.TemporaryDirectory() as scratch:
            files = [str(Path(scratch) / f"{number}.txt") for number in range(2 + len(systems))]
            for file, lines in zip(files, [sources, references, *systems], strict=True):
                # It would take a carriage return for a line's end.
                Path(file).write_text("".join(" ".join(line.split()) + "\n" for line in lines), encoding="utf-8")
            scores = Path(scratch) / "scores.json"
            texts = "-s", files[0], "-r", files[1], "-t", *files[2:]
            options = f"--model={self.model}", f"--to_json={scores}", "--quiet", "--only_system"
            ran = subprocess.run([self._command, *texts, *options], capture_output=True, text=True, errors="replace")
            if ran.returncode:
                reason = ran.stderr.strip().rpartition("\n")[2]
                raise UserError(f"comet-score failed with the model {self.model}: {reason}")
            scored = json.loads(scores.read_bytes())
        return [[sentence["COMET"] for sentence in scored[file]] for file in files[2:]]
