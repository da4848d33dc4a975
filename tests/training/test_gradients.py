"""A batch gives the same gradients whole, shared between two processes, and cut to fit in memory."""

import subprocess
import sys
from pathlib import Path

import pytest
import torch
from split_batches import METHODS, gradients_of

from tandem_mt import UserError
from tandem_mt.methods.likelihood import Likelihood
from tandem_mt.training.team import Team


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    torch.testing.assert_close(found, expected, atol=1e-5, rtol=1e-4)


def test_two_processes_get_the_gradients_of_one(tmp_path, on_cpu):
    script = Path(__file__).parents[1] / "split_batches.py"
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    subprocess.run([*torchrun, "--nproc-per-node=2", script, tmp_path], check=True)
    for name, method in METHODS.items():
        for rows in (7, 1):  # Unequal shares, and none at all for the second process
            alone = gradients_of(method, rows, Team())
            assert name != "twin" or {key.split(":")[0] for key in alone} == {"generator0", "d_s", "d_h"}
            for rank in (0, 1):
                assert_same(torch.load(tmp_path / f"{name}-{rows}-{rank}"), alone)


def test_more_processes_than_gpus_are_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setenv("LOCAL_RANK", "1")
    with pytest.raises(UserError, match="a GPU of its own, and this machine has 1"), Team.joined():
        pass


def fitting(most_rows):
    class Cramped(Likelihood):
        def losses(self, batch, networks, moment):
            yield from super().losses(batch, networks, moment)
            if len(batch.target) > most_rows and batch.to:  # After the other direction has left a gradient
                raise torch.OutOfMemoryError

    return Cramped()


def test_a_batch_too_large_for_the_memory_is_split_and_keeps_its_size():
    assert_same(gradients_of(fitting(2), 7, Team()), gradients_of(Likelihood(), 7, Team()))
    with pytest.raises(UserError, match="does not fit"):
        gradients_of(fitting(0), 7, Team())
