"""What a run has left in its folder, read back for the report and the model card."""

import json
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from pydantic import BaseModel

from tandem_mt.corpus.lines import Pair
from tandem_mt.model.folder import ModelFolder
from tandem_mt.training.corpus import CorpusSummary
from tandem_mt.training.run_folder import DROPPED, JOURNAL, RECORD, Finished, samples_name

_DROPPED_READ = 50_000


class Checked(NamedTuple):
    """One validation."""

    stage: str
    step: int
    score: float
    fault: str | None
    figures: dict[str, dict[str, float]]  # By direction


class Record(BaseModel):
    """`run.json` without its recipe, which may name a method that only its author has."""

    data: CorpusSummary
    finished: Finished | None = None


@dataclass(frozen=True)
class History:
    folder: ModelFolder
    record: Record
    updates: list[dict[str, Any]]  # The journal's records of losses
    validations: list[Checked]
    concerns: list[str]  # About the discriminators

    @property
    def kept(self) -> Checked | None:
        """The validation of the weights that the folder has."""
        standing = self.folder.standing
        return next((c for c in self.validations if (c.stage, c.step) == (standing.stage, standing.step)), None)

    def dropped_examples(self) -> dict[str, Pair]:
        """One pair for each reason."""
        examples: dict[str, Pair] = {}
        with self.folder.reading(DROPPED) as path:
            if path.exists():
                with path.open(encoding="utf-8") as rows:
                    for source, target, reason, *_ in (row.split("\t") for row in islice(rows, 1, _DROPPED_READ)):
                        examples.setdefault(reason, (source[:300], target[:300]))
        return examples

    def samples(self, checked: Checked) -> dict[str, dict[str, list[str]]]:
        """By direction: `sources`, `outputs` and `references`. Empty if the user has deleted them."""
        with self.folder.reading(samples_name(checked.stage, checked.step)) as file:
            return json.loads(file.read_bytes()) if file.exists() else {}


def read_history(folder: ModelFolder) -> History | None:
    """None for a model without its run, such as an imported one."""
    if not (folder.path / RECORD).exists() or not (folder.path / JOURNAL).exists():
        return None
    with folder.reading(RECORD) as file:
        record = Record.model_validate_json(file.read_bytes())
    with folder.reading(JOURNAL) as file:
        records = [json.loads(line) for line in file.read_bytes().split(b"\n")[:-1]]  # The last may be half written.
        validations = [
            Checked(line["stage"], line["step"], line["score"], line["fault"], line["validation"])
            for line in records
            if "validation" in line
        ]
        concerns = list(dict.fromkeys(concern for line in records for concern in line.get("concerns", ())))
    return History(folder, record, [line for line in records if "tokens" in line], validations, concerns)
