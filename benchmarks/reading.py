"""Times each reader and the cleaning filters on Multi30k, at its own size and ten times that.

Usage: python benchmarks/reading.py DATA_FOLDER
"""

import argparse
import csv
import io
import json
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from pathlib import Path

from tandem_mt.corpus.bitext import read_bitext
from tandem_mt.corpus.cleaning import judge_pairs
from tandem_mt.corpus.evaluation_sets import read_test_set
from tandem_mt.corpus.inputs import read_inputs
from tandem_mt.corpus.lines import Pair, stream_pairs, tidy

LANGUAGES = ("de", "en")
TMX_UNIT = '<tu><tuv xml:lang="de"><seg>{1}</seg></tuv><tuv xml:lang="en"><seg>{2}</seg></tuv></tu>\n'
XLIFF_UNIT = '<trans-unit id="{0}"><source>{1}</source><target>{2}</target></trans-unit>\n'
WMT_DOCUMENT = '<doc><src lang="de"><seg id="1">{1}</seg></src><ref lang="en"><seg id="1">{2}</seg></ref></doc>\n'


def file_contents(pairs: Sequence[Pair]) -> dict[str, str]:
    def markup(template: str) -> str:
        return "".join(template.format(number, escape(de), escape(en)) for number, (de, en) in enumerate(pairs))

    quote = partial(json.dumps, ensure_ascii=False)
    table = io.StringIO()
    csv.writer(table).writerows([LANGUAGES, *pairs])
    return {
        "de": "".join(de + "\n" for de, _ in pairs),
        "en": "".join(en + "\n" for _, en in pairs),
        "tsv": "".join(f"{de}\t{en}\n" for de, en in pairs),
        "csv": table.getvalue(),
        "jsonl": "".join(quote({"translation": {"de": de, "en": en}}) + "\n" for de, en in pairs),
        "tmx": f"<tmx><body>{markup(TMX_UNIT)}</body></tmx>",
        "xliff": f'<xliff><file source-language="de" target-language="en">{markup(XLIFF_UNIT)}</file></xliff>',
        "po": "".join(f"msgid {quote(en)}\nmsgstr {quote(de)}\n\n" for de, en in pairs),
        "xml": f"<dataset>{markup(WMT_DOCUMENT)}</dataset>",
        "de.sgm": markup('<seg id="{0}">{1}</seg>\n'),
        "en.sgm": markup('<seg id="{0}">{2}</seg>\n'),
    }


def filtered(**files: object) -> object:
    return judge_pairs(read_inputs(LANGUAGES, **files).paired.pairs)


def tasks(pairs: Sequence[Pair], folder: Path) -> dict[str, Callable[[], object]]:
    paths = {}
    for suffix, content in file_contents(pairs).items():
        paths[suffix] = folder / f"corpus.{suffix}"
        paths[suffix].write_bytes(content.encode())

    def count(suffix: str) -> int:
        return sum(1 for _ in read_bitext(paths[suffix], LANGUAGES))

    return {
        "two text files": lambda: sum(1 for _ in stream_pairs(paths["de"], paths["en"])),
        **{suffix: partial(count, suffix) for suffix in ("tsv", "csv", "jsonl", "tmx", "xliff", "po")},
        "WMT XML": lambda: read_test_set([paths["xml"]], LANGUAGES),
        "WMT SGML": lambda: read_test_set([paths["de.sgm"], paths["en.sgm"]], LANGUAGES),
        "two text files, stored and filtered": lambda: filtered(parallel=(paths["de"], paths["en"])),
        "tsv, stored and filtered": lambda: filtered(bitext=paths["tsv"]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds multi30k/")
    folder = parser.parse_args().data / "multi30k"
    small = [(tidy(de), tidy(en)) for de, en in stream_pairs(folder / "train.de.gz", folder / "train.en.gz")]
    large = [(f"{de} {copy}", f"{en} {copy}") for copy in range(10) for de, en in small]  # Numbered, so not duplicates.

    rates: dict[str, list[str]] = {}
    for pairs in (small, large):
        with tempfile.TemporaryDirectory() as scratch:
            for name, task in tasks(pairs, Path(scratch)).items():
                start = time.perf_counter()
                task()
                rates.setdefault(name, []).append(f"{round(len(pairs) / (time.perf_counter() - start), -3):,.0f}")
    print(f"| Pairs a second | {len(small):,} pairs | {len(large):,} pairs |\n|---|---|---|")
    for name, row in rates.items():
        print(f"| {name} | {' | '.join(row)} |")


if __name__ == "__main__":
    main()
