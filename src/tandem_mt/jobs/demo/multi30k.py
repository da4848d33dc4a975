"""Multi30k's German and English image captions, from their public home."""

import hashlib
import logging
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from tandem_mt.errors import UserError
from tandem_mt.files import write_new

log = logging.getLogger(__name__)

HOME = "https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw"
SHA256 = {
    "train.de.gz": "726e39b2fa9eb9ffb6dc763fb35a179f80fae06ffc5d28b6ace5faa883de28a6",
    "train.en.gz": "d79cfa999dd4c51d2cb42499b6796d5a882c3a8a961923c25a898c90f8bbd56f",
    "val.de.gz": "f0cba2f995189cf5770f29a8a9a537a3ad3f51657ad873405082ff6863a5e75a",
    "val.en.gz": "14f7d25ddd868909a9213e361768460edcacdd6ab9d1e77b92560dc10c10dc28",
    "test_2016_flickr.de.gz": "9204244e408ccb38d2a55cfcd344df15005fc42a07a6e55ca6c52b6ababb8cc8",
    "test_2016_flickr.en.gz": "611d361c6334bc7246101d48097c13cf5c4413c5befc793cc629934359d532d9",
}
_SPLITS = {"train": "train", "valid": "val", "test": "test_2016_flickr"}
_MOST_BYTES = 10_000_000


def download_multi30k(folder: Path) -> dict[str, tuple[Path, Path]]:
    for name, expected in SHA256.items():
        if not (folder / name).is_file() or hashlib.sha256((folder / name).read_bytes()).hexdigest() != expected:
            write_new(folder / name, _download(f"{HOME}/{name}", expected))
    return {split: (folder / f"{stem}.de.gz", folder / f"{stem}.en.gz") for split, stem in _SPLITS.items()}


def _download(url: str, expected: str) -> bytes:
    log.info(f"Downloading {url}")
    try:
        with urlopen(url, timeout=30) as response:
            content: bytes = response.read(_MOST_BYTES)
    except (OSError, HTTPException) as error:
        raise UserError(
            f"Cannot download {url} ({error}). Check the network; `tandem demo` alone needs none."
        ) from error
    if hashlib.sha256(content).hexdigest() != expected:
        raise UserError(f"{url} does not have the expected SHA-256 hash, so it was not kept. Try again later.")
    return content
