"""What must stay true of tags and format fields when a translation moves them."""

import re
from collections.abc import Iterable

from tandem_mt.translation.spans import TAG, UNNUMBERED_FIELD

_TAG = re.compile(TAG)
_UNNUMBERED_FIELD = re.compile(UNNUMBERED_FIELD)
VOID_ELEMENTS = frozenset({"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"})


def without_tags(text: str) -> str:
    return _TAG.sub("", text)


def is_only_tags(span: str) -> bool:
    return span.startswith("<") and not without_tags(span)


def unmatched_tags(spans: Iterable[str]) -> list[str]:
    """What is left, such as `["/i", "b"]`, once each pair that nests properly is taken away."""
    left: list[str] = []
    for tag in (tag for span in spans for tag in _TAG.finditer(span)):
        name = (tag["name"] or "").lower()
        if not name or name in VOID_ELEMENTS or tag[0].endswith("/>"):
            continue
        if tag["closing"] and left[-1:] == [name]:
            left.pop()
        else:
            left.append(f"/{name}" if tag["closing"] else name)
    return left


def structure(spans: list[str]) -> tuple[list[str], list[str]]:
    """Equal for two orders of the spans if the tags nest alike, and a program would fill `%s` and `%d` alike."""
    return unmatched_tags(spans), [field for span in spans for field in _UNNUMBERED_FIELD.findall(span)]
