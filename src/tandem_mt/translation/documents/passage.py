"""A stretch of text with inline markup, translated as a whole so that the markup stays inside its sentence."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from tandem_mt.translation.documents.document import TranslateLine
from tandem_mt.translation.markup import unmatched_tags

# Short tags stand in for the markup. The pipeline protects them like any other tag.
_STAND_IN = re.compile(r"(</?g\d+>|<x\d+/>)", re.IGNORECASE)
_LINE_BREAK = re.compile(r"([\r\n\x85\u2028\u2029]+)")


class Code(NamedTuple):
    """Markup, written back exactly as it is. `opens` and `closes` name the pair that it belongs to, if any."""

    raw: str
    opens: str = ""
    closes: str = ""


Item = str | Code  # A string is plain text, with no escapes.


def translate_passage(
    items: Sequence[Item], translate_line: TranslateLine, escape: Callable[[str], str], *, keep_order: bool = False
) -> str | None:
    """The translation in the document's own syntax, or None if it says the same as the source."""
    source, codes = _with_stand_ins(items, escape)
    translation = "".join(_translate_trimmed(line, translate_line) for line in _LINE_BREAK.split(source))
    if translation == source:
        return None
    parts = _STAND_IN.split(translation)
    texts, found = parts[::2], [stand_in.lower() for stand_in in parts[1::2]]
    if keep_order or sorted(found) != sorted(codes) or unmatched_tags(found):
        found = list(codes)  # The source's order is always valid.
        texts += [""] * (len(found) + 1 - len(texts))
    placed = "".join(escape(text) + codes[stand_in] for text, stand_in in zip(texts, found, strict=False))
    return placed + escape("".join(texts[len(found) :]))


def _translate_trimmed(line: str, translate_line: TranslateLine) -> str:
    if not any(map(str.isalpha, _STAND_IN.sub("", line))):
        return line
    start, end = len(line) - len(line.lstrip()), len(line.rstrip())
    return line[:start] + translate_line(line[start:end]) + line[end:]


def _with_stand_ins(items: Sequence[Item], escape: Callable[[str], str]) -> tuple[str, dict[str, str]]:
    """The passage as one string, and the markup behind each stand-in, in order."""
    parts: list[str] = []
    markup: dict[int, str] = {}  # By index in `parts`.
    open_pairs: list[tuple[str, int, int]] = []
    for item in _without_lookalikes(items, escape):
        if isinstance(item, str):
            parts.append(item)
            continue
        markup[len(parts)] = item.raw
        if item.closes and open_pairs and open_pairs[-1][0] == item.closes:
            _, index, number = open_pairs.pop()
            parts[index] = f"<g{number}>"
            parts.append(f"</g{number}>")
            continue
        if item.opens:
            open_pairs.append((item.opens, len(parts), len(markup)))
        parts.append(f"<x{len(markup)}/>")  # It stands alone unless its partner turns up.
    return "".join(parts), {parts[index]: raw for index, raw in markup.items()}


def _without_lookalikes(items: Sequence[Item], escape: Callable[[str], str]) -> Iterator[Item]:
    """Text that happens to read like a stand-in is carried as markup."""
    for is_text, group in groupby(items, key=lambda item: isinstance(item, str)):
        if is_text:
            parts = _STAND_IN.split("".join(map(str, group)))
            yield from (Code(escape(part)) if index % 2 else part for index, part in enumerate(parts))
        else:
            yield from group
