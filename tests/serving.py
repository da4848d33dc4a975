import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def served(*arguments):
    """`tandem serve` on a free loopback port: its address and its process."""
    command = [sys.executable, "-m", "tandem_mt", "serve", *arguments, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            first = process.stderr.readline()
            assert first.startswith("Serving on "), first + process.stderr.read()
            yield first.split()[-1], process
        finally:
            process.terminate()
