"""The one reader of lines, for training, translation, scoring and standard input."""

import bz2
import gzip
import lzma
import unicodedata
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from io import BufferedIOBase, BufferedReader, RawIOBase
from itertools import zip_longest
from pathlib import Path
from typing import Any

from tandem_mt.errors import UserError

Pair = tuple[str, str]

MAX_LINE_BYTES = 1_000_000
MAX_EXPANSION = 250  # Text compresses about fourfold, and markup at most some tens of times.
_ALWAYS_EXPANDED_BYTES = 30_000_000
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def format_suffix(path: Path) -> str:
    """The suffix that names the format: `.tmx` for `memory.TMX.gz`."""
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()


class _BoundedExpansion(RawIOBase):
    def __init__(self, stream: BufferedIOBase, path: Path) -> None:
        self._stream, self._path = stream, path
        self._allowed = max(_ALWAYS_EXPANDED_BYTES, MAX_EXPANSION * path.stat().st_size)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        self._allowed -= count
        if self._allowed < 0:
            raise UserError(f"{self._path} expands over {MAX_EXPANSION}-fold. If you trust it, decompress it yourself.")
        return count


@contextmanager
def open_bytes(path: Path) -> Iterator[BufferedIOBase]:
    """The file's bytes, decompressed if its suffix calls for that."""
    try:
        opener = _OPENERS.get(path.suffix.lower(), open)
        with opener(path, "rb") as stream:
            yield stream if opener is open else BufferedReader(_BoundedExpansion(stream, path))
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror or error}. Check the name and the file.") from error
    except (EOFError, zlib.error, lzma.LZMAError) as error:
        raise UserError(f"{path} is a damaged archive ({error}). Download or compress it again.") from error


def line_blocks(stream: BufferedIOBase, name: str) -> Iterator[list[str]]:
    """Whole lines, in blocks as large as have arrived, so that a pipe never waits. Only LF ends a line."""
    lines_read, rest = 0, b""
    while chunk := stream.read1(MAX_LINE_BYTES // 4):
        pending = rest + chunk
        if len(pending) > MAX_LINE_BYTES and pending.find(b"\n", 0, MAX_LINE_BYTES + 1) < 0:
            raise UserError(
                f"{name}, line {lines_read + 1} is longer than {MAX_LINE_BYTES:,} bytes. "
                "Save the file with one sentence or paragraph a line, each ended by LF or CRLF."
            )
        whole, ended, rest = pending.rpartition(b"\n")
        if ended:
            block = _decode(whole, name, lines_read)
            lines_read += len(block)
            yield block
    if not lines_read and rest.count(b"\r") > 1:
        raise UserError(f"{name} ends its lines with CR alone. Save it with LF or CRLF line ends.")
    if rest:
        yield _decode(rest, name, lines_read)


def _decode(block: bytes, name: str, lines_before: int) -> list[str]:
    try:
        text = block.decode("utf-8" if lines_before else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = lines_before + error.object.count(b"\n", 0, error.start) + 1
        raise UserError(f"{name}, line {line} is not UTF-8. Save the file as UTF-8.") from error
    return [line.removesuffix("\r") for line in text.split("\n")]


def stream_lines(path: Path) -> Iterator[str]:
    with open_bytes(path) as stream:
        for block in line_blocks(stream, str(path)):
            yield from block


def read_lines(path: Path) -> list[str]:
    return list(stream_lines(path))


def stream_pairs(source: Path, target: Path) -> Iterator[Pair]:
    """The lines of two files that must match line for line."""
    sources = targets = 0
    for first, second in zip_longest(stream_lines(source), stream_lines(target)):
        sources, targets = sources + (first is not None), targets + (second is not None)
        if first is not None and second is not None:
            yield first, second
    check_same_length([(source, sources), (target, targets)])


def check_same_length(files: Sequence[tuple[Path, int]]) -> None:
    first_path, first_count = files[0]
    for path, count in files:
        if count != first_count:
            raise UserError(
                f"{first_path} has {first_count:,} lines but {path} has {count:,}. "
                "Line N of one must go with line N of the other."
            )


def tidy(text: str) -> str:
    """The form in which a network sees text: composed accents and single spaces. NFKC would turn 10⁶ into 106."""
    return " ".join(unicodedata.normalize("NFC", text).split())
