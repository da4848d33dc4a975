"""Whatever a user names as a model: a Tandem folder, an OPUS-MT folder, or an OPUS-MT model on the Hugging Face hub."""

import logging
import os
import re
import zlib
from pathlib import Path

from tandem_mt.errors import UserError
from tandem_mt.extras import needing_extra
from tandem_mt.files import PathLike, drafted
from tandem_mt.model.folder import DESCRIPTION, FORMAT, ModelFolder

log = logging.getLogger(__name__)

_HUB_NAME = re.compile(r"[\w-]+/[\w.-]*(?:opus|marian)[\w.-]*", re.IGNORECASE)


def open_model(name: PathLike) -> ModelFolder:
    path = Path(name)
    # A mistyped folder must not be sent to the network.
    if _HUB_NAME.fullmatch(path.as_posix()) and not path.parent.exists():
        return ModelFolder(_converted(_download(path.as_posix()), path.name))
    if (path / "config.json").is_file() and not (path / DESCRIPTION).exists():
        return ModelFolder(_converted(path, path.resolve().name))
    return ModelFolder(path)


def _download(name: str) -> Path:
    with needing_extra("transformers"):
        from huggingface_hub import snapshot_download
    try:
        folder = Path(snapshot_download(name, allow_patterns=["*.json", "*.spm", "model.safetensors"]))
        if not (folder / "model.safetensors").exists():
            snapshot_download(name, allow_patterns=["pytorch_model.bin"])
    except Exception as error:  # Its errors have no common base.
        reason = str(error.__cause__ or error).strip().partition("\n")[0]
        raise UserError(f"{name} is no folder here, and could not be downloaded from the hub: {reason}") from error
    return folder


def _converted(source: Path, name: str) -> Path:
    """A Tandem folder in the user's cache, made once for each state of `source`."""
    files = sorted((str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in source.iterdir())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tandem"
    folder = cache / f"{name}-{FORMAT}-{zlib.crc32(repr(files).encode()):08x}"
    if not folder.exists():
        from tandem_mt.model.opus_mt import convert

        log.info(f"Converting {name}, once, into {folder}")
        cache.mkdir(parents=True, exist_ok=True)
        try:
            with drafted(folder) as draft:
                draft.mkdir()
                convert(source, name, draft)
        except OSError:
            if not folder.exists():  # Otherwise another process was quicker.
                raise
    return folder
