"""Translating a document while changing nothing but its text.

Each format has one function, `rewrite(document, translate_line)`. It runs twice, first to collect the lines and then
to put their translations in place, so the engine gets the whole document at once.
"""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from tandem_mt.corpus.lines import MAX_LINE_BYTES, format_suffix, open_bytes
from tandem_mt.errors import UserError
from tandem_mt.translation.documents.document import Document

Translate = Callable[[list[str]], list[str]]

MAX_DOCUMENT_BYTES = 20_000_000
_FORMATS = {
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".srt": "srt",
    ".po": "po",
    ".pot": "po",
    ".xlf": "xliff",
    ".xliff": "xliff",
}
_BYTE_ORDER_MARK = "\ufeff"


def is_document(path: Path) -> bool:
    return format_suffix(path) in _FORMATS


def translate_document(source: Path, translate: Translate, languages: tuple[str, str]) -> bytes:
    text = _read(source)
    mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
    document = Document(text.removeprefix(mark), str(source), target_language=languages[1])
    return (mark + _translate(document, _FORMATS[format_suffix(source)], translate)).encode()


def translate_html(text: str, translate: Translate) -> str:
    return _translate(Document(text, "The HTML", is_file=False), "html", translate)


def _read(path: Path) -> str:
    with open_bytes(path) as stream:
        content = stream.read(MAX_DOCUMENT_BYTES + 1)
    if len(content) > MAX_DOCUMENT_BYTES:
        raise UserError(f"{path} is larger than {MAX_DOCUMENT_BYTES:,} bytes. Split it into smaller documents.")
    if b"\0" in content[:4]:  # UTF-16 can pass for UTF-8, with a NUL beside each letter.
        raise UserError(f"{path}, line 1 is not UTF-8. Save the file as UTF-8.")
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}, line {line} is not UTF-8. Save the file as UTF-8.") from error


def _translate(document: Document, format_name: str, translate: Translate) -> str:
    rewrite = import_module(f"{__name__}.{format_name}").rewrite  # Only now, so that plain text starts quickly.
    lines: dict[str, str] = {}

    def collect(line: str) -> str:
        if len(line.encode()) > MAX_LINE_BYTES:
            raise UserError(
                f"{document.name} has a paragraph of more than {MAX_LINE_BYTES:,} bytes, starting {line[:40]!r}. "
                "Break it into shorter ones."
            )
        return lines.setdefault(line, line)

    rewrite(document, collect)
    translations = dict(zip(lines, translate(list(lines)), strict=True))
    # A stray line break or an empty text would change a format's structure.
    return rewrite(document, lambda line: " ".join(translations[line].split()) or line)
