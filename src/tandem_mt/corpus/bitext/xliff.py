"""XLIFF 1.2, whose records are `trans-unit`s, and XLIFF 2, whose records are `segment`s."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from tandem_mt.corpus.bitext.direction import is_reversed, no_pairs_error
from tandem_mt.corpus.bitext.inline import segment_text
from tandem_mt.corpus.lines import Pair
from tandem_mt.corpus.safe_xml import stream_records

_UNFINISHED_STATES = ("new", "needs-", "initial")


def read_xliff(path: Path, languages: tuple[str, str]) -> Iterator[Pair]:
    stated: set[str] = set()
    found = False
    for record, around in stream_records(path, ["trans-unit", "segment"]):
        codes = (
            around.get("source-language") or around.get("srcLang", ""),
            around.get("target-language") or around.get("trgLang", ""),
        )
        stated.update(codes)
        reverse = is_reversed(languages, codes, path)
        if reverse is not None and (pair := _finished_pair(record, around)):
            found = True
            yield (pair[1], pair[0]) if reverse else pair
    if not found:
        raise no_pairs_error(path, languages, stated)


def _finished_pair(record: Element, around: dict[str, str]) -> Pair | None:
    target = record.find("target")
    if target is None or record.get("translate", around.get("translate")) == "no":
        return None
    if target.get("state", record.get("state", "")).startswith(_UNFINISHED_STATES):
        return None
    pair = segment_text(record.find("source")), segment_text(target)
    return pair if all(pair) else None
