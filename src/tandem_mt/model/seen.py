"""Hashes of the training sentences, so that a test set's overlap with them can be told without keeping the text."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from tandem_mt.corpus.lines import tidy
from tandem_mt.corpus.stored import hashes
from tandem_mt.files import write_atomically
from tandem_mt.model.folder import ModelFolder

_SEEN = "seen.safetensors"


def save_seen(folder: Path, tidied: Iterable[str], parent: ModelFolder | None) -> None:
    seen = hashes(tidied)
    if parent and (inherited := _load(parent)) is not None:
        seen = np.concatenate([seen, inherited])
    seen.sort()
    write_atomically(folder / _SEEN, save({"hashes": seen}))


def count_seen(folder: ModelFolder, sentences: Sequence[str]) -> int | None:
    """None if the folder does not know its training text."""
    seen = _load(folder)
    return None if seen is None else int(np.isin(hashes(map(tidy, sentences)), seen).sum())


def _load(folder: ModelFolder) -> np.ndarray | None:
    with folder.reading(_SEEN) as file:
        return load_file(file)["hashes"] if file.exists() else None
