"""Lines to rows: TSV, which has no quoting, and CSV as spreadsheets save it."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from tandem_mt.corpus.lines import stream_lines
from tandem_mt.errors import UserError

Row = list[str]

ROWS_INSPECTED = 100
_DELIMITERS = "\t;,|"  # The first wins a tie, since sentences hold commas more often than semicolons.
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


def _head_and_rest(path: Path) -> tuple[list[str], Iterator[str]]:
    lines = stream_lines(path)
    head = list(islice(lines, ROWS_INSPECTED))
    return head, lines


def tsv_rows(path: Path) -> Iterator[Row]:
    head, rest = _head_and_rest(path)
    cells = [cell for line in head for cell in line.split("\t") if cell]
    if len(cells) > 6 and all(map(_QUOTED.fullmatch, cells)):
        raise UserError(f"{path} has quotes around every field, but TSV has no quoting. Rename it to end in .csv.")
    for line in chain(head, rest):
        yield [_undo_spreadsheet_quotes(cell) for cell in line.split("\t")] if '""' in line else line.split("\t")


def _undo_spreadsheet_quotes(cell: str) -> str:
    """Only a spreadsheet quotes a whole cell and doubles every quote inside it. Any other quote is text."""
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted and '"' in quoted[1] else cell


def csv_rows(path: Path) -> Iterator[Row]:
    head, rest = _head_and_rest(path)
    if head and head[0].startswith("sep="):  # Excel's hint, which is no row.
        head[0] = ""
    delimiter, width = _find_delimiter(head)
    reader = _csv_reader(chain(head, rest), delimiter, strict=True)
    line = 1
    try:
        for row in reader:
            if any(row[width:]):
                raise csv.Error(f"it has {len(row)} fields where other rows have {width}")
            yield row
            line = reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{path}, line {line} is not valid CSV: {error}. "
            f"Put quotes around a text that holds {delimiter!r} or a quote, and double each quote inside it."
        ) from error


def _csv_reader(lines: Iterable[str], delimiter: str, *, strict: bool) -> Any:
    ended = (line.replace("\r", " ") + "\n" for line in lines)  # To `csv`, a lone CR would end the row.
    return csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _find_delimiter(lines: Sequence[str]) -> tuple[str, int]:
    """The delimiter that cuts most rows into the same number of fields, and the most fields that a row may have."""
    best_count, best = 0, (",", 1)
    for delimiter in _DELIMITERS:
        widths: list[int] = []
        with suppress(csv.Error):  # The wrong delimiter may leave a quote open. A real fault is met again later.
            widths.extend(len(row) for row in _csv_reader(lines, delimiter, strict=False) if len(row) > 1)
        for width, count in Counter(widths).most_common(1):
            if count > best_count:
                best_count, best = count, (delimiter, max(width, widths[0]))
    return best
