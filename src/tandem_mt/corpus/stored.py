"""Sentences kept in temporary files and mapped into memory, so that a corpus may be larger than the memory."""

import hashlib
import mmap
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, Self, TypeVar, overload

import numpy as np

from tandem_mt.corpus.lines import Pair

Item = TypeVar("Item")

BLOCK = 20_000  # Sentences that are handled at once


def blocks(items: Iterable[Item], size: int = BLOCK) -> Iterator[list[Item]]:
    stream = iter(items)
    while block := list(islice(stream, size)):
        yield block


def hashes(sentences: Iterable[str]) -> np.ndarray:
    """64 bits for each, the same in every process."""
    digests = (hashlib.blake2b(sentence.encode(), digest_size=8).digest() for sentence in sentences)
    return np.fromiter(digests, "S8").view("<u8")


class Spool:
    """An array that grows on the disk. Its file has no name, and goes when the array does."""

    def __init__(self, dtype: Any) -> None:
        self._dtype = dtype
        self._file = tempfile.TemporaryFile()  # noqa: SIM115

    def add(self, values: np.ndarray) -> Self:
        self._file.write(np.ascontiguousarray(values, self._dtype).data)
        return self

    def array(self) -> np.ndarray:
        with self._file as file:
            file.flush()
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if file.tell() else b""
        return np.frombuffer(content, self._dtype)


def spooled(parts: Iterable[np.ndarray], dtype: Any) -> np.ndarray:
    spool = Spool(dtype)
    for part in parts:
        spool.add(part)
    return spool.array()


def places_after(values: np.ndarray, mark: int) -> np.ndarray:
    """Zero, and then the place after each `mark`: where the sentences start that it ends."""
    step = 1 << 24
    later = (np.flatnonzero(values[i : i + step] == mark) + i + 1 for i in range(0, len(values), step))
    return spooled(chain([np.zeros(1)], later), np.int64)


class Text(Sequence[str]):
    """Sentences that hold no line feed. `content` is their UTF-8, each followed by one."""

    def __init__(self, content: np.ndarray, bounds: tuple[np.ndarray, np.ndarray] | None = None) -> None:
        if bounds is None:
            starts = places_after(content, ord("\n"))
            bounds = starts[:-1], starts[1:]
        self.content, (self._starts, self._ends) = content, bounds

    @classmethod
    def of(cls, sentences: Iterable[str]) -> Self:
        return cls(spooled(map(_encoded, blocks(sentences)), np.uint8))

    def __len__(self) -> int:
        return len(self._starts)

    @overload
    def __getitem__(self, place: int) -> str: ...
    @overload
    def __getitem__(self, place: slice) -> list[str]: ...
    def __getitem__(self, place: int | slice) -> str | list[str]:
        content = self.content.data
        if not isinstance(place, slice):
            return str(content[self._starts[place] : self._ends[place] - 1], "utf-8")
        starts, ends = self._starts[place], self._ends[place]
        gaps = np.flatnonzero(starts[1:] != ends[:-1])  # Neighbours are read in one piece.
        bounds = zip([*starts[:1], *starts[gaps + 1].tolist()], [*ends[gaps].tolist(), *ends[-1:]], strict=True)
        return b"".join([content[start:end] for start, end in bounds]).decode().split("\n")[:-1]

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self[start : start + BLOCK] for start in range(0, len(self), BLOCK))

    @property
    def sizes(self) -> np.ndarray:
        """In bytes."""
        return self._ends - self._starts

    def take(self, places: np.ndarray) -> "Text":
        starts, ends = (spooled([bounds[places]], np.int64) for bounds in (self._starts, self._ends))
        return Text(self.content, (starts, ends))

    def distinct(self) -> "Text":
        """Each sentence once, in an order that is as good as random and owes nothing to the present one."""
        return Text.of(self.take(np.unique(hashes(self), return_index=True)[1]))


class Pairs(Sequence[Pair]):
    def __init__(self, first: Text, second: Text) -> None:
        self.sides = first, second

    @classmethod
    def of(cls, pairs: Iterable[Pair]) -> Self:
        spools = Spool(np.uint8), Spool(np.uint8)
        for block in blocks(pairs):
            for spool, side in zip(spools, zip(*block, strict=True), strict=True):
                spool.add(_encoded(side))
        return cls(*(Text(spool.array()) for spool in spools))

    def __len__(self) -> int:
        return len(self.sides[0])

    @overload
    def __getitem__(self, place: int) -> Pair: ...
    @overload
    def __getitem__(self, place: slice) -> list[Pair]: ...
    def __getitem__(self, place: int | slice) -> Pair | list[Pair]:
        first, second = self.sides
        if isinstance(place, slice):
            return list(zip(first[place], second[place], strict=True))
        return first[place], second[place]

    def __iter__(self) -> Iterator[Pair]:
        return zip(*self.sides, strict=True)

    def take(self, places: np.ndarray) -> "Pairs":
        return Pairs(*(side.take(places) for side in self.sides))


def _encoded(sentences: Sequence[str]) -> np.ndarray:
    return np.frombuffer(("\n".join(sentences) + "\n").encode(), np.uint8)
