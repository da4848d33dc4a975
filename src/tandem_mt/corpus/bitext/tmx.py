"""TMX, the exchange format of translation memories."""

from collections.abc import Iterator
from pathlib import Path

from tandem_mt.corpus.bitext.direction import locate, no_pairs_error
from tandem_mt.corpus.bitext.inline import segment_text
from tandem_mt.corpus.lines import Pair
from tandem_mt.corpus.safe_xml import stream_records


def read_tmx(path: Path, languages: tuple[str, str]) -> Iterator[Pair]:
    stated: set[str] = set()
    found = False
    for unit, _ in stream_records(path, ["tu"]):
        # Before version 1.3 the attribute was `lang`.
        variants = {(tuv.get("xml:lang") or tuv.get("lang", "")).lower(): tuv for tuv in unit.findall("tuv")}
        codes = tuple(variants)
        stated.update(codes)
        if indices := locate(languages, codes, path):
            found = True
            source, target = (segment_text(variants[codes[index]].find("seg")) for index in indices)
            yield source, target
    if not found:
        raise no_pairs_error(path, languages, stated)
