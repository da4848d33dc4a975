"""What a run has left in its folder, read back for the report and the model card."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

from tandem_mt.model.folder import ModelFolder
from tandem_mt.training.run_folder import RECORD, RunFolder, RunRecord


class Checked(NamedTuple):
    """One validation."""

    stage: str
    step: int
    score: float
    fault: str | None
    figures: dict[str, dict[str, float]]  # By direction


@dataclass(frozen=True)
class History:
    folder: ModelFolder
    record: RunRecord
    updates: list[dict[str, Any]]  # The journal's records of losses
    validations: list[Checked]

    @property
    def kept(self) -> Checked | None:
        """The validation of the weights that the folder has."""
        standing = self.folder.standing
        return next((c for c in self.validations if (c.stage, c.step) == (standing.stage, standing.step)), None)

    def samples(self, checked: Checked) -> dict[str, dict[str, list[str]]]:
        """By direction: `sources`, `outputs` and `references`. Empty if the user has deleted them."""
        path = RunFolder(self.folder.path).samples(checked.stage, checked.step)
        with self.folder.reading(str(path.relative_to(self.folder.path))) as file:
            return json.loads(file.read_bytes()) if file.exists() else {}


def read_history(folder: ModelFolder) -> History | None:
    """None for a model without its run, such as an imported one."""
    run = RunFolder(folder.path)
    if not (folder.path / RECORD).exists() or not run.journal.exists():
        return None
    with folder.reading(RECORD) as file:
        record = RunRecord.model_validate_json(file.read_bytes())
    with folder.reading(run.journal.name) as file:
        records = [json.loads(line) for line in file.read_bytes().split(b"\n")[:-1]]  # The last may be half written.
        validations = [
            Checked(line["stage"], line["step"], line["score"], line["fault"], line["validation"])
            for line in records
            if "validation" in line
        ]
    return History(folder, record, [line for line in records if "validation" not in line], validations)
