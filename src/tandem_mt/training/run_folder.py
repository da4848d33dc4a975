"""A model folder as the home of one run: whose it is, and where its working files go."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import ValidationError

from tandem_mt.align.sifting import DroppedPair
from tandem_mt.errors import UserError
from tandem_mt.files import PARTIAL_SUFFIX, atomic_writer, write_atomically
from tandem_mt.model.folder import DESCRIPTION, WEIGHTS
from tandem_mt.settings import Settings
from tandem_mt.training.budget import Budget
from tandem_mt.training.corpus import CorpusSummary
from tandem_mt.training.memo import Memo
from tandem_mt.training.recipe import Recipe

RECORD, JOURNAL, REPORT, DROPPED = "run.json", "metrics.jsonl", "report.html", "dropped.tsv"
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
    data: CorpusSummary
    finished: Finished | None = None
    validation_sentences: int | None = None  # Fixed until the budget is spent, so that all its scores compare


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.journal = path / JOURNAL
        self.report = path / REPORT
        self._resume = path / "resume"
        self.checkpoint = self._resume / "state.safetensors"
        self.memo = Memo(self._resume)
        self.identity: dict[str, Any] = {}
        self.record: RunRecord | None = None

    def stage_model(self, stage: str) -> Path:
        (folder := self.path / "stages" / stage).mkdir(parents=True, exist_ok=True)
        return folder

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Refuses a folder that holds something else, or that another process is training in."""
        if self.path.exists() and not (self.path / RECORD).exists() and not self._is_empty():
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

    def open(self, identity: dict[str, Any]) -> None:
        """Finds this run's record, if it has begun. Another run's folder is refused, unless it has no weights."""
        self.identity, record = identity, self.read_record()
        if record is None:
            return
        differences = [name for name, value in identity.items() if record.identity.get(name) != value]
        if not (self.path / WEIGHTS).exists() and (differences or record.finished):
            (self.path / DESCRIPTION).unlink(missing_ok=True)
            shutil.rmtree(self._resume, ignore_errors=True)
        elif differences:
            raise UserError(
                f"{self.path} holds another run, which differs in: {', '.join(differences)}. "
                f"Give another --out, with --init {self.path} if you want to start from that model."
            )
        else:
            self.record = record

    def read_record(self) -> RunRecord | None:
        if not (self.path / RECORD).exists():
            return None
        try:
            return RunRecord.model_validate_json((self.path / RECORD).read_bytes())
        except ValidationError as error:
            raise UserError(f"{self.path / RECORD} is not the record of a Tandem run. Give another --out.") from error

    def write_record(self, record: RunRecord) -> None:
        self.record = record
        write_atomically(self.path / RECORD, record.model_dump_json(indent=2) + "\n")

    def write_dropped(self, dropped: Iterable[DroppedPair]) -> None:
        with atomic_writer(self.path / DROPPED) as stream:
            for row in chain([DroppedPair._fields], dropped):
                stream.write(("\t".join(map(_cell, row)) + "\n").encode())

    def validation_sentences(self, planned: int) -> int:
        """As an earlier sitting planned, if one did: the CPU may have measured differently then."""
        assert self.record
        if self.record.validation_sentences is None:
            self.write_record(self.record.model_copy(update={"validation_sentences": planned}))
        return self.record.validation_sentences or planned

    def finish(self, finished: Finished) -> None:
        assert self.record
        self.write_record(self.record.model_copy(update={"finished": finished, "validation_sentences": None}))
        shutil.rmtree(self._resume, ignore_errors=True)

    def _is_empty(self) -> bool:
        leftovers = {_LOCK, f".{RECORD}{PARTIAL_SUFFIX}"}
        return self.path.is_dir() and all(entry.name in leftovers for entry in self.path.iterdir())


def samples_name(stage: str, step: int) -> str:
    """Where one validation's translations are kept."""
    return f"validations/{stage}-{step}.json"


def _cell(value: object) -> str:
    """People open this file in a spreadsheet, which would run a formula and join rows at an opening quote."""
    text = " ".join(str(value).split())
    return "'" + text if text.startswith(("=", "+", "-", "@", '"')) else text
