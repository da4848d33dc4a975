"""Input past a limit is refused by a process that has little memory and little time."""

import bz2
import subprocess
import sys

import pytest

resource = pytest.importorskip("resource")

LAUGHS = "".join(f'<!ENTITY e{i} "{f"&e{i - 1};" * 10}">' for i in range(1, 12))
HOSTILE = {
    "line.tsv": (lambda: b"a" * 5_000_000, "longer than 1,000,000 bytes"),
    "bomb.tsv.bz2": (lambda: bz2.compress((b"a" * 5_000 + b"\t" + b"b" * 5_000 + b"\n") * 100) * 5_000, "expands over"),
    "laughs.tmx": (lambda: f'<!DOCTYPE tmx [<!ENTITY e0 "ha">{LAUGHS}]><tmx>&e11;</tmx>'.encode(), "entit"),
    "deep.xliff": (lambda: b"<xliff>" + b"<group>" * 1_000_000, "200"),
    "deep.jsonl": (lambda: b"[" * 900_000, "line 1"),
    "field.csv": (lambda: b'de,en\n"' + b"a\n" * 2_000_000, "field.csv"),
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (1_000_000_000,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_bitext_is_refused(tmp_path, monkeypatch, name):
    content, cause = HOSTILE[name]
    (tmp_path / name).write_bytes(content())
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # Each thread's stack counts against the cap.
    command = [
        sys.executable,
        "-m",
        "tandem_mt",
        "unpair",
        "de",
        "en",
        "--bitext",
        name,
        "--as",
        "parallel",
        "--out",
        "o",
    ]
    result = subprocess.run(command, cwd=tmp_path, preexec_fn=cap, capture_output=True, text=True)
    assert result.returncode == 2, result.stderr
    assert cause in result.stderr
