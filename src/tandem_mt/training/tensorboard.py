"""The journal's figures, for TensorBoard."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tandem_mt.extras import needing_extra


def writer_class() -> Any:
    with needing_extra("tensorboard"):
        from torch.utils.tensorboard import SummaryWriter
    return SummaryWriter


class Board:
    def __init__(self, folder: Path) -> None:
        self._writer = writer_class()(folder)

    def add(self, prefix: str, step: int, figures: Mapping[str, Any]) -> None:
        for name, value in figures.items():
            if isinstance(value, dict):
                self.add(f"{prefix}/{name}", step, value)
            elif isinstance(value, float):
                self._writer.add_scalar(f"{prefix}/{name}", value, step)

    def close(self) -> None:
        self._writer.close()
