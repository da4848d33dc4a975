"""Tandem trains a machine translator from the text you have, in the time you have."""

from importlib import import_module
from typing import Any

# Each name is imported when it is first used, so that translating never waits for PyTorch.
_HOMES = {
    "Translator": "translation.translator",
    "UserError": "errors",
    "distill": "jobs.distill",
    "evaluate": "jobs.evaluate",
    "export": "jobs.export",
    "find_pairs": "jobs.align",
    "lexicon": "jobs.lexicon",
    "report": "jobs.report",
    "serve": "server.running",
    "train": "jobs.train",
    "translate_file": "jobs.translate",
    "unpair": "jobs.unpair",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
