"""Each feature through each of its doors, on a small input and a large one. It prints seconds, as Markdown.

It needs the `multi30k-10m` and `multi30k-lstm` models of quality.py.

translating: lines, documents, a glossary, alternatives and scoring, on captions that the models have not seen.
corpora: what reads a whole corpus, on Tatoeba.
"""

import html
import json
import shutil
from argparse import Namespace
from collections.abc import Callable
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple

from documents import FORMATS
from harness import TANDEM, options, seconds_for, split, timed, write_lines
from serving import server
from translating import MODEL

import tandem_mt
from tandem_mt.corpus.lines import read_lines, tidy

LINES_A_REQUEST = 1000


class Feature(NamedTuple):
    arguments: list[object]
    call: Callable[[], object]
    requests: list[dict[str, Any]] | None = None


def translating(given: Namespace, count: int) -> dict[str, Feature]:
    model, out = given.runs / MODEL, given.runs / "sweep"
    captions, english = (read_lines(file) for file in split(given.data, "multi30k-task2", "train.4"))
    lines = [tidy(line) for line in captions[:count]]
    source, reference = (
        write_lines(given.runs / "lines.de", lines),
        write_lines(given.runs / "lines.en", english[:count]),
    )
    terms = write_lines(given.runs / "sweep.tsv", ["Hund\thound", "Straße\troad", "Kind\tkid"])
    translator, lstm = tandem_mt.Translator(model), tandem_mt.Translator(given.runs / "multi30k-lstm")
    for opened in (translator, lstm):
        opened.translate(lines[:1])
    chunks = [lines[start : start + LINES_A_REQUEST] for start in range(0, count, LINES_A_REQUEST)]

    def document(name: str) -> Feature:
        suffix, frame, unit, escape = FORMATS[name]
        path = given.runs / f"sweep.{suffix}"
        units = (unit.format(number, escape(line)) for number, line in enumerate(lines))
        path.write_text(frame.format("".join(units)), encoding="utf-8")
        pages = [{"q": "".join(f"<p>{html.escape(line)}</p>" for line in chunk), "format": "html"} for chunk in chunks]
        return Feature(
            ["translate", model, "-i", path, "-o", out],
            lambda: tandem_mt.translate_file(translator, path, out),
            pages if name == "HTML" else None,
        )

    plain = ["translate", model, "-i", source]
    return {
        "Lines": Feature(plain, lambda: translator.translate(lines), [{"q": chunk} for chunk in chunks]),
        "Three best": Feature(
            [*plain, "--nbest", 3],
            lambda: translator.translate_in_detail(lines, nbest=3),
            [{"q": chunk, "alternatives": 2} for chunk in chunks],
        ),
        "A glossary": Feature([*plain, "--glossary", terms], lambda: translator.translate(lines, glossary=terms)),
        "HTML": document("HTML"),
        "PO": document("PO"),
        "An LSTM": Feature(["translate", lstm.folder.path, "-i", source], lambda: lstm.translate(lines)),
        "`evaluate --hyp`": Feature(
            ["evaluate", "--hyp", reference, "--parallel", source, reference],
            lambda: tandem_mt.evaluate(hyp=reference, parallel=(source, reference)),
        ),
        "`evaluate --hyp --html`": Feature(
            ["evaluate", "--hyp", reference, "--parallel", source, reference, "--html", out],
            lambda: tandem_mt.evaluate(hyp=reference, parallel=(source, reference), html=out),
        ),
    }


def corpora(given: Namespace, count: int) -> dict[str, Feature]:
    out = given.runs / "sweep"
    de, en = (
        write_lines(given.runs / f"corpus.{i}", read_lines(file)[-count:])
        for i, file in enumerate(split(given.data, "tatoeba-de-en", "train"))
    )
    return {
        "`train --steps 1`": Feature(
            ["train", "de", "en", "--parallel", de, en, "--steps", 1, "--out", out],
            lambda: tandem_mt.train("de", "en", parallel=(de, en), steps=1, out=out),
        ),
        "`unpair`": Feature(
            ["unpair", "de", "en", "--parallel", de, en, "--as", "permuted", "--out", out],
            lambda: tandem_mt.unpair("de", "en", parallel=(de, en), condition="permuted", out=out),
        ),
        "`lexicon`": Feature(
            ["lexicon", "de", "en", de, en, "--out", out], lambda: tandem_mt.lexicon("de", "en", de, en, out=out)
        ),
        "`align`": Feature(
            ["align", "de", "en", de, en, "--out", out], lambda: tandem_mt.find_pairs("de", "en", de, en, out=out)
        ),
    }


def post(port: int, requests: list[dict[str, Any]]) -> None:
    connection = HTTPConnection("127.0.0.1", port)
    for fields in requests:
        body = json.dumps(fields | {"source": "de", "target": "en"})
        connection.request("POST", "/translate", body, {"Content-Type": "application/json"})
        assert json.load(connection.getresponse())["translatedText"]


def remove(out: Path) -> None:
    shutil.rmtree(out, ignore_errors=True)
    for file in (out, out.with_suffix(".de"), out.with_suffix(".en")):
        file.unlink(missing_ok=True)


def row(feature: Feature, port: int, out: Path) -> str:
    remove(out)
    command = timed(*TANDEM, *feature.arguments).seconds
    remove(out)
    over_http = f"{seconds_for(post, port, feature.requests):.2f}" if feature.requests else ""
    return f"{command:.2f} | {seconds_for(feature.call):.2f} | {over_http}"


if __name__ == "__main__":
    groups = {"translating": (translating, (100, 10_000)), "corpora": (corpora, (2_000, 40_000))}
    given = options(__doc__, list(groups))
    print("| Feature | Lines | Command | Python | HTTP |\n|---|---|---|---|---|")
    with server(given) as port:
        for features, counts in (groups[name] for name in given.cases):
            for count in counts:
                for name, feature in features(given, count).items():
                    print(f"| {name} | {count:,} | {row(feature, port, given.runs / 'sweep')} |", flush=True)
