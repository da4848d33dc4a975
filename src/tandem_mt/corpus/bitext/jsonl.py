"""JSON Lines: `{"de": ..., "en": ...}`, or the same under `translation` as Hugging Face's data sets have it."""

import json
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from tandem_mt.corpus.bitext.columns import named_columns, unnamed_columns_error
from tandem_mt.corpus.lines import Pair, stream_lines
from tandem_mt.errors import UserError


def read_jsonl(path: Path, languages: tuple[str, str], reverse: bool) -> Iterator[Pair]:
    columns_for = lru_cache(maxsize=1024)(lambda keys: named_columns(keys, languages, path, reverse))
    first_keys: tuple[str, ...] | None = None
    found = False
    for number, line in enumerate(stream_lines(path), 1):
        if not line.strip():
            continue
        record = _parse(line, path, number)
        first_keys = first_keys or tuple(record)
        columns = columns_for(tuple(record))
        if columns is None:
            yield "", ""  # A record that lacks a language still counts as a record.
        elif pair := columns.pair(["" if value is None else value for value in record.values()], languages, path):
            found = True
            yield _as_text(pair[0], path, number), _as_text(pair[1], path, number)
    if first_keys is not None and not found:
        raise unnamed_columns_error(str(path), first_keys, languages, "Use the two language codes as keys.")


def _parse(line: str, path: Path, number: int) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too deep or too large")
        raise UserError(f"{path}, line {number} is not JSON ({cause}). Write one whole object a line.") from error
    if not isinstance(record, dict):
        raise UserError(f"{path}, line {number} is not a JSON object. Write one object a line, with no list around.")
    return record["translation"] if isinstance(record.get("translation"), dict) else record


def _as_text(value: object, path: Path, number: int) -> str:
    if isinstance(value, list | dict):
        raise UserError(f"{path}, line {number} has a list or an object for a text. Give each language one string.")
    text = str(value)
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise UserError(f"{path}, line {number} has half of a surrogate pair. Mend its \\u escapes.") from error
    return text
