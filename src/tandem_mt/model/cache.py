"""Converted copies of a model, kept in its folder so that translation starts without PyTorch."""

import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tandem_mt.files import drafted
from tandem_mt.model.folder import DESCRIPTION, PROFILE, WEIGHTS, ModelFolder

CACHE = "cache"


@contextmanager
def ctranslate2_copy(folder: ModelFolder, to: int, precision: str) -> Iterator[Path]:
    """A folder that CTranslate2 can load. It is rebuilt if it is missing, incomplete or of other weights."""
    kind = f"ctranslate2-{to}-{precision}"
    with folder.reading(CACHE) as cache:
        copy = cache / f"{kind}-{_checksum([folder.path / name for name in (DESCRIPTION, PROFILE, WEIGHTS)])}"
    if _is_whole(copy):
        yield copy
        return

    from tandem_mt.model.ctranslate2_layout import write_ctranslate2

    with tempfile.TemporaryDirectory() as scratch:
        write_ctranslate2(folder, to, Path(scratch), precision)
        (Path(scratch) / "checksum").write_text(_checksum(_model_files(Path(scratch))))
        with suppress(OSError):  # A read-only model folder works without the cache.
            for stale in cache.glob(f"{kind}-*"):
                shutil.rmtree(stale)
            with drafted(copy) as draft:
                shutil.copytree(scratch, draft).chmod(0o755)
        yield Path(scratch)


def _is_whole(copy: Path) -> bool:
    try:
        if copy.is_symlink() or any(file.is_symlink() for file in copy.iterdir()):
            return False
        return (copy / "checksum").read_bytes().decode("latin-1") == _checksum(_model_files(copy))
    except OSError:
        return False


def _model_files(copy: Path) -> list[Path]:
    return [copy / "model.bin", *sorted(copy.glob("*.json"))]


def _checksum(files: list[Path]) -> str:
    checksum = 0
    for file in files:
        with file.open("rb") as stream:
            while block := stream.read(1 << 20):
                checksum = zlib.crc32(block, checksum)
    return f"{checksum:08x}"
