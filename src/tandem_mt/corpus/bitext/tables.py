"""TSV, which has no quoting, and CSV as spreadsheets save it."""

import csv
import locale
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from pathlib import Path

from tandem_mt.corpus.bitext.columns import (
    Columns,
    language_in,
    named_columns,
    unlabelled_columns,
    unnamed_columns_error,
)
from tandem_mt.corpus.bitext.direction import no_pairs_error
from tandem_mt.corpus.languages import same_language
from tandem_mt.corpus.lines import Pair, stream_lines
from tandem_mt.errors import UserError

Row = list[str]

_ROWS_INSPECTED = 100
_ROWS_ABOVE_HEADER = 10
_DELIMITERS = "\t;,|"  # The first wins a tie, since sentences hold commas more often than semicolons.


def read_tsv(path: Path, languages: tuple[str, str], reverse: bool) -> Iterator[Pair]:
    return _read_rows((line.split("\t") for line in stream_lines(path)), path, languages, reverse)


def read_csv(path: Path, languages: tuple[str, str], reverse: bool) -> Iterator[Pair]:
    return _read_rows(_csv_rows(path), path, languages, reverse)


def _csv_rows(path: Path) -> Iterator[Row]:
    lines = (line.replace("\r", " ") + "\n" for line in stream_lines(path))  # To `csv`, a lone CR ends a row.
    head = list(islice(lines, _ROWS_INSPECTED))
    if head and head[0].startswith("sep="):  # Excel's hint, which is no row.
        head[0] = "\n"
    delimiter, width = _find_delimiter(head)
    reader = csv.reader(chain(head, lines), delimiter=delimiter, skipinitialspace=True, strict=True)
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


def _find_delimiter(lines: Sequence[str]) -> tuple[str, int]:
    """The delimiter that cuts most rows into the same number of fields, and the most fields that a row may have."""
    best_count, best = 0, (",", 1)
    for delimiter in _DELIMITERS:
        rows = csv.reader((line[:1000] for line in lines), delimiter=delimiter, skipinitialspace=True)
        widths = [len(row) for row in rows if len(row) > 1]
        for width, count in Counter(widths).most_common(1):
            if count > best_count:
                best_count, best = count, (delimiter, max(width, widths[0]))
    return best


def _read_rows(rows: Iterator[Row], path: Path, languages: tuple[str, str], reverse: bool) -> Iterator[Pair]:
    head = list(islice(rows, _ROWS_INSPECTED))
    if not any(map(_filled, head)):
        head += islice(filter(_filled, rows), _ROWS_INSPECTED)
    if not any(map(_filled, head)):
        return
    columns, first_row = _find_header(head, path, languages, reverse) or _guess_columns(head, path, languages, reverse)
    found = False
    for row in _without_blank_end(chain(head[first_row:], rows)):
        if pair := columns.pair(row, languages, path):
            found = True
            yield pair
    if columns.languages_at and not found:
        stated = {row[index] for row in head[first_row:] for index in columns.languages_at if index < len(row)}
        raise no_pairs_error(path, languages, stated)


def _find_header(head: list[Row], path: Path, languages: tuple[str, str], reverse: bool) -> tuple[Columns, int] | None:
    """The columns that a header names, and the index of the row under it."""
    for index, row in enumerate(head[: _ROWS_ABOVE_HEADER + 1]):
        if columns := named_columns(row, languages, path, reverse):
            return columns, index + 1
    return None


def _guess_columns(head: list[Row], path: Path, languages: tuple[str, str], reverse: bool) -> tuple[Columns, int]:
    """The only two columns that hold text, and the index of the first row under any title."""
    mend = f"Separate the columns by tabs (commas in .csv), and name two {' and '.join(languages)} in a first row."
    rows = [row for row in head if _filled(row) > 1] or [row for row in head if len(row) > 1]
    if not rows or _names_other_languages(rows[0], languages):
        raise unnamed_columns_error(f"{path}, line 1", (rows or head)[0], languages, mend)
    cells = [[row[index] for row in rows if index < len(row)] for index in range(max(map(len, rows)))]
    texts = [index for index, column in enumerate(cells) if 2 * _filled(column) >= len(rows)]
    for is_text in (_has_words, _varies):
        if len(texts) > 2:
            texts = [index for index in texts if is_text(cells[index])]
    if len(cells) == 2:
        texts = [0, 1]
    if len(texts) != 2:
        raise unnamed_columns_error(f"{path}, line {head.index(rows[0]) + 1}", rows[0], languages, mend)
    first_row = next(index for index, row in enumerate(head) if len(row) > 1)
    return unlabelled_columns(texts[0], texts[1], path, reverse), first_row


def _names_other_languages(row: Row, languages: tuple[str, str]) -> bool:
    """Whether the row is a header such as `fr, en`, which would pass French off as the missing language."""
    codes = [language_in(cell) for cell in row if cell.strip()]
    known = {alias.partition("_")[0] for alias in locale.locale_alias}
    wanted = [any(same_language(code, language) for language in languages) for code in codes]
    all_codes = all(code.replace("_", "-").partition("-")[0] in known for code in codes)
    return all_codes and any(wanted) and not all(wanted)


def _has_words(column: Sequence[str]) -> bool:
    """False for line numbers, scores and dates."""
    return 2 * sum(any(map(str.isalpha, cell)) for cell in column) > len(column)


def _varies(column: Sequence[str]) -> bool:
    """False for credits, addresses and keys, which all begin alike."""
    return len(column) < 2 or len(os.path.commonprefix(column)) < min(4, len(column[0]))


def _filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _without_blank_end(rows: Iterable[Row]) -> Iterator[Row]:
    """Spreadsheets pad the end of a table. A blank row further up is a record, which a test set must keep."""
    blanks = 0
    for row in rows:
        if not any(row):
            blanks += 1
            continue
        if blanks:
            yield from repeat([], blanks)
            blanks = 0
        yield row
