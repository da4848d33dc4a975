"""SubRip subtitles: the text of each cue, laid out again on as many lines."""

import re
from itertools import pairwise

from tandem_mt.translation.documents.document import Document, TranslateLine
from tandem_mt.translation.documents.passage import translate_passage
from tandem_mt.translation.scripts import space_belongs_between
from tandem_mt.translation.spans import find_spans

_TIME = r"\d{1,3}:\d\d?:\d\d?(?:[,.]\d{1,3})?"
_TIMING = re.compile(rf"[ \t]*+{_TIME}[ \t]*+-->[ \t]*+{_TIME}")
_LINE = re.compile(r"([^\r\n]*)(\r\n?|\n|\Z)")
_NEW_SPEAKER = re.compile(r"(?:<[^<>]*>|\{[^{}]*\}|\s)*+[-–—]")
_BREAK = re.compile(r" |(?<=[，。！？；、])(?=\w)")


def rewrite(document: Document, translate_line: TranslateLine) -> str:
    lines = list(_LINE.finditer(document.text))
    newline = document.newline
    output, copied = [], 0
    for speech in _speeches(document, lines):
        texts = [line[1].strip() for line in speech]
        spaces = [" " * space_belongs_between(left, right) for left, right in pairwise(texts)]
        joined = "".join(text + space for text, space in zip(texts, [*spaces, ""], strict=True))
        if (translation := translate_passage([joined], translate_line, _escape)) is not None:
            output += [document.text[copied : speech[0].start()], newline.join(_wrap(translation, len(speech)))]
            copied = speech[-1].end(1)
    return "".join(output) + document.text[copied:]


def _speeches(document: Document, lines: list[re.Match[str]]) -> list[list[re.Match[str]]]:
    """The lines of text, grouped by cue and, where dashes mark a dialogue, by speaker."""
    speeches: list[list[re.Match[str]]] = []
    in_cue = continues = False
    for line, following in zip(lines, [*lines[1:], lines[-1]], strict=True):
        text = line[1].strip()
        if _TIMING.match(text):
            in_cue, continues = True, False
        elif text.isdigit() and "-->" in following[1]:
            in_cue = False
        elif not text:
            continues = False
        elif not in_cue:
            raise document.mistake(
                line.start(), "should be a cue's number or times. Write: 00:00:01,000 --> 00:00:02,500"
            )
        elif continues and not _NEW_SPEAKER.match(text):
            speeches[-1].append(line)
        else:
            speeches.append([line])
            continues = True
    return speeches


def _escape(text: str) -> str:
    """SubRip has no escapes, but players take any line with an arrow for times."""
    return re.sub("-{2,}+>?", lambda dashes: "->" if dashes[0].endswith(">") else dashes[0], text)


def _wrap(text: str, line_count: int) -> list[str]:
    """Up to `line_count` lines of about equal length. A tag is never broken."""
    protected = {position for start, end in find_spans(text) for position in range(start + 1, end)}
    lines: list[str] = []
    start = 0
    breaks = [place for place in _BREAK.finditer(text) if place.start() not in protected]
    for place, following in zip(breaks, [*breaks[1:], None], strict=False):
        ideal = len(text) * (len(lines) + 1) / line_count
        is_nearest = following is None or abs(place.start() - ideal) <= abs(following.start() - ideal)
        if is_nearest and len(lines) + 1 < line_count:
            lines.append(text[start : place.start()])
            start = place.end()
    return [*lines, text[start:]]
