"""HTML cut into tags and text. The standard parser keeps neither the spelling of tags nor where attributes lie."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Whatever starts like markup matches, to the end of the file if need be. Nothing is tried twice, so time is linear.
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|<\?php.*?(?:\?>|\Z)|<[!?][^>]*>?"
    r"""|<(?P<closing>/)?(?P<name>[A-Za-z][^\s/>]*)(?:=\s*+"[^"]*"?|=\s*+'[^']*'?|[^>])*+>?""",
    re.DOTALL,
)
ATTRIBUTE = re.compile(r"""(?P<name>[^\s/>=]+)(?:\s*+=\s*+(?P<value>"[^"]*"|'[^']*'|[^\s>]*))?""")
_RAW_TEXT = ("script", "style", "textarea")


class Token(NamedTuple):
    raw: str
    start: int
    is_text: bool = False
    name: str = ""  # Of a tag. Comments, declarations and the content of scripts have none.
    closing: bool = False

    @property
    def attributes(self) -> dict[str, str]:
        found = ATTRIBUTE.finditer(self.raw, 1 + len(self.name))
        return {match["name"].lower(): unquoted(match["value"] or "") for match in found}


def unquoted(value: str) -> str:
    return value[1:-1] if value.startswith(("'", '"')) else value


def tokenise(text: str) -> Iterator[Token]:
    position = 0
    while match := _MARKUP.search(text, position):
        if match.start() > position:
            yield Token(text[position : match.start()], position, is_text=True)
        tag = Token(match[0], match.start(), name=(match["name"] or "").lower(), closing=bool(match["closing"]))
        yield tag
        position = match.end()
        if tag.name in _RAW_TEXT and not tag.closing and not tag.raw.endswith("/>"):
            end_tag = re.compile(rf"</{tag.name}[\s/>]", re.IGNORECASE).search(text, position)
            end = end_tag.start() if end_tag else len(text)
            yield Token(text[position:end], position)
            position = end
    if position < len(text):
        yield Token(text[position:], position, is_text=True)
