"""HTML: the text of each block, and the attributes that a reader sees."""

import html
import re
from collections import Counter

from tandem_mt.translation.documents.document import Document, TranslateLine
from tandem_mt.translation.documents.html_tokens import ATTRIBUTE, Token, tokenise, unquoted
from tandem_mt.translation.documents.passage import Code, Item, translate_passage
from tandem_mt.translation.markup import VOID_ELEMENTS

# Every other element ends a passage.
_INLINE = re.compile(
    "a|abbr|acronym|b|bd[io]|big|br|cite|code|data|del|dfn|em|font|i|img|input|ins|kbd|mark|math|nobr|q|s|samp|small"
    "|span|strike|strong|su[bp]|svg|time|tt|u|var|wbr"
)
_NOT_PROSE = frozenset({"code", "kbd", "math", "pre", "samp", "svg", "tt", "var"})
_END_TAG_OPTIONAL = frozenset({"dd", "dt", "li", "option", "p", "td", "th", "tr"})
_VISIBLE_ATTRIBUTES = frozenset({"alt", "aria-label", "placeholder", "title"})
_VISIBLE_METADATA = frozenset({"description", "og:description", "og:title"})
_SPACES = " \t\r\n\f"
_SPACE_RUN = re.compile(f"[{_SPACES}]+")
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_ENDLESS_REFERENCE = re.compile(r"&#\d{20,};?")  # `html.unescape` fails on thousands of digits.


def rewrite(document: Document, translate_line: TranslateLine) -> str:
    tokens = list(tokenise(document.text))
    output: list[str] = []
    passage: list[Item] = []  # Its text still has its escapes.
    index = 0
    while index < len(tokens):
        token = tokens[index]
        if token.name == "meta" and (charset := _CHARSET.search(token.raw)) and "name" not in token.attributes:
            document.check_encoding(charset[1], token.start)
        end = index + 1
        if token.is_text:
            passage.append(token.raw)
        else:
            if _is_left_alone(token):
                end = _element_end(tokens, index)
                code = Code("".join(inner.raw for inner in tokens[index:end]))
            else:
                code = _as_code(token, translate_line)
            if _INLINE.fullmatch(token.name) or not token.name:
                passage.append(code)
            else:
                output += [_translate_block(passage, translate_line), code.raw]
                passage = []
        index = end
    return "".join(output) + _translate_block(passage, translate_line)


def _is_left_alone(token: Token) -> bool:
    if not token.name or token.closing:
        return False
    if token.name in _NOT_PROSE:
        return True
    if "translate" not in token.raw.lower():
        return False
    attributes = token.attributes
    return attributes.get("translate", "").lower() == "no" or "notranslate" in attributes.get("class", "").split()


def _has_content(token: Token) -> bool:
    return token.name not in VOID_ELEMENTS and not token.raw.endswith("/>")


def _element_end(tokens: list[Token], start: int) -> int:
    """The index after the element. Without its end tag, it ends with its parent or at its next sibling."""
    name = tokens[start].name
    if not _has_content(tokens[start]):
        return start + 1
    inside: Counter[str] = Counter()
    for index in range(start + 1, len(tokens)):
        token = tokens[index]
        if token.closing and not inside[token.name]:
            return index + 1 if token.name == name else index
        in_own_list = inside["ul"] or inside["ol"] or inside["dl"] or inside["table"]
        if token.name == name and name in _END_TAG_OPTIONAL and not in_own_list:
            return index
        if token.name and _has_content(token):
            inside[token.name] += -1 if token.closing else 1
    return len(tokens)


def _as_code(token: Token, translate_line: TranslateLine) -> Code:
    if token.closing or not token.name:
        return Code(token.raw, closes=token.name)
    return Code(_translate_attributes(token, translate_line), opens=token.name if _has_content(token) else "")


def _translate_attributes(tag: Token, translate_line: TranslateLine) -> str:
    if "=" not in tag.raw:
        return tag.raw
    attributes, visible = tag.attributes, _VISIBLE_ATTRIBUTES
    if tag.name == "meta" and (attributes.get("name") or attributes.get("property", "")).lower() in _VISIBLE_METADATA:
        visible |= {"content"}
    if tag.name == "input" and attributes.get("type", "").lower() in ("button", "reset", "submit"):
        visible |= {"value"}

    def translate(attribute: re.Match[str]) -> str:
        value = attribute["value"]
        if not value or attribute["name"].lower() not in visible:
            return attribute[0]
        translation = translate_passage([_plain(unquoted(value))], translate_line, html.escape)
        quote = "'" if value.startswith("'") else '"'
        return attribute[0] if translation is None else f"{attribute[0].removesuffix(value)}{quote}{translation}{quote}"

    return ATTRIBUTE.sub(translate, tag.raw)


def _translate_block(passage: list[Item], translate_line: TranslateLine) -> str:
    raw = "".join(item if isinstance(item, str) else item.raw for item in passage)
    if not raw.strip():
        return raw
    items = [_plain(item) if isinstance(item, str) else item for item in passage]
    translation = translate_passage(items, translate_line, _escape)
    if translation is None:
        return raw
    start, end = len(raw) - len(raw.lstrip(_SPACES)), len(raw.rstrip(_SPACES))
    return raw[:start] + translation.strip(_SPACES) + raw[end:]


def _plain(raw: str) -> str:
    """The text as a browser shows it: no escapes, soft hyphens or line breaks."""
    return _SPACE_RUN.sub(" ", html.unescape(_ENDLESS_REFERENCE.sub("\ufffd", raw))).replace("\xad", "")


def _escape(text: str) -> str:
    return html.escape(text, quote=False).replace("\xa0", "&#160;")
