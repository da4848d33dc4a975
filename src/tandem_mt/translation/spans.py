"""Finding the text that must come out of a translation exactly as it went in."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from tandem_mt.translation.scripts import is_word_character
from tandem_mt.vocab.placeholders import PLACEHOLDERS

Range = tuple[int, int]

# Every repetition below is bounded, or stops at the character that would start the next try, so time is linear.
_LATIN = "A-Za-zÀ-ÖØ-öø-ɏ"
TAG = r"""<(?P<closing>/)?(?P<name>\w[\w:.-]*+)(?:\s(?:"[^"<]*"|[^<>])*+)?/?>|<![^<>]*>"""
ENTITY = r"&(?:[A-Za-z][A-Za-z0-9]{1,31}|#\d{1,7}|#[xX][0-9A-Fa-f]{1,6});"
_PRINTF_TYPE = r"[-+#]?\d{0,3}(?:\.\d{1,3})?(?:hh?|ll?|z)?[A-Za-z@]"
UNNUMBERED_FIELD = rf"(?<![\d%])%{_PRINTF_TYPE}|\{{\}}"  # After a digit, % is a percentage.
_FIELD = "|".join(
    [
        rf"%(?:\d{{1,2}}\$|\(\w{{1,100}}\)){_PRINTF_TYPE}",
        r"\{\{[^{}]{0,200}\}\}|\{%[^{}]{0,200}%\}|[$%#]?\{[^{}\s,]{1,100}(?:, ?\w{1,20}){0,2}\}",
        UNNUMBERED_FIELD,
        r"\x1b\[[0-9;]{0,30}m",  # A terminal's colour
        r"(?<!\d)%\d{1,2}|%%|\$\(\w{1,100}\)|\$[A-Za-z_][A-Za-z0-9_]*|\\[nrt]",
    ]
)
_IN_URL = r"[!#-'*-;=?-~À-ԯ]"
_URL_REST = rf"(?:{_IN_URL}|\({_IN_URL}*+\))*(?<![.,;:!?'])"
_HOST_LABEL = rf"[{_LATIN}0-9-]{{1,63}}+"
_ADDRESS = "|".join(
    [
        rf"(?:[A-Za-z]{{2,10}}+://|www\.){_URL_REST}",
        rf"[{_LATIN}0-9_.+-]{{1,64}}+@{_HOST_LABEL}(?:\.{_HOST_LABEL})+",
        rf"(?:{_HOST_LABEL}\.){{1,5}}(?:com|org|net|edu|gov|io)(?![{_LATIN}])(?:/{_URL_REST})?",
        r"@[A-Za-z_][A-Za-z0-9_]+",
    ]
)
_PICTOGRAPH = "\u2600-\u27bf\u2b50\u2b55\U0001f000-\U0001faff"
_EMOJI = f"[{_PICTOGRAPH}][{_PICTOGRAPH}\u200d\ufe0f\U000e0020-\U000e007f]*"
_VERBATIM = re.compile(f"{TAG}|{ENTITY}|{_FIELD}|(?<![{_LATIN}0-9])(?:{_ADDRESS})|{_EMOJI}|[{PLACEHOLDERS}]")
# Looking for these first is many times quicker than the full patterns.
_VERBATIM_SIGN = re.compile(rf"[\x1b<&%{{$@/\\.{_PICTOGRAPH}{PLACEHOLDERS}](?:(?<!\.)|\w)")
_DIGIT = re.compile(r"\d")

_NUMBER = re.compile(
    rf"(?P<entity>{ENTITY})"
    rf"|(?<![{_LATIN}])[A-Za-z]++\d[A-Za-z0-9]*"  # A code such as A4 or H1N1.
    r"|\d+(?:[.,:/'’-]\d+)*[⁰¹²³⁴-⁹]*"
    # A right translation changes these digits: 3rd is "dritte", 5月 is "May" and 3万 is "30,000".
    r"(?P<rewritten>(?:st|nd|rd|th)\b|[月万萬亿億])?"
)
_COMMON_ENTITY_SHARE = 0.001


def find_spans(text: str, plain_entities: frozenset[str] = frozenset()) -> list[Range]:
    """The start and end of each span that is protected whatever the model knows, in order and without overlap."""
    spans, position = [], 0
    for start, end in [*find_verbatim(text, plain_entities), (len(text), len(text))]:
        spans += [(position + first, position + last) for first, last in find_numbers(text[position:start])]
        spans.append((start, end))
        position = end
    return spans[:-1]


def find_verbatim(text: str, plain_entities: frozenset[str]) -> list[Range]:
    """Tags, entities, format fields, addresses, emoji, and our own placeholders where the input holds them."""
    if not _VERBATIM_SIGN.search(without_entities(text, plain_entities)):
        return []
    return [match.span() for match in _VERBATIM.finditer(text) if match[0].lower() not in plain_entities]


def find_numbers(text: str) -> list[Range]:
    if not _DIGIT.search(text):
        return []
    return [match.span() for match in _NUMBER.finditer(text) if not (match["entity"] or match["rewritten"])]


def may_start_a_span(character: str) -> bool:
    """Every span holds such a character, or a full stop with more after it."""
    return bool(_VERBATIM_SIGN.match(character) or _DIGIT.match(character))


def without_entities(text: str, entities: frozenset[str]) -> str:
    if "&" in text:
        for entity in entities:
            text = text.replace(entity, "")
    return text


def find_unseen(text: str, unseen: set[str]) -> Iterator[Range]:
    """Each word with an unseen character. A symbol, or a character of a script without spaces, stands alone."""
    end = 0
    for position in (position for position, character in enumerate(text) if character in unseen):
        if position < end:
            continue
        start, previous_end, end = position, end, position + 1
        if is_word_character(text[position]):
            while start > previous_end and is_word_character(text[start - 1]):
                start -= 1
            while is_word_character(text[end : end + 1]):
                end += 1
        yield start, end


def common_entities(sentences: Iterable[str]) -> frozenset[str]:
    """The entities that a tokenised corpus uses as ordinary text, as in `it &apos;s`. Hiding them would hurt."""
    counts: Counter[str] = Counter()
    total = 0
    for sentence in sentences:
        total += 1
        if "&" in sentence:
            counts.update(re.findall(ENTITY, sentence.lower()))
    return frozenset(entity for entity, count in counts.items() if count > max(2, _COMMON_ENTITY_SHARE * total))
