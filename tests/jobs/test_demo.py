import gzip
import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from tiny import TRAIN_PAIRS

from tandem_mt.corpus.lines import read_lines
from tandem_mt.jobs.demo import multi30k


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A loopback server that stands in for the corpus's home, with generated files."""
    served, hashes = tmp_path / "served", {}
    served.mkdir()
    for name in multi30k.SHA256:
        content = gzip.compress("".join(pair[".en." in name] + "\n" for pair in TRAIN_PAIRS[:80]).encode())
        (served / name).write_bytes(content)
        hashes[name] = hashlib.sha256(content).hexdigest()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(multi30k, "HOME", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(multi30k, "SHA256", hashes)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield served
        server.shutdown()


def test_the_phrasebook_demo_scores_sentences_that_it_has_not_seen(tandem, tmp_path):
    status, out, _ = tandem("demo", "--out", tmp_path, "--time", "3s")
    train, test = (read_lines(tmp_path / "phrasebook" / name) for name in ("train.de", "test.de"))
    assert status == 0
    assert not set(train) & set(test)
    assert all(text in out for text in ("generated", test[0], "source copied"))


def test_multi30k_is_downloaded_once_and_trained_on(tandem, home, tmp_path):
    for _ in range(2):
        status, out, _ = tandem("demo", "multi30k", "--out", tmp_path / "demo", "--time", "1s")
        assert status == 0
        assert TRAIN_PAIRS[0][0] in out
        (home / "train.de.gz").unlink(missing_ok=True)


def test_a_download_with_the_wrong_hash_is_not_kept(tandem, home, tmp_path):
    (home / "train.de.gz").write_bytes(b"something else")
    status, _, err = tandem("demo", "multi30k", "--out", tmp_path / "demo")
    assert status == 2
    assert "SHA-256" in err
    assert not list((tmp_path / "demo" / "multi30k").iterdir())


def test_a_failed_download_is_explained(tandem, home):
    (home / "val.en.gz").unlink()
    status, _, err = tandem("demo", "multi30k")
    assert status == 2
    assert "Cannot download" in err


@pytest.mark.real_data
def test_the_hashes_are_those_of_the_real_files(real_data):
    files = {name: (real_data / "multi30k" / name).read_bytes() for name in multi30k.SHA256}
    assert {name: hashlib.sha256(content).hexdigest() for name, content in files.items()} == multi30k.SHA256
