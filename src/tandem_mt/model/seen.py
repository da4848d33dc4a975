"""Hashes of the training sentences, so that a test set's overlap with them can be told without keeping the text."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from tandem_mt.corpus.lines import tidy
from tandem_mt.files import write_atomically
from tandem_mt.model.folder import ModelFolder

SEEN = "seen.safetensors"


def _hashes(sentences: Iterable[str]) -> np.ndarray:
    return np.frombuffer(b"".join([blake2b(text.encode(), digest_size=8).digest() for text in sentences]), "<u8")


def _load(folder: ModelFolder) -> np.ndarray:
    with folder.reading(SEEN) as file:
        return load_file(file)["hashes"]


def save_seen(folder: Path, tidied: Iterable[str], parent: ModelFolder | None) -> None:
    hashes = np.concatenate([_hashes(tidied), _load(parent) if parent else _hashes([])])
    write_atomically(folder / SEEN, save({"hashes": np.sort(hashes)}))


def count_seen(folder: ModelFolder, sentences: Sequence[str]) -> int:
    return int(np.isin(_hashes(map(tidy, sentences)), _load(folder)).sum())
