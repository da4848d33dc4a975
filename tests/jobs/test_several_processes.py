"""Two CPU processes on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time

import pytest
from tiny import TEST_ENGLISH, TEST_GERMAN, accuracy, small_options

from tandem_mt import Translator

pytestmark = pytest.mark.usefixtures("on_cpu")
TORCHRUN = [
    sys.executable,
    "-m",
    "torch.distributed.run",
    "--standalone",
    "--local-addr=127.0.0.1",
    "--nproc-per-node=2",
]


def training(out, *arguments, settings=None):
    return ["-m", "tandem_mt", "train", "de", "en", "--out", out, *arguments, *small_options(settings=settings)]


def wait_for_updates(out, process):
    while not ((log := out / "metrics.jsonl").exists() and log.stat().st_size):
        assert process.poll() is None
        time.sleep(0.02)


def test_a_stopped_run_resumes_to_the_weights_of_an_unbroken_one(tmp_path, pair_files):
    def command(name):
        return [*TORCHRUN, *training(tmp_path / name, "--parallel", *pair_files, "--recipe=twin-gan", "--steps=130")]

    unbroken = subprocess.run(command("whole"), capture_output=True, text=True, check=True)
    assert unbroken.stderr.count("Budget: 130 steps on 2 ×") == 1
    assert accuracy(Translator(tmp_path / "whole").translate(TEST_GERMAN), TEST_ENGLISH) > 0.5
    with subprocess.Popen(command("broken")) as process:
        wait_for_updates(tmp_path / "broken", process)
        process.terminate()
    assert "Resuming at step" in subprocess.run(command("broken"), capture_output=True, text=True, check=True).stderr
    assert len({(tmp_path / name / "weights.safetensors").read_bytes() for name in ("whole", "broken")}) == 1


def test_unpaired_text_trains_against_the_leaders_clock(tmp_path, pair_files):
    mono = "--mono", "de", pair_files[0], "--mono", "en", pair_files[1]
    subprocess.run(
        [*TORCHRUN, *training(tmp_path / "m", *mono, "--time=15s", settings={"stages.mining.insist": True})], check=True
    )
    assert "Stage cycle: losses" in (tmp_path / "m" / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("killed", [0, 1])
def test_a_dead_process_stops_the_other(tmp_path, pair_files, killed):
    """Started as on two machines, where no one torchrun sees both."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        team = {"WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1])}
    command = [sys.executable, *training(tmp_path / "m", "--parallel", *pair_files, "--time=1h")]
    processes = [
        subprocess.Popen(command, env=os.environ | team | {"RANK": rank}, stderr=subprocess.PIPE, text=True)
        for rank in "01"
    ]
    try:
        wait_for_updates(tmp_path / "m", processes[0])
        processes[killed].send_signal(signal.SIGKILL)
        assert "Another process of this run has stopped" in processes[1 - killed].communicate(timeout=60)[1]
        assert processes[1 - killed].returncode == 2
    finally:
        for process in processes:
            process.kill()
            process.communicate()
