import io
import logging
import os
import sys
from pathlib import Path

import pytest
import tiny
import torch
from hypothesis import settings

from tandem_mt.cli.main import main

# Tiny networks gain nothing from more threads, here or in the commands that tests start.
os.environ["OMP_NUM_THREADS"] = "1"
torch.set_num_threads(1)

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    return Path(os.environ.get("TANDEM_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def pair_files(tmp_path_factory):
    return tiny.write_pairs(tmp_path_factory.mktemp("pairs"), tiny.TRAIN_PAIRS)


@pytest.fixture(scope="session")
def trained(tmp_path_factory, pair_files):
    """A Transformer that has learnt both directions of the tiny task. Tests must not change its folder."""
    return tiny.train_small(tmp_path_factory.mktemp("trained") / "model", parallel=pair_files, both=True, steps=500)


@pytest.fixture(scope="session")
def outside_bin():
    """The environment that holds Argos Translate and COMET."""
    return Path(__file__).parents[1] / ".peers" / "outside" / "bin"


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def on_cpu(monkeypatch):
    """Hides any GPU, here and from the commands that a test starts."""
    torch.cuda.is_available()  # CUDA reads the variable once, and later tests still want the GPU.
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)


@pytest.fixture
def tandem(monkeypatch, capfd):
    """Runs the command in this process, and gives its exit status, standard output and standard error."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["tandem", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
        log = logging.getLogger("tandem_mt")
        monkeypatch.setattr(log, "handlers", [])
        monkeypatch.setattr(log, "propagate", True)
        capfd.readouterr()
        status = 0
        try:
            main()
        except SystemExit as stop:
            status = stop.code
        sys.stdout.flush()
        return status, *capfd.readouterr()

    return run
