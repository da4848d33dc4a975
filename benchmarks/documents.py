"""Times each document format, small and ten times larger, with a translator that only changes the case.

Usage: python benchmarks/documents.py DATA_FOLDER

The documents are generated from the English strings of `formats/django.de.po` in that folder.
"""

import argparse
import html
import tempfile
import time
from pathlib import Path

import polib

from tandem_mt.translation.documents import translate_document

SMALL = 2_000  # Units: paragraphs, cues or entries.
# Each format's suffix, frame, unit and escaping.
FORMATS = {
    "HTML": ("html", "<html><body>\n{}</body></html>", '<p id="{0}">{1} <a href="/{0}">more</a></p>\n', html.escape),
    "SRT": ("srt", "{}", "{0}\n00:00:01,000 --> 00:00:02,000\n{1}\n<i>and more</i>\n\n", str),
    "PO": ("po", "{}", '#: app.py:{0}\nmsgid "{1}"\nmsgstr ""\n\n', polib.escape),
    "XLIFF 1.2": (
        "xlf",
        '<xliff version="1.2"><file source-language="en"><body>\n{}</body></file></xliff>',
        '<trans-unit id="{0}"><source>{1} <g id="1">more</g></source></trans-unit>\n',
        html.escape,
    ),
    "XLIFF 2": (
        "xlf",
        '<xliff version="2.0" srcLang="en"><file id="f">\n{}</file></xliff>',
        '<unit id="{0}"><segment><source>{1} <pc id="1">more</pc></source></segment></unit>\n',
        html.escape,
    ),
}


def seconds_to_translate(path: Path) -> float:
    """The least processor time of three runs. Unchanged text would skip the work of writing translations."""
    times = []
    for _ in range(3):
        start = time.process_time()
        translate_document(path, lambda lines: [line.upper() for line in lines], ("en", "de"))
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    strings = [entry.msgid for entry in polib.pofile(str(parser.parse_args().data / "formats" / "django.de.po"))]
    print("| Format | Units | Size | Time | For each unit |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, (suffix, frame, unit, escape) in FORMATS.items():
            for count in (SMALL, 10 * SMALL):
                units = (unit.format(n, escape(f"{strings[n % len(strings)]} {n}")) for n in range(count))
                path = Path(folder, f"document.{suffix}")
                size = path.write_bytes(frame.format("".join(units)).encode())
                seconds = seconds_to_translate(path)
                print(
                    f"| {name} | {count:,} | {size / 1e6:.2f} MB | {seconds:.2f} s | {seconds / count * 1e6:.0f} µs |"
                )


if __name__ == "__main__":
    main()
