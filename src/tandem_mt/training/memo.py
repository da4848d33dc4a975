"""The results of preparation, kept so that a resumed run and a run's other processes need not work them out again."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from tandem_mt.errors import UserError
from tandem_mt.files import atomic_writer, drafted

Arrays = dict[str, np.ndarray]


class Memo:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._unsaved: dict[str, Arrays] = {}

    def recall(self, name: str, work_out: Callable[[], Arrays]) -> Arrays:
        """Nothing is written before `save`, so that a run which is refused leaves nothing behind."""
        if not (entry := self._folder / name).exists():
            return self._unsaved.setdefault(name, work_out())
        try:
            return {file.stem: np.asarray(np.load(file, mmap_mode="r")) for file in entry.glob("*.npy")}
        except (ValueError, EOFError) as error:
            raise UserError(f"{entry} is damaged. Delete it, and it will be made again.") from error

    def save(self) -> None:
        for name in list(self._unsaved):  # In order, since a later result rests on the earlier ones.
            self._folder.mkdir(exist_ok=True)
            with drafted(self._folder / name) as draft:
                draft.mkdir()
                for key, array in self._unsaved.pop(name).items():
                    with atomic_writer(draft / f"{key}.npy") as stream:
                        np.save(stream, array)
