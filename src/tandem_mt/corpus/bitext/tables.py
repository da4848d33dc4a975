"""The pairs in a table, which may have a title, a header and further columns."""

import locale
import re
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
from tandem_mt.corpus.bitext.rows import ROWS_INSPECTED, Row, csv_rows, tsv_rows
from tandem_mt.corpus.languages import same_language
from tandem_mt.corpus.lines import Pair

_ROWS_ABOVE_HEADER = 10
_NUMBER = re.compile(r"[-+\d.,:/%eE\s]*")


def read_tsv(path: Path, languages: tuple[str, str], reverse: bool) -> Iterator[Pair]:
    return _read_rows(tsv_rows(path), path, languages, reverse)


def read_csv(path: Path, languages: tuple[str, str], reverse: bool) -> Iterator[Pair]:
    return _read_rows(csv_rows(path), path, languages, reverse)


def _read_rows(rows: Iterator[Row], path: Path, languages: tuple[str, str], reverse: bool) -> Iterator[Pair]:
    head = list(islice(rows, ROWS_INSPECTED))
    if not any(map(_filled, head)):
        head += islice(filter(_filled, rows), ROWS_INSPECTED)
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
    columns = unlabelled_columns(texts[0], texts[1], path, reverse)
    if _names_other_order(columns.pair(rows[0], languages, path) or (), languages):
        raise unnamed_columns_error(f"{path}, line {head.index(rows[0]) + 1}", rows[0], languages, mend)
    return columns, first_row


def _names_other_languages(row: Row, languages: tuple[str, str]) -> bool:
    """Whether the row is a header such as `fr, en`, which would pass French off as the missing language."""
    codes = [language_in(cell) for cell in row if cell.strip()]
    known = {alias.partition("_")[0] for alias in locale.locale_alias}
    wanted = [any(same_language(code, language) for language in languages) for code in codes]
    all_codes = all(code.replace("_", "-").partition("-")[0] in known for code in codes)
    return all_codes and any(wanted) and not all(wanted)


def _names_other_order(first_pair: Sequence[str], languages: tuple[str, str]) -> bool:
    """Whether this is a header like `English, Kiswahili`, whose one known name is above the other language."""
    codes = [language_in(text) for text in first_pair]
    crossed = any(map(same_language, codes, reversed(languages)))
    return crossed and not any(map(same_language, codes, languages))


def _has_words(column: Sequence[str]) -> bool:
    """False for line numbers, scores and dates."""
    return 2 * sum(not _NUMBER.fullmatch(cell) for cell in column) > len(column)


def _varies(column: Sequence[str]) -> bool:
    """False for credits, addresses and keys, which all begin alike."""
    return len(column) < 2 or len({cell[:4] for cell in column}) > 1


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
