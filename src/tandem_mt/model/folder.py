"""The model folder: plain data only, with no pickle and nothing outside it. docs/model-folder.md gives the format."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError, field_validator
from safetensors import SafetensorError, safe_open

from tandem_mt.corpus.languages import find_language, is_language_code
from tandem_mt.errors import UserError
from tandem_mt.files import PathLike, write_atomically
from tandem_mt.model.profile import TextProfile
from tandem_mt.networks.settings import NetworkSettings
from tandem_mt.settings import Settings
from tandem_mt.vocab.vocabulary import Vocabulary, VocabularySettings

FORMAT = 1
DESCRIPTION = "model.json"
PROFILE = "text.json"
WEIGHTS = "weights.safetensors"


class DecodingSettings(Settings):
    beam: int = Field(5, ge=1, le=100)
    length_penalty: float = Field(1.0, ge=0, le=3, description="Hypotheses rank by log-probability / length ** this")


class Description(Settings):
    format: int = FORMAT
    languages: tuple[str, str]
    targets: list[Literal[0, 1]] = Field(min_length=1, description="The languages that it writes")
    vocabulary: VocabularySettings
    network: NetworkSettings
    decoding: DecodingSettings

    @field_validator("languages")
    @classmethod
    def _are_codes(cls, languages: tuple[str, str]) -> tuple[str, str]:
        if not all(map(is_language_code, languages)):
            raise ValueError("these are not language codes")
        return languages


class Standing(Settings):
    """How a set of weights did in validation. It is stored with them, so that the two never disagree."""

    stage: str
    step: int
    score: float | None = None  # None until validated
    fault: str | None = None  # Such as "copies its input"

    def is_at_least(self, other: "Standing") -> bool:
        """A fault is worse than any score. Among faulty weights, the later are kept."""
        return self._rank() >= other._rank()

    def _rank(self) -> float:
        return -2.0 if self.score is None else -1.0 if self.fault else self.score


@dataclass(frozen=True)
class Blueprint:
    """All of a model but its weights. It does not change during training."""

    description: Description
    vocabulary: Vocabulary
    profile: TextProfile

    def write(self, folder: Path) -> None:
        for name, content in self.vocabulary.to_files().items():
            write_atomically(folder / name, content)
        write_atomically(folder / PROFILE, self.profile.model_dump_json())
        write_atomically(folder / DESCRIPTION, self.description.model_dump_json(indent=2) + "\n")


class ModelFolder:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        if not (self.path / DESCRIPTION).is_file():
            raise UserError(
                f"{self.path} is not a model folder: it has no {DESCRIPTION}. Give the --out of a training run."
            )
        with self.reading(DESCRIPTION) as file:
            stored = json.loads(file.read_bytes())
            if stored["format"] > FORMAT:
                raise UserError(
                    f"{self.path} has format {stored['format']}, and this Tandem reads up to {FORMAT}. Upgrade Tandem."
                )
            description = Description.model_validate(stored)
        with self.reading("the vocabulary"):
            vocabulary = Vocabulary.from_files(description.vocabulary, self._read)
        with self.reading(PROFILE) as file:
            profile = TextProfile.model_validate_json(file.read_bytes())
            if max(max(language.outputs) for language in profile.languages) >= vocabulary.size:
                raise ValueError("it names pieces that the vocabulary lacks")
        self.blueprint = Blueprint(description, vocabulary, profile)

    @cached_property
    def standing(self) -> Standing:
        with self.reading(WEIGHTS) as file:
            return read_standing(file)

    def digest(self) -> str:
        """Of the weights."""
        with self.reading(WEIGHTS) as file, file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    def target(self, to: str | None) -> int:
        """The index of the language to write: by default the second."""
        languages, targets = self.blueprint.description.languages, self.blueprint.description.targets
        index = 1 if to is None else find_language(to, languages)
        if index is None or index not in targets:
            offered = " and ".join(f"{languages[1 - target]} to {languages[target]}" for target in targets)
            mend = "Choose one of those." if index is None else "Train with --both for the other direction."
            raise UserError(f"{self.path} does not translate to {to}, only {offered}. {mend}")
        return index

    @contextmanager
    def reading(self, name: str) -> Iterator[Path]:
        """The path of one of the folder's files. Whatever goes wrong in reading it means that it is damaged."""
        try:
            file = self.path / name
            if not file.resolve().is_relative_to(self.path.resolve()):
                raise ValueError("it is a link that leads out of the folder")
            yield file
        except (OSError, ValueError, LookupError, TypeError, RuntimeError, SafetensorError) as error:
            raise UserError(
                f"The model in {self.path} is damaged: cannot use {name} ({reason_for(error)}). "
                "Copy the folder again, or run its training command again."
            ) from error

    def _read(self, name: str) -> bytes:
        with self.reading(name) as file:
            return file.read_bytes()


def read_standing(weights: Path) -> Standing:
    with safe_open(weights, "numpy") as stored:
        return Standing.model_validate_json(stored.metadata()["standing"])


def reason_for(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    return "it is missing" if isinstance(error, FileNotFoundError) else " ".join(str(error).split())[:200]
