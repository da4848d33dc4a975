"""The user's own terms, found in text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tandem_mt.corpus.lines import Pair, tidy
from tandem_mt.translation.scripts import is_word_character

_TOKEN = re.compile(r"[^\W_]+|\S")


class Term(NamedTuple):
    start: int
    end: int
    translation: str


class Glossary:
    """Matches whole words, longest first, and anywhere in scripts without spaces. Of equal entries the first counts."""

    def __init__(self, terms: Sequence[Pair]) -> None:
        self._entries: dict[str, list[Pair]] = {}
        self._prefixes: set[str] = set()  # They let a search stop at the first word that leads nowhere.
        for source, target in terms:
            source, target = tidy(source), tidy(target)
            if source and target:
                self._entries.setdefault(_key(source), []).append((source, target))
                self._prefixes.update(_key(source[:end]) for _, end in _tokens(source)[:-1])

    def find(self, text: str) -> Iterator[Term]:
        """The terms from left to right, without overlap."""
        tokens = _tokens(text)
        covered = 0
        for first, (start, _) in enumerate(tokens):
            if start >= covered and (term := self._longest(text, tokens, first)):
                covered = term.end
                yield term

    def is_followed(self, text: str, translation: str) -> bool:
        """Whether `translation` has every term that `text` calls for, as often, and a term alone has nothing added."""
        terms = list(self.find(text))
        if len(terms) == 1 and not any(map(str.isalpha, text[: terms[0].start] + text[terms[0].end :])):
            return False
        wanted = Counter(term.translation for term in terms)
        return all(_spaced(translation).count(_spaced(term)) >= count for term, count in wanted.items())

    def _longest(self, text: str, tokens: list[tuple[int, int]], first: int) -> Term | None:
        start, longest = tokens[first][0], None
        for last in range(first, len(tokens)):
            end = tokens[last][1]
            key = _key(text[start:end])
            if key in self._entries and (translation := _translation(self._entries[key], tidy(text[start:end]))):
                longest = Term(start, end, translation)
            if key not in self._prefixes:
                break
        return longest


def _key(text: str) -> str:
    return (text if text.isascii() and text.isalnum() else tidy(text)).casefold()


def _tokens(text: str) -> list[tuple[int, int]]:
    """The bounds of each word. Any other character, those of scripts without spaces included, stands alone."""
    if text.isascii():
        return [token.span() for token in _TOKEN.finditer(text)]
    tokens: list[tuple[int, int]] = []
    in_word = False
    for position, character in enumerate(text):
        was_in_word, in_word = in_word, is_word_character(character)
        if in_word and was_in_word:
            tokens[-1] = (tokens[-1][0], position + 1)
        elif not character.isspace():
            tokens.append((position, position + 1))
    return tokens


def _spaced(text: str) -> str:
    """With spaces round each word, so that only whole words match."""
    return "".join(f" {text[start:end]} " for start, end in _tokens(text))


def _translation(entries: list[Pair], written: str) -> str | None:
    """The target of the entry in the same case; failing that, of another, with the capitals that the text added."""
    for source, target in entries:
        if source == written:
            return target
    for source, target in entries:
        if source.isupper():  # `US` must not match `us`.
            continue
        if written.isupper():
            return target.upper()
        adds_capital = written[0].isupper() and source[0].islower() and target.split()[0].islower()
        return target[0].title() + target[1:] if adds_capital else target
    return None
