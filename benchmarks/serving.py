"""`tandem serve` on loopback, with the `multi30k-10m` model of quality.py. The clients share the machine with it.

load: one sentence a request from 1 and from 32 clients, and then long texts.
"""

import asyncio
import json
import subprocess
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import quantiles

from harness import TANDEM, options
from translating import MODEL, unseen_sentences

HEAD = "POST /translate HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"


async def client(port: int, texts: Iterator[str], latencies: list[float]) -> None:
    """Bare HTTP on one connection: a client library would take more of the two cores than the server does."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    for text in texts:
        body, started = json.dumps({"q": text, "source": "de", "target": "en"}).encode(), time.perf_counter()
        writer.write(f"{HEAD}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
        reply = json.loads(await reader.readexactly(int(head.partition("content-length:")[2].split()[0])))
        assert reply["translatedText"]
        latencies.append(time.perf_counter() - started)
    writer.close()


async def measure(port: int, texts: list[str], clients: int) -> str:
    latencies: list[float] = []
    unsent, started = iter(texts), time.perf_counter()
    await asyncio.gather(*(client(port, unsent, latencies) for _ in range(clients)))
    rate = sum(text.count("\n") + 1 for text in texts) / (time.perf_counter() - started)
    median, slowest = (1e3 * quantiles(latencies, n=100, method="inclusive")[i] for i in (49, 98))
    return f"{rate:,.0f} sentences a second; median {median:.1f} ms, 99th percentile {slowest:.1f} ms"


@contextmanager
def server(given: Namespace) -> Iterator[int]:
    """Its port."""
    with subprocess.Popen([*TANDEM, "serve", given.runs / MODEL, "--port", "0"], stderr=subprocess.PIPE) as process:
        try:
            yield int(process.stderr.readline().rpartition(b":")[2])
        finally:
            process.terminate()


def load(given: Namespace) -> None:
    sentences = unseen_sentences(given, 20_000)
    long_texts = ["\n".join(sentences[i : i + 1000]) for i in range(10_000, 15_000, 1000)]
    with server(given) as port:
        for name, texts, clients in [
            ("1 client", sentences[:1000], 1),
            ("32 clients", sentences[1000:7000], 32),
            ("1 client, 1,000 lines a request", long_texts, 1),
        ]:
            print(f"{name}: {asyncio.run(measure(port, texts, clients))}", flush=True)


if __name__ == "__main__":
    load(options(__doc__, ["load"]))
