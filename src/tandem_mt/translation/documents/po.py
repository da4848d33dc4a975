"""Gettext catalogues: each entry with no translation gets one, marked fuzzy.

polib would wrap and order the whole file anew, so entries are edited in place.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import polib

from tandem_mt.corpus.languages import same_language
from tandem_mt.translation.documents.document import Document, TranslateLine
from tandem_mt.translation.documents.passage import Code, translate_passage

_STRING = r'"(?:[^"\\\r\n]|\\.)*+"'
_STATEMENT = re.compile(
    rf"(?P<comment>#[^\r\n]*)"
    rf"|(?P<keyword>msgctxt|msgid_plural|msgid|msgstr(?:\[\d+\])?)(?P<strings>(?:\s*+{_STRING})++)"
    r"|\S"
)
_ESCAPE = re.compile(r"(\\(?:[0-7]{1,3}|x[0-9A-Fa-f]+|.))")


@dataclass
class _Entry:
    comments: list[re.Match[str]] = field(default_factory=list)
    fields: dict[str, re.Match[str]] = field(default_factory=dict)

    @property
    def targets(self) -> list[re.Match[str]]:
        return [statement for keyword, statement in self.fields.items() if keyword.startswith("msgstr")]

    @property
    def start(self) -> int:
        return next(iter(self.fields.values())).start()


def rewrite(document: Document, translate_line: TranslateLine) -> str:
    text, newline = document.text, document.newline
    output: list[str] = []
    copied = 0
    header, header_start = "", 0
    for entry in _entries(document):
        if not _content(entry.fields["msgid"]):
            if "msgctxt" not in entry.fields:
                header, header_start = polib.unescape(_content(entry.targets[0])), entry.start
        elif not any(map(_content, entry.targets)):
            if not output:
                _check_header(document, header, header_start)
            flag_position, flag = _fuzzy_flag(entry, newline)
            output += [text[copied:flag_position], flag, text[flag_position : entry.targets[0].start()]]
            output.append(newline.join(_new_targets(entry, header, translate_line)))
            copied = entry.targets[-1].end()
    return "".join(output) + text[copied:]


def _entries(document: Document) -> Iterator[_Entry]:
    entry = _Entry()
    for statement in _STATEMENT.finditer(document.text):
        keyword = statement["keyword"]
        if not (keyword or statement["comment"]):
            raise document.mistake(statement.start(), "is not valid PO. Check its keyword and its quotation marks.")
        if entry.targets and not (keyword or "").startswith("msgstr"):
            yield entry
            entry = _Entry()
        if not keyword:
            is_obsolete = statement["comment"].startswith("#~")  # The comments so far were that entry's.
            entry.comments = [] if is_obsolete else entry.comments
            entry.comments.append(statement)
        elif keyword in entry.fields or (keyword.startswith("msgstr") and "msgid" not in entry.fields):
            raise document.mistake(statement.start(), f"has a {keyword} too many. Give each msgid one msgstr.")
        else:
            entry.fields[keyword] = statement
    if entry.targets:
        yield entry
    elif entry.fields:
        raise document.mistake(entry.start, 'has an entry with no msgstr. Add the line: msgstr ""')


def _content(statement: re.Match[str]) -> str:
    """The statement's strings joined, still with their escapes."""
    return "".join(string[1:-1] for string in re.findall(_STRING, statement["strings"]))


def _check_header(document: Document, header: str, start: int) -> None:
    charset = re.search(r"charset=(?!CHARSET)([\w-]+)", header)  # A template has no charset yet.
    language = re.search(r"^Language: *([\w-]+)", header, re.MULTILINE)
    document.check_encoding(charset[1] if charset else None, start)
    if language and not same_language(language[1], document.target_language):
        raise document.wrong_language(language[1], start)


def _fuzzy_flag(entry: _Entry, newline: str) -> tuple[int, str]:
    """Where to insert what, so that the entry has the flag. Flags come before the `#|` lines."""
    for comment in entry.comments:
        if comment[0].startswith("#,"):
            return comment.start() + 2, "" if re.search(r"\bfuzzy\b", comment[0]) else " fuzzy,"
    previous = (comment.start() for comment in entry.comments if comment[0].startswith("#|"))
    return next(previous, entry.start), f"#, fuzzy{newline}"


def _new_targets(entry: _Entry, header: str, translate_line: TranslateLine) -> list[str]:
    singular = _translate(_content(entry.fields["msgid"]), translate_line)
    if "msgid_plural" not in entry.fields:
        return [f'msgstr "{singular}"']
    plural = _translate(_content(entry.fields["msgid_plural"]), translate_line)
    declared = re.search(r"nplurals *= *([1-9])", header)
    count = int(declared[1]) if declared else len(entry.targets)
    forms = [singular] + [plural] * (count - 1) if count > 1 else [plural]  # A lone form must suit every number.
    return [f'msgstr[{index}] "{form}"' for index, form in enumerate(forms)]


def _translate(escaped: str, translate_line: TranslateLine) -> str:
    # An escape that polib does not know, such as \033, is carried as markup.
    items = [
        Code(part) if index % 2 and polib.unescape(part) == part else polib.unescape(part)
        for index, part in enumerate(_ESCAPE.split(escaped))
    ]
    return translate_passage(items, translate_line, polib.escape) or escaped
