"""The one way to parse XML: a DOCTYPE is never fetched, entities are refused, and nesting is bounded."""

from collections.abc import Collection, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from tandem_mt.corpus.lines import open_bytes
from tandem_mt.errors import UserError

MAX_DEPTH = 200
MAX_RECORD_BYTES = 16_000_000
_CHUNK_BYTES = 1 << 16


def create_parser(name: str) -> expat.XMLParserType:
    """An expat parser that expands no entity but XML's own. Its user sets the handlers and calls `feed`."""
    parser = expat.ParserCreate()

    def refuse_entity(entity: str, *_: object) -> None:
        raise UserError(
            f"{name}, line {parser.CurrentLineNumber} has the entity &{entity};, which is not one of XML's own. "
            "Write the text that it stands for in its place."
        )

    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    parser.specified_attributes = True  # A DOCTYPE's default values would be copied into every element.
    return parser


def feed(parser: expat.XMLParserType, content: bytes, name: str, *, final: bool) -> None:
    try:
        parser.Parse(content, final)
    except expat.ExpatError as error:
        raise UserError(
            f"{name}, line {error.lineno} is not well-formed XML: {expat.ErrorString(error.code)}. "
            "Mend that line, or export the file again as UTF-8."
        ) from error
    except (LookupError, ValueError) as error:
        raise UserError(f"{name} declares an encoding that cannot be read ({error}). Export it as UTF-8.") from error


def check_depth(depth: int, parser: expat.XMLParserType, name: str) -> None:
    if depth > MAX_DEPTH:
        raise UserError(
            f"{name}, line {parser.CurrentLineNumber} nests elements more than {MAX_DEPTH} deep. "
            "Look for tags that are never closed."
        )


def stream_records(path: Path, tags: Collection[str]) -> Iterator[tuple[Element, dict[str, str]]]:
    """Each element named in `tags`, whole, with the attributes of the elements around it. Tags lose their prefix."""
    collector = _RecordCollector(str(path), tags)
    bytes_since_record = 0
    with open_bytes(path) as stream:
        while True:
            chunk = stream.read(_CHUNK_BYTES)
            feed(collector.parser, chunk, str(path), final=not chunk)
            bytes_since_record = 0 if collector.finished else bytes_since_record + len(chunk)
            if bytes_since_record > MAX_RECORD_BYTES:
                raise UserError(
                    f"{path}, line {collector.parser.CurrentLineNumber}: no <{'> or <'.join(tags)}> has ended "
                    f"in {MAX_RECORD_BYTES:,} bytes. Check the format, and export it without embedded files."
                )
            yield from collector.finished
            collector.finished.clear()
            if not chunk:
                return


class _RecordCollector:
    """Builds a tree for each record and for nothing else, so that memory stays flat."""

    def __init__(self, name: str, tags: Collection[str]) -> None:
        self.finished: list[tuple[Element, dict[str, str]]] = []
        self.parser = create_parser(name)
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self._name, self._tags = name, tags
        self._inherited: list[dict[str, str]] = [{}]
        self._builder = TreeBuilder()
        self._depth_in_record = 0

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        check_depth(len(self._inherited) + self._depth_in_record, self.parser, self._name)
        tag = tag.rpartition(":")[2]
        if not self._depth_in_record:
            if tag not in self._tags:
                self._inherited.append(self._inherited[-1] | attributes)
                return
            self._builder = TreeBuilder()
            self.parser.CharacterDataHandler = self._builder.data
        self._depth_in_record += 1
        self._builder.start(tag, attributes)

    def _end(self, tag: str) -> None:
        if not self._depth_in_record:
            self._inherited.pop()
            return
        element = self._builder.end(tag)
        self._depth_in_record -= 1
        if not self._depth_in_record:
            self.parser.CharacterDataHandler = None
            self.finished.append((element, self._inherited[-1]))
