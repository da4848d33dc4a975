"""XLIFF 1.2 and 2: each source with no target gets one, marked for review."""

import html
import re
from collections.abc import Iterator

from tandem_mt.corpus.languages import same_language
from tandem_mt.translation.documents.document import Document, TranslateLine
from tandem_mt.translation.documents.passage import Code, Item, translate_passage
from tandem_mt.translation.documents.xml_tree import Element, parse, with_attributes

_REVIEW_MARK_1 = {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}  # On the target.
_REVIEW_MARK_2 = {"state": "translated", "subState": "tandem:needs-review"}  # On the segment. Next comes "reviewed".
_CONTAINERS = frozenset({"xliff", "file", "body", "group", "unit"})
_AROUND_TEXT = frozenset({"g", "mrk", "pc"})  # Other inline elements hold the original's markup, or nothing.
_STARTS = frozenset({"bpt", "bx", "sc", "sm"})
_ENDS = frozenset({"ept", "ex", "ec", "em"})
_DECLARED_ENCODING = re.compile(r"""<\?xml[^<>]*?encoding\s*=\s*["']([\w-]+)""")
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

Edit = tuple[int, int, str]  # The bytes to replace, and their replacement.


def rewrite(document: Document, translate_line: TranslateLine) -> str:
    encoding = _DECLARED_ENCODING.match(document.text)
    document.check_encoding(encoding[1] if encoding else None, 0)
    editor = _Editor(document, translate_line)
    output, copied = [], 0
    for start, end, replacement in editor.edits():
        output += [editor.raw(copied, start), replacement]
        copied = end
    return "".join(output) + editor.raw(copied, None)


class _Editor:
    def __init__(self, document: Document, translate_line: TranslateLine) -> None:
        self._document, self._translate_line = document, translate_line
        self._content = document.text.encode()

    def raw(self, start: int, end: int | None) -> str:
        return self._content[start:end].decode()

    def edits(self) -> Iterator[Edit]:
        """In the order of the file."""
        root = parse(self._content, self._document.name)
        if root.name != "xliff":
            raise self._document.mistake(0, f"starts with <{root.tag}>, not <xliff>. Check the file's format.")
        is_version_1 = root.attributes.get("version", "1").startswith("1")
        owners, attribute = (root.elements, "target-language") if is_version_1 else ([root], "trgLang")
        for owner in owners:
            edits = [edit for unit in _translatable_units(owner, True) for edit in self._fill(unit)]
            declared = owner.attributes.get(attribute)
            if edits and declared and not same_language(declared, self._document.target_language):
                raise self._document.wrong_language(declared, len(self.raw(0, owner.start)))
            if edits and not declared:  # A file with targets must name their language.
                yield self._set(owner, {attribute: self._document.target_language})
            yield from edits

    def _fill(self, unit: Element) -> Iterator[Edit]:
        source, target = unit.child("seg-source") or unit.child("source"), unit.child("target")
        if source is None or self._is_blank(source) or (target and not self._awaits_translation(source, target)):
            return
        raw_source = self.raw(source.content_start, source.content_end)
        items = list(self._items(source))
        text = translate_passage(items, self._translate_line, _escape, keep_order="canReorder" in raw_source)
        marks = _REVIEW_MARK_1
        if unit.name == "segment":
            marks = {}
            yield self._set(unit, _REVIEW_MARK_2)
        if target:
            start, end, start_tag = target.start, target.end, self.raw(target.start, target.content_start)
            indent, tag = "", target.tag
        else:
            before = self.raw(unit.content_start, source.start)
            start, end, indent = source.end, source.end, before[len(before.rstrip()) :]
            tag = source.tag.removesuffix(source.name) + "target"
            start_tag = f"<{tag}>"
            marks = {name: value for name, value in source.attributes.items() if name == "xml:space"} | marks
        yield start, end, f"{indent}{with_attributes(start_tag, marks)}{text or raw_source}</{tag}>"

    def _awaits_translation(self, source: Element, target: Element) -> bool:
        """It is empty, or it is the copy of the source that some tools put in a new target."""
        is_new = target.attributes.get("state") in ("new", "needs-translation")
        texts = [self.raw(element.content_start, element.content_end) for element in (source, target)]
        return self._is_blank(target) or (is_new and texts[0] == texts[1])

    def _is_blank(self, element: Element) -> bool:
        """It has no text and no inline code. Markers of segments do not count."""
        return all(
            not child.strip() if isinstance(child, str) else child.name == "mrk" and self._is_blank(child)
            for child in element.children
        )

    def _items(self, element: Element) -> Iterator[Item]:
        for child in element.children:
            if isinstance(child, str):
                yield child
            elif child.name in _AROUND_TEXT and child.children and not _is_protected(child):
                yield Code(self.raw(child.start, child.content_start), opens=child.name)
                yield from self._items(child)
                yield Code(self.raw(child.content_end, child.end), closes=child.name)
            else:
                attributes = child.attributes
                pair = attributes.get("rid") or attributes.get("startRef") or attributes.get("id", "")
                raw = self.raw(child.start, child.end)
                yield Code(raw, opens=pair if child.name in _STARTS else "", closes=pair if child.name in _ENDS else "")

    def _set(self, element: Element, attributes: dict[str, str]) -> Edit:
        start_tag = self.raw(element.start, element.content_start)
        return element.start, element.content_start, with_attributes(start_tag, attributes)


def _translatable_units(element: Element, inherited: bool) -> Iterator[Element]:
    translatable = element.attributes.get("translate", "yes" if inherited else "no") != "no"
    if element.name in ("trans-unit", "segment"):
        if translatable:
            yield element
    elif element.name in _CONTAINERS:
        for child in element.elements:
            yield from _translatable_units(child, translatable)


def _is_protected(element: Element) -> bool:
    return element.attributes.get("translate") == "no" or element.attributes.get("mtype") == "protected"


def _escape(text: str) -> str:
    return html.escape(_NOT_IN_XML.sub("", text), quote=False).replace("\r", "&#13;")
