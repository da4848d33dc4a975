"""Files that hold both sides of their pairs, one module a format."""

from collections.abc import Iterator
from pathlib import Path

from tandem_mt.corpus.bitext.columns import order_in_name
from tandem_mt.corpus.bitext.jsonl import read_jsonl
from tandem_mt.corpus.bitext.po import read_po
from tandem_mt.corpus.bitext.tables import read_csv, read_tsv
from tandem_mt.corpus.bitext.tmx import read_tmx
from tandem_mt.corpus.bitext.xliff import read_xliff
from tandem_mt.corpus.lines import Pair, format_suffix
from tandem_mt.errors import UserError

_COLUMN_READERS = {
    **dict.fromkeys([".tsv", ".tab", ".txt", ""], read_tsv),
    ".csv": read_csv,
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], read_jsonl),
}
_LABELLED_READERS = {
    ".tmx": read_tmx,
    **dict.fromkeys([".xliff", ".xlf", ".sdlxliff", ".mqxliff", ".mxliff"], read_xliff),
    ".po": read_po,
}


def read_bitext(path: Path, languages: tuple[str, str], *, trust_name: bool = True) -> Iterator[Pair]:
    """The file's pairs, with their sides in the order of `languages`.

    With `trust_name`, a name such as `news.en-de.tsv` gives the order of columns that have no language of their own.
    """
    suffix = format_suffix(path)
    if suffix in _LABELLED_READERS:
        return _LABELLED_READERS[suffix](path, languages)
    if suffix in _COLUMN_READERS:
        return _COLUMN_READERS[suffix](path, languages, trust_name and order_in_name(path, languages) == (1, 0))
    raise UserError(
        f"Cannot tell the format of {path}. Save it as .tsv, .csv, .jsonl, .tmx, .xliff or .po, "
        "plain or compressed as .gz, .bz2 or .xz."
    )
