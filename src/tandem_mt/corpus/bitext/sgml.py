"""WMT's test sets up to 2020: one file a language, in SGML that no XML parser accepts (`&` and `<` stand bare)."""

import html
import re
from pathlib import Path

from tandem_mt.corpus.lines import stream_lines
from tandem_mt.errors import UserError

SGML_SUFFIXES = (".sgm", ".sgml")

_OPENING = re.compile(r"<(doc|seg)\b([^<>]*)>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,10};")


def read_sgml(path: Path) -> list[dict[tuple[str, str], str]]:
    """For each translator in the file, the segments by document and number."""
    translators: dict[str, dict[tuple[str, str], str]] = {}
    translator = document = ""
    for number, line in enumerate(stream_lines(path), 1):
        for tag in _OPENING.finditer(line):
            if tag[1].lower() == "doc":
                translator, document = _attribute("sysid", tag[2]), _attribute("docid", tag[2])
                continue
            segments = translators.setdefault(translator, {})
            key = document, _attribute("id", tag[2]) or str(len(segments) + 1)
            text, closed, _ = line[tag.end() :].partition(f"</{tag[1]}>")
            if not closed or key in segments:
                raise UserError(
                    f"{path}, line {number}: the segment is not closed or repeats an id. "
                    'Write each as <seg id="1">text</seg> on one line.'
                )
            segments[key] = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).strip()
    if not translators:
        raise UserError(f"{path} has no <seg> elements. Give a WMT SGML file, or rename it if it is plain text.")
    return list(translators.values())


def _attribute(name: str, attributes: str) -> str:
    found = re.search(rf"""\b{name}\s*=\s*["']?([^"'\s]*)""", attributes, re.IGNORECASE)
    return found[1] if found else ""
