"""Writing files so that a failure never leaves half of one."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tandem_mt.errors import UserError

PathLike = str | os.PathLike[str]
PARTIAL_SUFFIX = ".partial"


@contextmanager
def atomic_writer(path: Path) -> Iterator[BinaryIO]:
    """A stream whose bytes replace `path` only once all of them are on the disk."""
    if path.exists() and not path.is_file() and not path.is_dir():  # A pipe or a device cannot be replaced.
        with path.open("wb") as stream:
            yield stream
        return
    if path.is_dir() or not path.parent.is_dir():
        raise UserError(f"Cannot write {path}. Name a file in a folder that exists.")
    path = path.resolve()
    partial = path.with_name(f".{path.name}{PARTIAL_SUFFIX}")
    try:
        with partial.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """A name to make a folder or a file under, which becomes `path` only if the block ends well."""
    nearest = next(filter(Path.exists, path.absolute().parents))
    with tempfile.TemporaryDirectory(PARTIAL_SUFFIX, ".", nearest) as scratch:
        yield (draft := Path(scratch) / "draft")
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(path)


def write_atomically(path: Path, content: bytes | str) -> None:
    with atomic_writer(path) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)


def write_new(path: Path, content: bytes) -> None:
    refuse_other_content(path, content)
    write_atomically(path, content)


def refuse_other_content(path: Path, content: bytes) -> None:
    if path.is_file() and path.read_bytes() != content:
        raise UserError(f"{path} already holds something else. Delete it, or give another --out.")


def refuse_to_overwrite_inputs(output: Path, inputs: Iterable[Path]) -> None:
    if output.is_file() and any(path.exists() and path.samefile(output) for path in inputs):
        raise UserError(f"{output} is also an input, and would be overwritten. Name another output file.")


def as_paths(given: PathLike | Iterable[PathLike]) -> list[Path]:
    """One path, or several."""
    return [Path(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]
