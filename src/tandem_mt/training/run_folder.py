"""A model folder as the home of one run: whose it is, and where its working files go."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import ValidationError

from tandem_mt.align.sifting import DroppedPair
from tandem_mt.errors import UserError
from tandem_mt.files import PARTIAL_SUFFIX, write_atomically
from tandem_mt.model.folder import WEIGHTS
from tandem_mt.settings import Settings
from tandem_mt.training.budget import Budget
from tandem_mt.training.recipe import Recipe

_RECORD = "run.json"
_LOCK = ".lock"


class Finished(Settings):
    """Where the run stood when it last reached the end of its budget."""

    budget: Budget
    step: int
    seconds: float
    journal_bytes: int


class RunRecord(Settings):
    identity: dict[str, Any]  # All that must be the same for a command to be this run's
    recipe: Recipe  # With the dial's choices, which are made once
    finished: Finished | None = None


class RunFolder:
    record: RunRecord

    def __init__(self, path: Path) -> None:
        self.path = path
        self.journal = path / "metrics.jsonl"
        self._resume = path / "resume"
        self.checkpoint = self._resume / "state.safetensors"

    def stage_result(self, stage: str) -> Path:
        return self._resume / f"stage-{stage}.safetensors"

    def stage_model(self, stage: str) -> Path:
        (folder := self.path / "stages" / stage).mkdir(parents=True, exist_ok=True)
        return folder

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Refuses a folder that holds something else, or that another process is training in."""
        if self.path.exists() and not (self.path / _RECORD).exists() and not self._is_empty():
            raise UserError(f"{self.path} already holds something that is not a Tandem run. Give another --out.")
        lock, is_new = FileLock(self.path / _LOCK, timeout=0), not self.path.exists()
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout as error:
            raise UserError(f"Another run is training in {self.path}. Wait for it, or give another --out.") from error
        except OSError as error:
            raise UserError(f"Cannot write to {self.path}: {error.strerror}. Give another --out.") from error
        try:
            yield
        finally:
            (self.path / _LOCK).unlink(missing_ok=True)
            lock.release()
            if is_new and not any(self.path.iterdir()):
                self.path.rmdir()

    def earlier_record(self, identity: dict[str, Any]) -> RunRecord | None:
        """This run's record, if it has begun. Another run's folder is refused, unless that run saved no weights."""
        if not (self.path / _RECORD).exists():
            return None
        try:
            record = RunRecord.model_validate_json((self.path / _RECORD).read_bytes())
        except ValidationError as error:
            raise UserError(f"{self.path / _RECORD} is not the record of a Tandem run. Give another --out.") from error
        differences = [name for name, value in identity.items() if record.identity.get(name) != value]
        if not (self.path / WEIGHTS).exists():
            if differences or record.finished:
                self.clear_resume_state()
                return None
        elif differences:
            raise UserError(
                f"{self.path} holds another run, which differs in: {', '.join(differences)}. "
                f"Give another --out, with --init {self.path} if you want to start from that model."
            )
        return record

    def write_record(self, record: RunRecord) -> None:
        self.record = record
        write_atomically(self.path / _RECORD, record.model_dump_json(indent=2) + "\n")
        self._resume.mkdir(exist_ok=True)

    def write_dropped(self, dropped: Iterable[DroppedPair]) -> None:
        rows = [DroppedPair._fields, *dropped]
        write_atomically(self.path / "dropped.tsv", "".join("\t".join(map(_cell, row)) + "\n" for row in rows))

    def clear_resume_state(self) -> None:
        shutil.rmtree(self._resume, ignore_errors=True)

    def _is_empty(self) -> bool:
        leftovers = {_LOCK, f".{_RECORD}{PARTIAL_SUFFIX}"}
        return self.path.is_dir() and all(entry.name in leftovers for entry in self.path.iterdir())


def _cell(value: object) -> str:
    """People open this file in a spreadsheet, which would run a formula and join rows at an opening quote."""
    text = " ".join(str(value).split())
    return "'" + text if text.startswith(("=", "+", "-", "@", '"')) else text
