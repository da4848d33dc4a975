"""Kills runs at random moments, also in mid-save, and fills their disk: python tests/faults.py [FAULTS]

After each fault the folder must be usable, and each run must end with the weights of an unbroken one.
A sitting is a forked child, so that it starts at once and the faults fall on our work and not on Python's imports.
"""

import errno
import multiprocessing
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from itertools import count, cycle
from pathlib import Path

import torch
import torch._dynamo  # Which the optimisers would import anew in every child
from tiny import TEST_GERMAN, TRAIN_PAIRS, train_small, write_pairs

import tandem_mt.jobs.train  # noqa: F401
from tandem_mt import Translator
from tandem_mt.training import keeper

KINDS = "killed", "killed in mid-save", "killed", "disk full"


def sitting(out, options, kind=None, write=0):
    """Its fault comes when it is half way through a file, at its `write`th."""
    writes, sync = count(), os.fsync

    def faulty_sync(descriptor):
        if kind in KINDS[1::2] and next(writes) >= write:
            os.ftruncate(descriptor, os.fstat(descriptor).st_size // 2)
            if kind == "disk full":
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            os.kill(os.getpid(), signal.SIGKILL)
        sync(descriptor)

    os.fsync, keeper._CHECKPOINT_SECONDS, keeper._CHECKPOINT_SHARE = faulty_sync, 0.05, 0.2
    try:
        train_small(out, **options)
    except OSError:
        sys.exit(2)


def check_usable(out):
    if (out / "weights.safetensors").exists():
        assert len(Translator(out, engine="pytorch").translate(TEST_GERMAN[:2], beam=1)) == 2


def in_a_child(function, *arguments, seconds=None):
    """Its exit status. It is killed after `seconds`."""
    child = multiprocessing.get_context("fork").Process(target=function, args=arguments)
    child.start()
    child.join(seconds)
    child.kill()
    child.join()
    return child.exitcode


def torment(home, faults):
    files, rng, struck = write_pairs(home, TRAIN_PAIRS), random.Random(0), Counter()
    mono = dict(zip(["de", "en"], files, strict=True))
    recipes = [
        {"recipe": "twin-gan", "parallel": files, "steps": 60},
        {"recipe": "cyclegn", "mono": mono, "steps": 60, "settings": {"stages.mining.insist": True}},
        {"recipe": "mle", "parallel": files, "steps": 100, "kind": "lstm"},
        {"recipe": "cyclegn-paper", "mono": mono, "steps": 40},
    ]
    seconds = {}
    for number, options in enumerate(cycle(recipes)):
        if struck.total() >= faults:
            break
        whole, out = home / options["recipe"], home / f"run-{number}"
        if whole not in seconds:
            started = time.monotonic()
            assert in_a_child(sitting, whole, options) == 0
            seconds[whole] = time.monotonic() - started
        for kind in KINDS:
            life = rng.uniform(0, seconds[whole] / 2) if kind == "killed" else None
            status = in_a_child(sitting, out, options, kind, rng.randrange(12), seconds=life)
            assert status in (0, 2 if kind == "disk full" else -signal.SIGKILL), (kind, status)
            struck[kind] += status != 0
            assert in_a_child(check_usable, out) == 0, kind
        assert in_a_child(sitting, out, options) == 0
        assert (out / "weights.safetensors").read_bytes() == (whole / "weights.safetensors").read_bytes(), options
        assert (out / "report.html").exists()
    return struck


if __name__ == "__main__":
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        struck = torment(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 50)
    print(f"Every folder was usable, and every run ended with the same weights, after: {dict(struck)}")
