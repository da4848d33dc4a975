"""Where a script puts spaces."""

import re
import unicodedata

_EAST_ASIAN = "\u2e80-\u312f\u31f0-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff"
_SOUTH_EAST_ASIAN = "\u0e00-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Burmese and Khmer
_UNSPACED = re.compile(f"(?P<east_asian>[{_EAST_ASIAN}])|[{_SOUTH_EAST_ASIAN}]")
_JOINERS = ("\u200c", "\u200d")


def is_word_character(character: str) -> bool:
    """Whether it is part of a word in a script that puts spaces between words. The empty string is not."""
    if character.isascii():
        return character.isalnum()
    in_word = character.isalnum() or character in _JOINERS or unicodedata.category(character).startswith("M")
    return in_word and not _UNSPACED.match(character)


def space_belongs_between(left: str, right: str) -> bool:
    """Whether two sentences or clauses take a space between them. They do in Thai, but not in Chinese or Japanese."""
    last, first = left[-1:], right[:1]
    # Curly quotes and dashes belong to no script, so the other side decides.
    deciding = last if last.isascii() or last.isalnum() or _is_east_asian(last) else first
    return not _is_east_asian(deciding)


def _is_east_asian(character: str) -> bool:
    match = _UNSPACED.match(character)
    return match is not None and match.lastgroup == "east_asian"
