"""An XML tree whose elements know where they lie in the file, so that it can be edited in place."""

import re
from dataclasses import dataclass, field
from html import escape

from tandem_mt.corpus.safe_xml import check_depth, create_parser, feed

_TAG = re.compile(rb"""<(?:"[^"]*"|'[^']*'|[^>])*+>""")
_ATTRIBUTE = re.compile(r"""\s++([^\s=]+)\s*=\s*(?:"[^"]*"|'[^']*')""")


@dataclass(slots=True)
class Element:
    """Offsets count bytes. `content_start` and `content_end` lie inside the two tags."""

    tag: str
    attributes: dict[str, str]
    start: int
    content_start: int
    content_end: int = 0
    end: int = 0
    children: list["Element | str"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.tag.rpartition(":")[2]

    @property
    def elements(self) -> list["Element"]:
        return [child for child in self.children if isinstance(child, Element)]

    def child(self, name: str) -> "Element | None":
        return next((element for element in self.elements if element.name == name), None)


def parse(content: bytes, name: str) -> Element:
    parser = create_parser(name)
    parser.buffer_text = True
    path = [Element("", {}, 0, 0)]

    def tag_end() -> int:
        tag = _TAG.match(content, parser.CurrentByteIndex)
        assert tag is not None  # The parser has just read it.
        return tag.end()

    def start(tag: str, attributes: dict[str, str]) -> None:
        check_depth(len(path), parser, name)
        element = Element(tag, attributes, parser.CurrentByteIndex, tag_end())
        path[-1].children.append(element)
        path.append(element)

    def end(_: str) -> None:
        element = path.pop()
        if content.endswith(b"/>", 0, element.content_start):
            element.content_end = element.end = element.content_start
        else:
            element.content_end, element.end = parser.CurrentByteIndex, tag_end()

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda text: path[-1].children.append(text)
    feed(parser, content, name, final=True)
    return path[0].elements[0]


def with_attributes(start_tag: str, attributes: dict[str, str]) -> str:
    """The tag with these attributes set and the others as they were. An empty element's tag is opened."""
    kept = _ATTRIBUTE.sub(lambda match: "" if match[1] in attributes else match[0], start_tag[:-1].rstrip("/ \t\r\n"))
    return kept + "".join(f' {name}="{escape(value)}"' for name, value in attributes.items()) + ">"
